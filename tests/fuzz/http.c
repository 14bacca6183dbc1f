/* Requests to the whole server, each over a socket pair of its own, with a line of = between them.
 * Each has a digit for where ana's key goes, a method and a path, headers, an empty line and a
 * body.
 * ${session} and ${token} stand for the last that the server gave. */
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/http/wire.h"
#include "support/worlds.h"

typedef enum { IN_HEADER, AS_BEARER, IN_COOKIE, IN_URL, NOWHERE, PLACE_COUNT } key_place;
enum { MOST_REQUESTS = 8 };

typedef struct {
    int socket;
    key_place place;
    mp_buf response;
} visit;

static void write_request(fuzz_input given, key_place place, mp_buf *out)
{
    static const char *const key_lines[PLACE_COUNT] = {
        [IN_HEADER] = "X-Api-Key: %s\r\n",
        [AS_BEARER] = "Authorization: Bearer %s\r\n",
        [IN_COOKIE] = "Cookie: mempin_key=%s\r\n",
    };
    mp_buf piece = {0};
    fuzz_take(&given, " ", &piece);
    mp_buf_printf(out, place == IN_URL ? "%s /%s" : "%s %.0s", mp_buf_text(&piece), worlds_key());
    fuzz_take(&given, "\n", &piece);
    mp_buf_printf(out, "%s HTTP/1.1\r\nHost: localhost\r\n", mp_buf_text(&piece));
    if (key_lines[place])
        mp_buf_printf(out, key_lines[place], worlds_key());
    while (fuzz_take(&given, "\n", &piece) && piece.size)
        mp_buf_printf(out, "%s\r\n", piece.data);
    mp_buf_printf(out, "Content-Length: %zu\r\n\r\n", given.size);
    mp_buf_add(out, given.at, given.size);
    mp_buf_free(&piece);
}

/* Fills in the hex digits that followed `label` in the latest response that had it. */
static void fill_from(const visit *visits, size_t count, const char *label, mp_buf *request,
                      const char *placeholder)
{
    while (count--) {
        const char *found = strstr(mp_buf_text(&visits[count].response), label);
        char value[33] = "";
        if (found)
            snprintf(value, sizeof value, "%s", found + strlen(label));
        if (found)
            fuzz_fill(request, placeholder, value);
    }
}

static int connect_to(srv_http *http, const mp_buf *request)
{
    int ends[2];
    struct sockaddr_in peer = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    fuzz_require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "no socket pair");
    fuzz_require(write(ends[0], request->data, request->size) == (ssize_t)request->size &&
                     MHD_add_connection(http->daemon, ends[1], (void *)&peer, sizeof peer),
                 "the request cannot be delivered");
    return ends[0];
}

static void settle(srv_http *http, visit *visits, size_t count)
{
    enum { QUIET_POLLS = 4 };
    char bytes[4096];
    for (int quiet = 0; quiet < QUIET_POLLS; quiet++) {
        listener_poll(http, 0);
        if (calls_in_flight(http->server.calls))
            quiet = 0;
        for (visit *v = visits; v < visits + count; v++) {
            for (ssize_t size; (size = read(v->socket, bytes, sizeof bytes)) > 0; quiet = 0)
                mp_buf_add(&v->response, bytes, (size_t)size);
        }
    }
}

static void check_response(visit *v)
{
    char *text = v->response.data;
    if (!text)
        return;
    /* libmicrohttpd has a clock of its own. */
    for (char *date = text; (date = strstr(date, "\r\nDate: ")); date++)
        memset(date + 2, '-', strcspn(date + 2, "\r"));
    /* A page shows its visitor's key, and a stream that was opened by URL gives that URL back. */
    fuzz_require(v->place == IN_COOKIE || v->place == IN_URL || !strstr(text, worlds_key()),
                 "the key is in: %s", text);
    fuzz_require(strncmp(text, "HTTP/1.1 500", strlen("HTTP/1.1 500")) != 0,
                 "the server blames itself: %s", text);
    driver_record(text, v->response.size);
}

static void play(fuzz_input input)
{
    json_t *options = json_object(), *error = NULL;
    srv_settings settings = {.options = options,
                             .key_options = options,
                             .host = "127.0.0.1",
                             .is_behind_proxy = input.size % 2,
                             .allows_signup = true,
                             .max_body = 2048,
                             .max_connections = MOST_REQUESTS,
                             .max_sessions = 3,
                             .idle_seconds = 60,
                             .requests_per_minute = 6,
                             .bytes_per_minute = 4096,
                             .bad_keys_per_minute = 2,
                             .signups_per_hour = 2};
    srv_http *http = (srv_http *)server_open(&settings, &error);
    fuzz_require(http, "%s", error_message(error));
    listener_stop_accepting(http);

    visit visits[MOST_REQUESTS] = {0};
    size_t count = 0;
    mp_buf piece = {0};
    while (count < MOST_REQUESTS && fuzz_take(&input, "\n=\n", &piece)) {
        mp_buf request = {0};
        worlds_fill(&piece);
        fill_from(visits, count, "Mcp-Session-Id: ", &piece, "${session}");
        fill_from(visits, count, "?sessionId=", &piece, "${session}");
        fill_from(visits, count, "name=\"token\" value=\"", &piece, "${token}");
        fuzz_input given = {piece.data, piece.size};
        visits[count].place = (key_place)fuzz_choose(&given, PLACE_COUNT);
        write_request(given, visits[count].place, &request);
        visits[count].socket = connect_to(http, &request);
        settle(http, visits, ++count);
        mp_buf_free(&request);
    }
    server_close(&http->server);
    for (visit *v = visits; v < visits + count; v++) {
        check_response(v);
        close(v->socket);
        mp_buf_free(&v->response);
    }
    mp_buf_free(&piece);
    json_decref(options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worlds_compare(play, data, size);
    return 0;
}

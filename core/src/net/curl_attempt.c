#include "net/curl_attempt.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "net/curl_trust.h"

#if !CURL_AT_LEAST_VERSION(7, 87, 0)
#error "mempin needs libcurl 7.87 or later"
#endif

enum {
    MAX_HEAD_SIZE = 256 * 1024,
    /* Under the minute after which load balancers tend to hang up, so as not to cross with them. */
    MAX_IDLE_SECONDS = 50,
};

/* Runs once there is a connection, just before the request is written to it. */
static int before_sending(void *context, char *remote, char *local, int remote_port, int port)
{
    (void)remote, (void)local, (void)remote_port;
    mp_attempt *attempt = context;
    long new_connections = 0;
    /* libcurl sends a request again if a reused connection dies before any answer. But the service
     * may have acted on the first, and only the backend knows whether a second is safe. */
    if (attempt->was_sent)
        return CURL_PREREQFUNC_ABORT;
    /* It also leans on that habit: it takes an idle connection for live when a close_notify is
     * waiting on it. Aborting closes the connection. */
    libcurl.easy_getinfo(attempt->easy, CURLINFO_NUM_CONNECTS, &new_connections);
    attempt->met_stale_connection =
        !new_connections && mp_sockets_has_input(attempt->sockets, port);
    attempt->was_sent = !attempt->met_stale_connection;
    return attempt->was_sent ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

static void note_header(mp_response *response, const char *line, size_t size)
{
    char name[256];
    while (size && strchr(" \t\r\n", line[size - 1]))
        size--;
    if (size >= sizeof name)
        return;
    for (size_t i = 0; i < size; i++) {
        if ((line[i] < ' ' && line[i] != '\t') || line[i] > '~')
            return;
        name[i] = line[i];
    }
    name[size] = '\0';
    char *value = strchr(name, ':');
    if (!value)
        return;
    *value++ = '\0';
    mp_response_note_header(response, name, value + strspn(value, " \t"));
}

static size_t on_header(char *line, size_t one, size_t size, void *context)
{
    (void)one;
    mp_attempt *attempt = context;
    long status = 0;
    attempt->head_size += size;
    if (attempt->head_size > MAX_HEAD_SIZE) {
        attempt->is_oversized = true;
        return CURL_WRITEFUNC_ERROR;
    }
    libcurl.easy_getinfo(attempt->easy, CURLINFO_RESPONSE_CODE, &status);
    if (status >= 200 && size && (*line == '\r' || *line == '\n'))
        attempt->has_whole_head = true;
    else if (status >= 200 && attempt->transfer->request->is_download)
        mp_buf_add(&attempt->transfer->response->head, line, size);
    else if (status >= 200)
        note_header(attempt->transfer->response, line, size);
    return size;
}

/* The bytes come decompressed, so the cap holds for what they grow to. */
static size_t on_body(char *bytes, size_t one, size_t size, void *context)
{
    (void)one;
    mp_attempt *attempt = context;
    mp_buf *body = &attempt->transfer->response->body;
    attempt->is_oversized |= size > MP_JSON_MAX_SIZE - body->size;
    if (!attempt->is_oversized)
        mp_buf_add(body, bytes, size);
    return attempt->is_oversized || body->failed ? CURL_WRITEFUNC_ERROR : size;
}

static bool add_line(mp_attempt *attempt, const char *line)
{
    struct curl_slist *longer = libcurl.slist_append(attempt->headers, line);
    if (longer)
        attempt->headers = longer;
    return longer != NULL;
}

static void write_header(mp_buf *line, const char *name, const char *value)
{
    mp_buf_truncate(line, 0);
    mp_buf_puts(line, name);
    /* To libcurl, "Name:" means to leave the header out, and "Name;" to send it empty. */
    value += strspn(value, " \t");
    mp_buf_puts(line, *value ? ": " : ";");
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        unsigned char latin1 = *at;
        if (latin1 >= 0xC0 && at[1])
            latin1 = (unsigned char)(latin1 << 6 | (*++at & 0x3F));
        mp_buf_add(line, &latin1, 1);
    }
}

static bool list_headers(mp_attempt *attempt)
{
    const char *name = NULL;
    json_t *value = NULL;
    mp_buf line = {0};
    /* These keep out libcurl's own: a wait for "100 Continue", and a form's content type. */
    bool ok = add_line(attempt, "Expect:") && add_line(attempt, "Content-Type:");
    json_object_foreach (attempt->transfer->request->headers, name, value) {
        write_header(&line, name, json_string_value(value));
        ok = ok && !line.failed && add_line(attempt, line.data);
    }
    mp_buf_free(&line);
    return ok;
}

#define SET(option, value) (libcurl.easy_setopt(attempt->easy, CURLOPT_##option, value) == CURLE_OK)

static bool set_request(mp_attempt *attempt, const mp_request *request)
{
    /* A POST, PUT or PATCH states its length even when that is 0. */
    bool has_body = request->body.size || request->method[0] == 'P';
    bool is_head = strcmp(request->method, "HEAD") == 0;
    return SET(URL, request->url.data) && SET(PATH_AS_IS, 1L) && SET(NOBODY, (long)is_head) &&
           SET(MAXFILESIZE, is_head ? 0L : (long)MP_JSON_MAX_SIZE) &&
           SET(CUSTOMREQUEST, request->method) && list_headers(attempt) &&
           SET(HTTPHEADER, attempt->headers) && SET(TIMEOUT_MS, (long)request->timeout_ms) &&
           (!has_body || (SET(POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size) &&
                          SET(POSTFIELDS, mp_buf_text(&request->body))));
}

static bool set_answer(mp_attempt *attempt)
{
    return SET(PRIVATE, attempt) && SET(ERRORBUFFER, attempt->words) &&
           SET(HEADERFUNCTION, on_header) && SET(HEADERDATA, attempt) &&
           SET(WRITEFUNCTION, on_body) && SET(WRITEDATA, attempt) && SET(FOLLOWLOCATION, 0L) &&
           SET(ACCEPT_ENCODING, "gzip");
}

static bool set_connection(mp_attempt *attempt, const mp_route *route)
{
    /* HTTP/1.1 gives each request a connection to itself, which before_sending() relies on.
     * Without QUICK_EXIT, cancelling one request would make all wait for its name lookup.
     * Where a proxy setting is NULL, and not "", libcurl looks in the environment. */
    return SET(PROTOCOLS_STR, "http,https") && SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) &&
           SET(NOSIGNAL, 1L) && SET(QUICK_EXIT, 1L) && SET(MAXAGE_CONN, (long)MAX_IDLE_SECONDS) &&
           SET(PREREQFUNCTION, before_sending) && SET(PREREQDATA, attempt) &&
           SET(PROXY, route->proxy ? route->proxy : "") &&
           SET(NOPROXY, route->no_proxy ? route->no_proxy : "") &&
           SET(SUPPRESS_CONNECT_HEADERS, 1L) && mp_sockets_attach(attempt->sockets, attempt->easy);
}

static bool set_tls(mp_attempt *attempt, const char *bundle)
{
    /* A CA folder would widen the trust, and stop libcurl from keeping the parsed bundle. A TLS
     * library that has no such setting refuses it, which is as good. */
    (void)SET(CAPATH, (char *)NULL);
    (void)SET(PROXY_CAPATH, (char *)NULL);
    return SET(SSL_VERIFYPEER, 1L) && SET(SSL_VERIFYHOST, 2L) && SET(CAINFO, bundle) &&
           SET(SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2) && SET(PROXY_CAINFO, bundle) &&
           SET(PROXY_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
}

mp_attempt *mp_attempt_new(mp_transfer *transfer, mp_sockets *sockets)
{
    const mp_request *request = transfer->request;
    bool is_tls = strncasecmp(request->url.data, "https:", strlen("https:")) == 0;
    const char *bundle = is_tls ? mp_trust_find(request->route, transfer->response) : NULL;
    if (is_tls && !bundle)
        return NULL;
    mp_attempt *attempt = malloc(sizeof *attempt);
    if (attempt)
        *attempt =
            (mp_attempt){.easy = libcurl.easy_init(), .transfer = transfer, .sockets = sockets};
    if (attempt && attempt->easy && set_request(attempt, request) && set_answer(attempt) &&
        set_connection(attempt, request->route) && (!is_tls || set_tls(attempt, bundle)))
        return attempt;
    mp_attempt_free(attempt);
    transfer->response->delivery = MP_NO_MEMORY;
    return NULL;
}

static mp_delivery delivery_of(const mp_attempt *attempt, CURLcode result)
{
    if (attempt->is_oversized || result == CURLE_FILESIZE_EXCEEDED)
        return MP_OVERSIZED;
    const mp_response *response = attempt->transfer->response;
    if (response->head.failed || response->body.failed || result == CURLE_OUT_OF_MEMORY)
        return MP_NO_MEMORY;
    if (result == CURLE_OPERATION_TIMEDOUT)
        return MP_TIMED_OUT;
    if (attempt->was_sent)
        return result == CURLE_OK && attempt->has_whole_head ? MP_ANSWERED : MP_CUT_OFF;
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
        return MP_UNTRUSTED;
    return MP_UNREACHABLE;
}

/* libcurl's detailed words can quote the proxy's URL, password and all. Those on TLS do not. */
static void describe(const mp_attempt *attempt, CURLcode result, mp_response *response)
{
    char cause[80] = "";
    const char *detail = cause;
    const char *problem = libcurl.easy_strerror(result);
    long tunnel_status = 0;
    long number = 0;
    libcurl.easy_getinfo(attempt->easy, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    libcurl.easy_getinfo(attempt->easy, CURLINFO_OS_ERRNO, &number);
    if (attempt->was_sent && result != CURLE_BAD_CONTENT_ENCODING) {
        problem = "the connection ended without a whole HTTP answer";
    } else if (tunnel_status >= 300) {
        problem = "the proxy refused the connection";
        (void)snprintf(cause, sizeof cause, "HTTP %ld", tunnel_status);
    } else if (result == CURLE_COULDNT_RESOLVE_PROXY) {
        problem = "the proxy in HTTPS_PROXY or ALL_PROXY is malformed, or its name is unknown";
    } else if (result == CURLE_SSL_CACERT_BADFILE) {
        problem = "the CA bundle is not a file of PEM certificates";
    } else if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CONNECT_ERROR) {
        problem = *attempt->words ? attempt->words : problem;
    } else if (result == CURLE_COULDNT_CONNECT) {
        problem = attempt->transfer->request->route->proxy ? "no connection, with a proxy set"
                                                           : "no connection";
        detail = number ? mp_strerror_into((int)number, cause, sizeof cause) : "";
    }
    (void)snprintf(response->problem, sizeof response->problem, "%.130s%s%.60s", problem,
                   *detail ? ": " : "", detail);
}

void mp_attempt_conclude(mp_attempt *attempt, CURLcode result)
{
    mp_response *response = attempt->transfer->response;
    long status = 0;
    response->delivery = delivery_of(attempt, result);
    if (response->delivery == MP_ANSWERED) {
        libcurl.easy_getinfo(attempt->easy, CURLINFO_RESPONSE_CODE, &status);
        response->status = (int)status;
    } else {
        mp_buf_free(&response->body);
        describe(attempt, result, response);
    }
}

void mp_attempt_free(mp_attempt *attempt)
{
    if (!attempt)
        return;
    libcurl.easy_cleanup(attempt->easy);
    libcurl.slist_free_all(attempt->headers);
    free(attempt);
}

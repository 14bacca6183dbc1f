/* Drives the libcurl driver alone, for the tests: sends each line of stdin, a request as JSON, and
 * prints its outcome as a line. */
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

#include "net/curl.h"

static sem_t finished;

static void on_done(mp_transfer *transfer)
{
    (void)transfer;
    sem_post(&finished);
}

static void print_outcome(const mp_response *response)
{
    static const char *const deliveries[] = {
        [MP_ANSWERED] = "answered",   [MP_UNREACHABLE] = "unreachable",
        [MP_UNTRUSTED] = "untrusted", [MP_CUT_OFF] = "cut_off",
        [MP_TIMED_OUT] = "timed_out", [MP_OVERSIZED] = "oversized",
        [MP_NO_MEMORY] = "no_memory",
    };
    enum { SHOWN = 1000 };
    size_t size = response->body.size;
    json_t *outcome = json_pack(
        "{s:s,s:i,s:s,s:s,s:s,s:s%,s:I}", "delivery", deliveries[response->delivery], "status",
        response->status, "retry_after", response->retry_after, "request_id", response->request_id,
        "problem", response->problem, "body", mp_buf_text(&response->body),
        size < SHOWN ? size : (size_t)SHOWN, "size", (json_int_t)size);
    json_dumpf(outcome, stdout, JSON_COMPACT);
    (void)puts("");
    (void)fflush(stdout);
    json_decref(outcome);
}

static void send_one(const json_t *order)
{
    const char *body = mp_json_text(order, "body");
    mp_route route = {
        .proxy = mp_json_text(order, "proxy"),
        .ca_file = mp_json_text(order, "ca_file"),
        .extra_ca_file = mp_json_text(order, "extra_ca_file"),
    };
    mp_request request = {
        .method = mp_json_text(order, "method"),
        .headers = json_object_get(order, "headers"),
        .timeout_ms = mp_json_int(order, "timeout_ms"),
        .route = &route,
    };
    mp_response response = {0};
    mp_transfer transfer = {.request = &request, .response = &response, .done = on_done};
    mp_buf_puts(&request.url, mp_json_text(order, "url"));
    mp_buf_puts(&request.body, body ? body : "");
    if (mp_curl_start(&transfer))
        sem_wait(&finished);
    else
        response.delivery = MP_NO_MEMORY;
    print_outcome(&response);
    mp_request_clear(&request);
    mp_response_clear(&response);
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    if (sem_init(&finished, 0, 0) != 0 || !mp_curl_set_up(&(mp_error){0}))
        return EXIT_FAILURE;
    while (getline(&line, &capacity, stdin) > 0) {
        json_t *order = json_loads(line, 0, NULL);
        send_one(order);
        json_decref(order);
    }
    free(line);
    mp_curl_pause();
    mp_curl_forget();
    return EXIT_SUCCESS;
}

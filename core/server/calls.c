#include "server/calls.h"

#include <stdlib.h>
#include <time.h>

#include "server/list.h"
#include "server/parse.h"
#include "server/stderr.h"

typedef struct {
    srv_link link;
    uint64_t id;
    mempin_client *client; /* NULL once it is cancelled, when its client may go. */
    srv_call_done *done;
    void *context;
} call;

struct srv_calls {
    mempin_queue *queue;
    srv_list in_flight; /* Oldest first, which is also how most end. */
    json_t *no_memory;  /* Made ahead, for when nothing can be. */
    json_t *follow_ups; /* The id of each one in flight, by its key. */
    json_t *warnings;   /* As keys, those that have been printed. */
    json_t *errors;
};

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static json_t *take_body(mempin_event *event)
{
    json_t *body = parse_text(mempin_event_json(event), mempin_event_size(event));
    mempin_event_free(event);
    return body;
}

/* Frees the event. Returns its result, or NULL after setting `*error`, if that is not NULL. */
static json_t *take_result(mempin_event *event, json_t **error)
{
    json_t *body = take_body(event);
    json_t *result = json_incref(json_object_get(body, "result"));
    if (!result && error)
        *error = json_incref(json_object_get(body, "error"));
    json_decref(body);
    return result;
}

json_t *client_answer(mempin_client *client, json_t *question, json_t **error)
{
    char *text = text_from(question);
    json_decref(question);
    if (error)
        *error = NULL;
    json_t *result =
        text ? take_result(mempin_client_ask(client, text, strlen(text)), error) : NULL;
    free(text);
    return result;
}

mempin_client *client_from(const json_t *options, json_t **error)
{
    char *text = text_from(options);
    mempin_event *refusal = NULL;
    mempin_client *client = text ? mempin_client_new(text, strlen(text), &refusal) : NULL;
    free(text);
    *error = NULL;
    if (refusal)
        json_decref(take_result(refusal, error));
    return client;
}

srv_calls *calls_new(void)
{
    srv_calls *calls = calloc(1, sizeof *calls);
    if (!calls)
        return NULL;
    calls->queue = mempin_queue_new();
    calls->no_memory = error_new(error_code(NULL), "%s", error_message(NULL));
    calls->warnings = json_object();
    calls->follow_ups = json_object();
    calls->errors = json_object();
    if (calls->queue && calls->no_memory && calls->warnings && calls->follow_ups && calls->errors &&
        mempin_queue_fd(calls->queue) >= 0)
        return calls;
    calls_free(calls);
    return NULL;
}

static void finish(srv_calls *calls, srv_link *link, json_t *result, json_t *error)
{
    call *ended = LIST_MEMBER(link, call, link);
    list_remove(&calls->in_flight, link);
    ended->done(ended->context, result, (result || error) ? error : calls->no_memory);
    free(ended);
}

void calls_free(srv_calls *calls)
{
    if (!calls)
        return;
    mempin_queue_free(calls->queue);
    calls->queue = NULL; /* So that a callback can start nothing new. */
    json_t *error = error_new("cancelled", "the server is stopping");
    while (calls->in_flight.first)
        finish(calls, calls->in_flight.first, NULL, error);
    json_decref(error);
    json_decref(calls->no_memory);
    json_decref(calls->warnings);
    json_decref(calls->follow_ups);
    json_decref(calls->errors);
    free(calls);
}

int calls_fd(srv_calls *calls)
{
    return mempin_queue_fd(calls->queue);
}

static void warn_once(srv_calls *calls, const char *message)
{
    if (message && !json_object_get(calls->warnings, message) &&
        json_object_set_new(calls->warnings, message, json_true()) == 0)
        stderr_warn("%s", message);
}

/* A later call asks again for one that is left out. */
static void follow_up(srv_calls *calls, mempin_client *client, const json_t *asked)
{
    enum { MOST = 256 };
    const char *key = text_of(asked, "key");
    if (!client || !key || json_object_get(calls->follow_ups, key) ||
        json_object_size(calls->follow_ups) == MOST)
        return;
    char *text = text_from(json_object_get(asked, "request"));
    uint64_t id = text ? mempin_submit(calls->queue, client, text, strlen(text)) : 0;
    if (id)
        json_object_set_new(calls->follow_ups, key, json_integer((json_int_t)id));
    free(text);
}

static void end_follow_up(srv_calls *calls, uint64_t id, const json_t *error)
{
    void *it = json_object_iter(calls->follow_ups);
    while (it && (uint64_t)json_integer_value(json_object_iter_value(it)) != id)
        it = json_object_iter_next(calls->follow_ups, it);
    if (it)
        json_object_del(calls->follow_ups, json_object_iter_key(it));
    warn_once(calls, text_of(error, "message"));
}

void calls_catch_up(srv_calls *calls, mempin_client *client)
{
    json_t *asked = json_pack("{sss{ss}}", "key", "", "request", "op", "catch_up");
    follow_up(calls, client, asked);
    json_decref(asked);
}

static srv_link *find(const srv_calls *calls, uint64_t id)
{
    srv_link *link = calls->in_flight.first;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): as in list_remove(). */
    while (link && LIST_MEMBER(link, call, link)->id != id)
        link = link->next;
    return link;
}

/* A tool's error is inside its result. */
static void count_error(srv_calls *calls, const json_t *body)
{
    const json_t *result = json_object_get(body, "result");
    const char *code = text_of(json_object_get(result ? result : body, "error"), "code");
    if (code && !same_text(code, "not_found"))
        json_object_set_new(calls->errors, code, json_integer(count_of(calls->errors, code) + 1));
}

void calls_deliver(srv_calls *calls)
{
    /* Only those that were in flight at the start, so that a busy store starves no socket. */
    for (size_t left = calls->in_flight.count + json_object_size(calls->follow_ups); left; left--) {
        mempin_event *event = mempin_next(calls->queue);
        if (!event)
            return;
        uint64_t id = mempin_event_id(event);
        srv_link *link = find(calls, id);
        json_t *body = take_body(event);
        json_t *error = json_object_get(body, "error");
        count_error(calls, body);
        if (link) {
            warn_once(calls, text_of(body, "warning"));
            follow_up(calls, LIST_MEMBER(link, call, link)->client,
                      json_object_get(body, "follow_up"));
            finish(calls, link, json_object_get(body, "result"), error);
        } else {
            end_follow_up(calls, id, error);
        }
        json_decref(body);
    }
}

uint64_t calls_start(srv_calls *calls, mempin_client *client, json_t *request, srv_call_done *done,
                     void *context)
{
    char *text = text_from(request);
    call *started = text && calls->queue ? malloc(sizeof *started) : NULL;
    uint64_t id = started ? mempin_submit(calls->queue, client, text, strlen(text)) : 0;
    json_decref(request);
    free(text);
    if (!id) {
        free(started);
        return 0;
    }
    *started = (call){.id = id, .client = client, .done = done, .context = context};
    list_append(&calls->in_flight, &started->link);
    return id;
}

void calls_cancel(srv_calls *calls, uint64_t id)
{
    srv_link *link = find(calls, id);
    if (link)
        LIST_MEMBER(link, call, link)->client = NULL;
    if (calls->queue)
        mempin_cancel(calls->queue, id);
}

size_t calls_in_flight(const srv_calls *calls)
{
    return calls->in_flight.count;
}

json_t *calls_errors(const srv_calls *calls)
{
    return calls->errors;
}

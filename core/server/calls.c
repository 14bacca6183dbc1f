#include "server/calls.h"

#include <stdlib.h>
#include <time.h>

#include "server/list.h"
#include "server/parse.h"

typedef struct {
    srv_link link;
    uint64_t id;
    srv_call_done *done;
    void *context;
} call;

struct srv_calls {
    mempin_queue *queue;
    srv_list in_flight; /* Oldest first, which is also how most end. */
    json_t *no_memory;  /* Made ahead, for when nothing can be. */
};

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Frees the event. Returns its result, or NULL after setting `*error`, if that is not NULL. */
static json_t *take_result(mempin_event *event, json_t **error)
{
    json_t *body = parse_text(mempin_event_json(event), mempin_event_size(event));
    json_t *result = json_incref(json_object_get(body, "result"));
    if (!result && error)
        *error = json_incref(json_object_get(body, "error"));
    json_decref(body);
    mempin_event_free(event);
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
    if (calls->queue && calls->no_memory && mempin_queue_fd(calls->queue) >= 0)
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
    free(calls);
}

int calls_fd(srv_calls *calls)
{
    return mempin_queue_fd(calls->queue);
}

void calls_deliver(srv_calls *calls)
{
    /* Only those that were in flight at the start, so that a busy store starves no socket. */
    for (size_t left = calls->in_flight.count; left; left--) {
        mempin_event *event = mempin_next(calls->queue);
        if (!event)
            return;
        srv_link *link = calls->in_flight.first;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): as in list_remove(). */
        while (link && LIST_MEMBER(link, call, link)->id != mempin_event_id(event))
            link = link->next;
        json_t *error = NULL;
        json_t *result = take_result(event, &error);
        if (link)
            finish(calls, link, result, error);
        json_decref(result);
        json_decref(error);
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
    *started = (call){.id = id, .done = done, .context = context};
    list_append(&calls->in_flight, &started->link);
    return id;
}

void calls_cancel(srv_calls *calls, uint64_t id)
{
    if (calls->queue)
        mempin_cancel(calls->queue, id);
}

size_t calls_in_flight(const srv_calls *calls)
{
    return calls->in_flight.count;
}

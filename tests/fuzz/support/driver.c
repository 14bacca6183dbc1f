#include "support/driver.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <unistd.h>

#include "backends/own/embedding/health.h"
#include "support/pinned.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);

struct mempin_client {
    mp_config config;
    json_t *recalls;
    size_t holders;
    bool is_closed;
};

/* In a queue, it is a call that has yet to run. */
struct mempin_event {
    STAILQ_ENTRY(mempin_event) in_queue;
    uint64_t id;
    mp_buf text;
    mempin_client *client;
    mp_call *call;
    bool is_cancelled;
};

struct mempin_queue {
    STAILQ_HEAD(, mempin_event) calls;
    uint64_t last_id;
    int fd;
};

void (*driver_service)(const mp_request *request, mp_response *response);
const char *driver_file = "";
mp_buf driver_transcript;

static mp_link store = {.driver = &mp_sqlite_driver, .location = MP_IN_MEMORY};
static mp_embedder_notes embedder_notes;
static _Atomic int64_t removals;

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    clearenv(); /* Options fall back on it, and it may hold real keys. */
    json_object_seed(1);
    fuzz_require(sodium_init() >= 0, "libsodium did not start");
    return 0;
}

void driver_reset(uint64_t seed)
{
    mp_link_disconnect(&store, MP_CLOSE_QUICK);
    mp_buf_free(&driver_transcript);
    memset(&embedder_notes, 0, sizeof embedder_notes);
    fuzz_rewind(seed);
}

void driver_record(const char *text, size_t size)
{
    fuzz_require(!fuzz_contains(text, size, FUZZ_KEY), "the key is in: %s", text);
    mp_buf_add(&driver_transcript, text, size);
    mp_buf_puts(&driver_transcript, "\n");
}

/* jansson's own reader is the judge of what is JSON. */
static json_t *read_event(const mempin_event *event)
{
    const char *text = mp_buf_text(&event->text);
    json_t *body = json_loadb(text, event->text.size, JSON_ALLOW_NUL, NULL);
    const json_t *error = json_object_get(body, "error");
    bool is_error = mp_json_text(error, "code") && mp_json_text(error, "message");
    size_t notices = (size_t)(mp_json_text(body, "warning") != NULL) +
                     (size_t)(json_object_get(body, "follow_up") != NULL);
    fuzz_require(json_object_size(body) == 1 + notices &&
                     (is_error || json_object_get(body, "result")),
                 "not an event: %s", text);
    fuzz_require(!mp_json_is(json_object_get(error, "code"), "out_of_memory"),
                 "out of memory, with plenty left");
    return body;
}

static mempin_event *checked(mempin_event *event)
{
    json_decref(read_event(event));
    driver_record(event->text.data, event->text.size);
    return event;
}

static void exchange(const mp_config *config, mp_call *call)
{
    const mp_request *request = mp_call_request(call);
    mp_response *response = mp_call_response(call);
    if (driver_service)
        driver_service(request, response);
    else
        response->delivery = MP_UNREACHABLE;
    pinned_check(config, request, response);
}

static void run(mempin_client *client, mp_call *call)
{
    enum { MOST_STEPS = 5000, ROUND_TRIP_MS = 50 };
    int64_t spent = 0;
    for (int steps = 0; spent < mp_call_deadline_ms(call); steps++) {
        fuzz_require(steps < MOST_STEPS, "a call does not end");
        store.time_left_ms = mp_call_deadline_ms(call) - spent;
        mp_step_context context = {.link = &store,
                                   .embedder_notes = &embedder_notes,
                                   .removals = &removals,
                                   .recalls = &client->recalls,
                                   .time_left_ms = store.time_left_ms,
                                   .is_closed = client->is_closed};
        mp_step step = mp_call_step(call, &context);
        client->is_closed |= step == MP_STEP_CLOSE;
        if (step == MP_STEP_DONE || step == MP_STEP_FAILED || step == MP_STEP_CLOSE)
            return;
        if (step == MP_STEP_HTTP)
            exchange(&client->config, call);
        int64_t wait =
            step == MP_STEP_SLEEP ? mp_call_sleep_time(call) / MP_MILLISECOND : ROUND_TRIP_MS;
        fuzz_require(wait >= 0, "a call waits for a negative time");
        spent = step == MP_STEP_MORE ? 0 : spent + wait;
        fuzz_pass_time(step == MP_STEP_MORE ? 0 : wait);
    }
    mp_call_abandon(call, MP_TIMEOUT);
}

static bool reaches_outside(const mp_config *config, const char *text, size_t size)
{
    const mp_driver *driver = config->target.backend->driver;
    json_t *request = mp_json_parse(text, size, NULL, MP_INVALID_REQUEST, &(mp_error){0});
    const json_t *path = json_object_get(json_object_get(request, "args"), "path");
    bool names_file = json_is_string(path) && !mp_json_is(path, driver_file);
    json_decref(request);
    return names_file || (driver && driver->remote);
}

const char *mempin_version(void)
{
    return "0.0.0";
}

mempin_client *mempin_client_new(const char *options, size_t size, mempin_event **refusal)
{
    mp_error err = {0};
    mempin_client *client = calloc(1, sizeof *client);
    client->holders = 1;
    if (mp_config_load(&client->config, options, size, &err)) {
        if (client->config.target.backend->driver)
            client->config.target.location = MP_IN_MEMORY;
        return client;
    }
    mempin_client_free(client);
    *refusal = calloc(1, sizeof **refusal);
    mp_write_outcome(&(*refusal)->text, NULL, &err);
    checked(*refusal);
    return NULL;
}

mempin_event *mempin_client_ask(mempin_client *client, const char *question, size_t size)
{
    mempin_event *event = calloc(1, sizeof *event);
    mp_ask(&client->config, question, size, &event->text);
    return checked(event);
}

void mempin_client_free(mempin_client *client)
{
    if (!client || --client->holders)
        return;
    mp_config_free(&client->config);
    json_decref(client->recalls);
    free(client);
}

mempin_queue *mempin_queue_new(void)
{
    mempin_queue *queue = calloc(1, sizeof *queue);
    STAILQ_INIT(&queue->calls);
    queue->fd = eventfd(1, EFD_CLOEXEC); /* Always readable: a call runs when it is asked for. */
    return queue;
}

int mempin_queue_fd(mempin_queue *queue)
{
    return queue->fd;
}

void mempin_queue_free(mempin_queue *queue)
{
    if (!queue)
        return;
    for (mempin_event *event; (event = STAILQ_FIRST(&queue->calls));) {
        STAILQ_REMOVE_HEAD(&queue->calls, in_queue);
        mempin_event_free(event);
    }
    close(queue->fd);
    free(queue);
}

uint64_t mempin_submit(mempin_queue *queue, mempin_client *client, const char *request, size_t size)
{
    mempin_event *event = calloc(1, sizeof *event);
    client->holders++;
    event->client = client;
    event->call = mp_call_new(&client->config, request, size);
    event->is_cancelled = reaches_outside(&client->config, request, size);
    STAILQ_INSERT_TAIL(&queue->calls, event, in_queue);
    return event->id = ++queue->last_id;
}

void mempin_cancel(mempin_queue *queue, uint64_t id)
{
    for (mempin_event *at = STAILQ_FIRST(&queue->calls); at; at = STAILQ_NEXT(at, in_queue))
        at->is_cancelled |= at->id == id;
}

mempin_event *mempin_next(mempin_queue *queue)
{
    mempin_event *event = STAILQ_FIRST(&queue->calls);
    if (!event)
        return NULL;
    STAILQ_REMOVE_HEAD(&queue->calls, in_queue);
    if (event->is_cancelled)
        mp_call_abandon(event->call, MP_CANCELLED);
    else
        run(event->client, event->call);
    mp_call_write_reply(event->call, &event->text);
    return checked(event);
}

uint64_t mempin_event_id(const mempin_event *event)
{
    return event->id;
}

const char *mempin_event_json(const mempin_event *event)
{
    return event->text.data;
}

size_t mempin_event_size(const mempin_event *event)
{
    return event->text.size;
}

void mempin_event_free(mempin_event *event)
{
    if (!event)
        return;
    mp_call_free(event->call);
    mempin_client_free(event->client);
    mp_buf_free(&event->text);
    free(event);
}

mempin_client *driver_open(const char *options)
{
    mempin_event *refusal = NULL;
    mempin_client *client = mempin_client_new(options, strlen(options), &refusal);
    fuzz_require(client, "%s is refused: %s", options, refusal ? refusal->text.data : "");
    return client;
}

const mp_config *driver_config(const mempin_client *client)
{
    return &client->config;
}

json_t *driver_send(mempin_client *client, const char *text, size_t size)
{
    mempin_event *event = NULL;
    if (fuzz_contains(text, size, "\"ask\"")) {
        event = mempin_client_ask(client, text, size);
    } else {
        mempin_queue queue = {.calls = STAILQ_HEAD_INITIALIZER(queue.calls)};
        mempin_submit(&queue, client, text, size);
        event = mempin_next(&queue);
    }
    json_t *body = read_event(event);
    mempin_event_free(event);
    return body;
}

json_t *driver_expect(mempin_client *client, const char *format, ...)
{
    char request[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(request, sizeof request, format, arguments);
    va_end(arguments);
    json_t *event = driver_send(client, request, strlen(request));
    json_t *result = json_incref(json_object_get(event, "result"));
    fuzz_require(result, "%s fails: %s", request,
                 mp_json_text(json_object_get(event, "error"), "message"));
    json_decref(event);
    return result;
}

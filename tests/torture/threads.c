/* threads ROUNDS OPTIONS: many threads submit, cancel and close at once, through mempin.h alone.
 * Prints each final event on a line, and fails unless every call got exactly one. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mempin.h"

enum { THREADS = 8, BURST = 6, PATIENCE_MS = 120000 };

static const char *options;
static long rounds;

/* Every thread uses these two. A client is also shared for one round, in which it is closed. */
static mempin_client *lasting_client;
static mempin_queue *common_queue;
static mempin_client *doomed_client;
static pthread_barrier_t barrier;

/* Relaxed, so that the test orders nothing that the library should order itself. */
static atomic_ullong latest_id, unanswered, serial, wakes;
#define ADD(counter, amount) atomic_fetch_add_explicit(&(counter), amount, memory_order_relaxed)

static void require(bool holds, const char *what)
{
    if (!holds) {
        (void)fprintf(stderr, "threads: %s\n", what);
        _Exit(EXIT_FAILURE);
    }
}

static bool one_in(unsigned *seed, int chances)
{
    return rand_r(seed) % chances == 0;
}

static mempin_client *new_client(void)
{
    mempin_client *client = mempin_client_new(options, strlen(options), NULL);
    require(client, "the options were refused");
    return client;
}

static uint64_t submit(mempin_queue *queue, mempin_client *client, const char *request)
{
    uint64_t id = mempin_submit(queue, client, request, strlen(request));
    require(id, "a request was not taken");
    return id;
}

static uint64_t submit_any(mempin_queue *queue, mempin_client *client, unsigned *seed)
{
    static const char *const requests[] = {
        "{\"op\":\"write\",\"args\":{\"content\":\"Note %llu\",\"concepts\":[\"a\",\"b\"]}}",
        "{\"op\":\"write\",\"args\":{\"content\":\"Hasty note %llu\"},\"deadline_ms\":2}",
        "{\"tool\":\"memory_write\",\"args\":{\"content\":\"The model's note %llu\"}}",
        "{\"op\":\"search\",\"args\":{\"query\":\"note %llu\",\"limit\":2}}",
        "{\"tool\":\"memory_read\",\"args\":{\"query\":\"nothing %llu\"}}",
        "{\"op\":\"context\",\"args\":{\"query\":\"note %llu\",\"limit\":1}}",
    };
    char request[128];
    size_t chosen = (size_t)rand_r(seed) % (sizeof requests / sizeof *requests);
    (void)snprintf(request, sizeof request, requests[chosen], ADD(serial, 1));
    return submit(queue, client, request);
}

static uint64_t report(mempin_event *event)
{
    uint64_t id = mempin_event_id(event);
    printf("%s\n", mempin_event_json(event));
    mempin_event_free(event);
    return id;
}

static void count_wake(void *unused)
{
    (void)unused;
    ADD(wakes, 1);
}

/* Submits here, cancels what another thread submitted, and takes whichever events have come. */
static void use_common_queue(unsigned *seed)
{
    static const char question[] = "{\"ask\":\"tools\"}";
    ADD(unanswered, 1);
    uint64_t id = submit_any(common_queue, lasting_client, seed);
    uint64_t other = atomic_exchange_explicit(&latest_id, id, memory_order_relaxed);
    if (one_in(seed, 2))
        mempin_cancel(common_queue, other);
    require(mempin_queue_fd(common_queue) >= 0, "no descriptor");
    mempin_event_free(mempin_client_ask(lasting_client, question, strlen(question)));
    for (mempin_event *event = NULL; (event = mempin_next(common_queue)); report(event))
        ADD(unanswered, -1ULL);
}

static void await_each(mempin_queue *queue, uint64_t *ids, size_t count)
{
    while (count) {
        mempin_event *event = mempin_wait(queue, PATIENCE_MS);
        require(event, "a call was never answered");
        uint64_t id = report(event);
        size_t i = 0;
        while (i < count && ids[i] != id)
            i++;
        require(i < count, "a call was answered twice");
        ids[i] = ids[--count];
    }
    require(!mempin_wait(queue, -1), "an event came after the last");
}

static void use_own_queue(unsigned *seed)
{
    uint64_t ids[BURST + 2];
    size_t count = 0;
    mempin_client *own = new_client();
    mempin_client *clients[] = {own, lasting_client, doomed_client};
    mempin_queue *queue = mempin_queue_new();
    mempin_queue_notify(queue, count_wake, NULL);
    while (count < BURST) {
        ids[count++] = submit_any(queue, clients[rand_r(seed) % 3], seed);
        use_common_queue(seed);
        if (one_in(seed, 3))
            mempin_cancel(queue, ids[(size_t)rand_r(seed) % count]);
    }
    if (one_in(seed, 3))
        ids[count++] = submit(queue, doomed_client, "{\"op\":\"close\"}");
    if (one_in(seed, 2))
        ids[count++] = submit(queue, own, "{\"op\":\"close\"}");
    mempin_client_free(own);
    if (!one_in(seed, 4))
        await_each(queue, ids, count);
    mempin_queue_free(queue);
}

static void *run_rounds(void *place)
{
    unsigned *seed = place;
    bool is_first = *seed == 0;
    for (long round = 0; round < rounds; round++) {
        if (is_first) {
            mempin_client_free(doomed_client);
            doomed_client = new_client();
        }
        /* Now and then the last client goes too, so that the store closes while it is reopened. */
        if (is_first && round % 4 == 0) {
            ADD(unanswered, 1);
            submit(common_queue, lasting_client, "{\"op\":\"close\"}");
            mempin_client_free(lasting_client);
            lasting_client = new_client();
        }
        pthread_barrier_wait(&barrier);
        use_own_queue(seed);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    require(argc == 3, "usage: threads ROUNDS OPTIONS");
    rounds = strtol(argv[1], NULL, 10);
    options = argv[2];
    lasting_client = new_client();
    common_queue = mempin_queue_new();
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (unsigned i = 0; i < THREADS; i++) {
        seeds[i] = i;
        require(pthread_create(&threads[i], NULL, run_rounds, &seeds[i]) == 0, "no thread");
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (mempin_event *event = NULL; (event = mempin_wait(common_queue, PATIENCE_MS));
         report(event))
        ADD(unanswered, -1ULL);
    require(unanswered == 0, "the common queue's calls and events differ in number");
    require(wakes > 0, "no queue woke its host");

    /* exit() meets calls in flight. */
    for (size_t i = 0; i < BURST; i++)
        submit_any(common_queue, lasting_client, seeds);
    return EXIT_SUCCESS;
}

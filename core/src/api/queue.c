#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/runtime.h"
#include "base/descriptors.h"

static TAILQ_HEAD(, mempin_queue) queues = TAILQ_HEAD_INITIALIZER(queues);
static bool are_muted;

/* The pipe never holds more than its one byte, so neither of these can block or fall short. */
static void raise_fd(const mempin_queue *queue)
{
    while (queue->pipe[1] >= 0 && write(queue->pipe[1], "", 1) < 0 && errno == EINTR)
        continue;
}

static void lower_fd(const mempin_queue *queue)
{
    char byte = 0;
    while (queue->pipe[0] >= 0 && read(queue->pipe[0], &byte, 1) < 0 && errno == EINTR)
        continue;
}

static void close_pipe(mempin_queue *queue)
{
    for (int end = 0; end < 2; end++) {
        if (queue->pipe[end] >= 0)
            close(queue->pipe[end]);
        queue->pipe[end] = -1;
    }
}

static void wake_host(mempin_queue *queue)
{
    if (!queue->wake || are_muted || queue->is_announced)
        return;
    queue->is_announced = true;
    queue->wake(queue->wake_context);
}

void mp_queue_post(mempin_queue *queue, mempin_event *event)
{
    bool was_empty = TAILQ_EMPTY(&queue->events);
    TAILQ_INSERT_TAIL(&queue->events, event, in_queue);
    if (was_empty)
        raise_fd(queue);
    wake_host(queue);
}

void mp_queues_mute(bool muted)
{
    are_muted = muted;
}

void mp_queues_leave_parent(void)
{
    for (mempin_queue *queue = TAILQ_FIRST(&queues); queue; queue = TAILQ_NEXT(queue, in_process)) {
        close_pipe(queue);
        queue->is_announced = false;
    }
}

mempin_queue *mempin_queue_new(void)
{
    mempin_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    TAILQ_INIT(&queue->events);
    queue->pipe[0] = queue->pipe[1] = -1;
    mp_lock();
    TAILQ_INSERT_TAIL(&queues, queue, in_process);
    mp_unlock();
    return queue;
}

int mempin_queue_fd(mempin_queue *queue)
{
    if (!queue)
        return -1;
    mp_lock();
    if (queue->pipe[0] < 0 && mp_open_pipe(queue->pipe) && !TAILQ_EMPTY(&queue->events))
        raise_fd(queue);
    int fd = queue->pipe[0];
    mp_unlock();
    return fd;
}

void mempin_queue_notify(mempin_queue *queue, void (*wake)(void *), void *context)
{
    if (!queue)
        return;
    mp_lock();
    queue->wake = wake;
    queue->wake_context = context;
    queue->is_announced = false;
    if (!TAILQ_EMPTY(&queue->events))
        wake_host(queue);
    mp_unlock();
}

void mempin_queue_free(mempin_queue *queue)
{
    if (!queue)
        return;
    mp_lock();
    if (queue->jobs)
        mp_jobs_cancel(queue, 0);
    TAILQ_REMOVE(&queues, queue, in_process);
    close_pipe(queue);
    mp_unlock();
    for (mempin_event *event = TAILQ_FIRST(&queue->events), *next = NULL; event; event = next) {
        next = TAILQ_NEXT(event, in_queue);
        mempin_event_free(event);
    }
    free(queue);
}

uint64_t mempin_submit(mempin_queue *queue, mempin_client *client, const char *request, size_t size)
{
    mp_call *call = queue && client ? mp_call_new(&client->config, request, size) : NULL;
    if (!call)
        return 0;
    mp_lock();
    uint64_t id = mp_job_submit(queue, client, call);
    mp_unlock();
    return id;
}

void mempin_cancel(mempin_queue *queue, uint64_t id)
{
    if (!queue || !id)
        return;
    mp_lock();
    mp_jobs_cancel(queue, id);
    mp_unlock();
}

static mempin_event *take_event(mempin_queue *queue, bool *expects_more)
{
    mp_lock();
    mempin_event *event = TAILQ_FIRST(&queue->events);
    if (event)
        TAILQ_REMOVE(&queue->events, event, in_queue);
    if (event && TAILQ_EMPTY(&queue->events)) {
        lower_fd(queue);
        queue->is_announced = false;
    }
    *expects_more = queue->jobs > 0;
    mp_unlock();
    return event;
}

mempin_event *mempin_next(mempin_queue *queue)
{
    bool expects_more = false;
    return queue ? take_event(queue, &expects_more) : NULL;
}

mempin_event *mempin_wait(mempin_queue *queue, int timeout_ms)
{
    int64_t start = mp_time_monotonic();
    while (queue) {
        bool expects_more = false;
        mempin_event *event = take_event(queue, &expects_more);
        int64_t left = timeout_ms - (mp_time_monotonic() - start) / MP_MILLISECOND;
        if (event || !expects_more || (timeout_ms >= 0 && left <= 0))
            return event;
        /* In slices, since another thread may take the last event, or there may be no pipe. */
        struct pollfd readable = {.fd = mempin_queue_fd(queue), .events = POLLIN};
        int slice = readable.fd < 0 ? 1 : 100;
        if (poll(&readable, 1, timeout_ms >= 0 && left < slice ? (int)left : slice) < 0)
            break;
    }
    return NULL;
}

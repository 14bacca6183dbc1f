/* mempin: long-term memory for AI agents.
 *
 * Make a client from options, submit requests to a queue, and take their replies from it.
 * Everything that crosses is UTF-8 JSON, as a pointer and a size; docs/c-api.md gives the shapes.
 *
 * No function here waits for a disk, a lock on the store or a network, except mempin_wait().
 * Any thread may call any function, but nothing may use a handle during or after its free.
 * Every free accepts NULL. Handles stay usable on both sides of a fork(). */
#ifndef MEMPIN_H
#define MEMPIN_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define MEMPIN_API __attribute__((visibility("default")))
#else
#define MEMPIN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** Checked options: whose memory, where it lives, which tools. Cheap enough for one per request. */
typedef struct mempin_client mempin_client;

/** Where replies arrive. Make one per event loop, or one per blocking call. */
typedef struct mempin_queue mempin_queue;

/** One JSON object from the library. The caller frees it. */
typedef struct mempin_event mempin_event;

/** The library's version, such as "0.1.0". */
MEMPIN_API const char *mempin_version(void);

/** Checks `options` and makes a client. Opens nothing: that is left to the first call.
 * On refusal returns NULL and, unless `refusal` is NULL, sets it to an error event. */
MEMPIN_API mempin_client *mempin_client_new(const char *options, size_t size,
                                            mempin_event **refusal);

/** Answers, at once, a question that needs no I/O: the tools, or whether a call needs approval.
 * Never returns NULL. */
MEMPIN_API mempin_event *mempin_client_ask(mempin_client *client, const char *question,
                                           size_t size);

/** Gives up the handle. Calls in flight run to their end and are still answered. */
MEMPIN_API void mempin_client_free(mempin_client *client);

/** Returns NULL only when memory has run out. */
MEMPIN_API mempin_queue *mempin_queue_new(void);

/** A descriptor that is readable while events wait, or -1 if the process has none left.
 * Poll it, but leave reading and closing to the queue. After a fork(), ask again in the child. */
MEMPIN_API int mempin_queue_fd(mempin_queue *queue);

/** Has `wake(context)` called whenever the queue stops being empty, for hosts that cannot poll.
 * It runs on any thread, under the library's lock: it must only signal, and call nothing here. */
MEMPIN_API void mempin_queue_notify(mempin_queue *queue, void (*wake)(void *), void *context);

/** Cancels the queue's calls and drops its events. `wake` never runs after this returns. */
MEMPIN_API void mempin_queue_free(mempin_queue *queue);

/** Copies `request`, starts it and returns its id. Exactly one final event will carry that id,
 * whatever is wrong with the request. Returns 0, with no event, for a NULL handle or no memory. */
MEMPIN_API uint64_t mempin_submit(mempin_queue *queue, mempin_client *client, const char *request,
                                  size_t size);

/** Stops a call. Its final event is the error `cancelled`, or its result if it got there first.
 * An id that is unknown or finished is ignored. */
MEMPIN_API void mempin_cancel(mempin_queue *queue, uint64_t id);

/** Answers an `http` event, which only a client made with the `fetch` option ever posts.
 * An answer that comes after its request has ended is ignored. */
MEMPIN_API void mempin_feed(mempin_queue *queue, uint64_t id, const char *answer, size_t size);

/** The oldest event, or NULL. After a wake-up, call it until it returns NULL. */
MEMPIN_API mempin_event *mempin_next(mempin_queue *queue);

/** As mempin_next(), but blocks for up to `timeout_ms` (negative: no limit) until there is one.
 * Returns NULL early when no call is in flight or a signal handler has run. */
MEMPIN_API mempin_event *mempin_wait(mempin_queue *queue, int timeout_ms);

/** The id of the call that the event belongs to, or 0 if it did not come from a queue. */
MEMPIN_API uint64_t mempin_event_id(const mempin_event *event);

/** The event's text, which ends in a NUL, holds no other, and lives as long as the event. */
MEMPIN_API const char *mempin_event_json(const mempin_event *event);

/** The length of that text in bytes. */
MEMPIN_API size_t mempin_event_size(const mempin_event *event);

MEMPIN_API void mempin_event_free(mempin_event *event);

#ifdef __cplusplus
}
#endif

#endif

/* Many calls to the library at once, on one thread, each ending in a callback. */
#ifndef SRV_CALLS_H
#define SRV_CALLS_H

#include <mempin.h>

#include "server/errors.h"

typedef struct srv_calls srv_calls;

/* Exactly one of `result` and `error` is set, and it lasts until the callback returns. */
typedef void srv_call_done(void *context, json_t *result, json_t *error);

/* NULL if the process has no memory or no descriptor left. */
srv_calls *calls_new(void);

/* Ends each call in flight with the error `cancelled`. */
void calls_free(srv_calls *calls);

/* Poll this, and call calls_deliver() when it is readable. */
int calls_fd(srv_calls *calls);
void calls_deliver(srv_calls *calls);

/* Takes `request`, which is NULL if it could not be made. Returns the call's id, and `done` runs
 * once, from calls_deliver(). A `client` that writes or searches must last until then, or until
 * calls_cancel(). Returns 0 if memory ran out, and then `done` never runs. */
uint64_t calls_start(srv_calls *calls, mempin_client *client, json_t *request, srv_call_done *done,
                     void *context);

/* Gets a local model and its vectors ready in the background. It does not count as in flight. */
void calls_catch_up(srv_calls *calls, mempin_client *client);

/* `done` still runs: with the error `cancelled`, or with a result that got there first. */
void calls_cancel(srv_calls *calls, uint64_t id);

size_t calls_in_flight(const srv_calls *calls);

/* How many have failed, by the error's code. Finding nothing is no failure. Borrowed. */
json_t *calls_errors(const srv_calls *calls);

/* Takes `question`. Returns the result, or NULL after setting `*error`, if that is not NULL. */
json_t *client_answer(mempin_client *client, json_t *question, json_t **error);

/* Makes a client, or returns NULL after setting `*error`. */
mempin_client *client_from(const json_t *options, json_t **error);

/* Milliseconds on a clock that never goes back. */
int64_t clock_ms(void);

#endif

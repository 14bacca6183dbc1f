/* How a hosted backend talks to its service. A step yields one request and names the function that
 * takes the answer. Retries, the wording of failures and keeping the key out of sight are here. */
#ifndef MP_HTTP_H
#define MP_HTTP_H

#include "backends/hosted/service_error.h"

typedef enum {
    MP_READ,
    MP_REPEATABLE_CHANGE, /* Sent twice, it has the effect of once. */
    MP_CHANGE,            /* Never sent again once it may have arrived. */
} mp_safety;

typedef struct {
    const char *method;
    json_t *body; /* Taken over. MP_NO_BODY for none: NULL is a failed allocation. */
    mp_safety safety;
    /* Borrows the JSON of a 2xx answer, until it sends again. An empty answer is {}. */
    mp_step (*then)(mp_task *task, json_t *answer);
    /* If given, gets a failure in `task->err`, and may go on regardless. */
    mp_step (*otherwise)(mp_task *task);
    /* If given, the request is an extra that is tried once, and for no longer than this. */
    int64_t patience_ms;
    /* If given, bounds all of its tries together. */
    int64_t limit_ms;
    /* If given, where it goes in place of the task's own service. */
    const mp_target *target;
} mp_http;

#define MP_NO_BODY json_null()

/* `path` follows the base URL. Each %s in it, the only conversion, is percent-encoded. */
mp_step mp_http_send(mp_task *task, mp_http http, const char *path, ...) MP_PRINTF(3, 4);

/* A number as a part of such a path. */
typedef struct {
    char text[24];
} mp_number;

mp_number mp_number_of(int64_t number);

/* Fails the task, since the answer lacks `what` and so can be read as neither success nor "none".
 */
mp_step mp_http_unreadable(mp_task *task, const char *what);

void mp_http_free(struct mp_http_state *state);

#endif

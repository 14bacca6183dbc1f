/* A token bucket for each of many names: `count` uses a period, in a burst or spread. */
#ifndef SRV_LIMITER_H
#define SRV_LIMITER_H

#include "server/members.h"

typedef struct {
    int64_t count; /* 0 for no limit. */
    int64_t period_ms;
    json_t *full_at; /* By name: when it will have all of its tokens again, in microseconds. */
} srv_limiter;

/* Returns 0 having used `tokens` of `name`'s, or the seconds until it has them. More than `count`
 * takes them all. */
int64_t limiter_take(srv_limiter *limiter, const char *name, int64_t tokens);

/* Whether `name` has used more than half of its tokens. */
bool limiter_is_low(const srv_limiter *limiter, const char *name);

/* Forgets the names that have all of their tokens. */
void limiter_sweep(srv_limiter *limiter);
void limiter_free(srv_limiter *limiter);

#endif

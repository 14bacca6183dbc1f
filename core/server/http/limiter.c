#include "server/http/limiter.h"

#include "server/calls.h"

enum { SECOND = 1000000 };

int64_t limiter_take(srv_limiter *limiter, const char *name, int64_t tokens)
{
    if (!limiter->count || !tokens)
        return 0;
    int64_t now = clock_ms() * 1000;
    int64_t period = limiter->period_ms * 1000;
    int64_t full_at = count_of(limiter->full_at, name);
    full_at = (full_at > now ? full_at : now) +
              (tokens < limiter->count ? tokens * period / limiter->count : period);
    if (full_at - now > period)
        return (full_at - now - period + SECOND - 1) / SECOND;
    if (!limiter->full_at)
        limiter->full_at = json_object();
    return json_object_set_new_nocheck(limiter->full_at, name, json_integer(full_at)) == 0 ? 0 : 1;
}

bool limiter_is_low(const srv_limiter *limiter, const char *name)
{
    return count_of(limiter->full_at, name) / 1000 - clock_ms() > limiter->period_ms / 2;
}

void limiter_sweep(srv_limiter *limiter)
{
    int64_t now = clock_ms() * 1000;
    const char *name;
    json_t *full_at;
    void *next;
    json_object_foreach_safe(limiter->full_at, next, name, full_at)
    {
        if (json_integer_value(full_at) <= now)
            json_object_del(limiter->full_at, name);
    }
}

void limiter_free(srv_limiter *limiter)
{
    json_decref(limiter->full_at);
    limiter->full_at = NULL;
}

/* Something large that a connection has worked out from one domain, and keeps from one transaction
 * to the next. Each use first compares the domain's state, so nothing stale is ever served. */
#ifndef MP_CACHE_H
#define MP_CACHE_H

#include <stdint.h>

#include "base/buf.h"

enum { MP_MAX_CACHE_SIZE = 32 << 20 };

typedef struct {
    int64_t domain_id;
    int64_t generation; /* Raised by every write. */
    int64_t revision;   /* Raised by those that do more than add memories and vectors. */
} mp_state;

/* The last two as columns, for the domain $1. */
#define MP_STATE_COLUMNS                                                                           \
    "(SELECT generation FROM domain WHERE id = $1), (SELECT revision FROM domain WHERE id = $1)"

typedef struct {
    mp_state state;
    int64_t part;      /* Which of the domain's, where it has several. */
    int64_t first_gap; /* `data` is whole before this seq, while the revision lasts. */
    mp_buf data;
} mp_cache;

typedef enum { MP_CACHE_MISS, MP_CACHE_BEHIND, MP_CACHE_CURRENT } mp_freshness;

static inline mp_freshness mp_cache_compare(const mp_cache *cache, mp_state state, int64_t part)
{
    if (cache->state.domain_id != state.domain_id || cache->state.revision != state.revision ||
        cache->part != part || cache->state.generation > state.generation)
        return MP_CACHE_MISS;
    bool is_current = cache->data.size && cache->state.generation == state.generation;
    return is_current ? MP_CACHE_CURRENT : MP_CACHE_BEHIND;
}

/* Filling it costs more than one use saves. So the first use only names the domain, and it is
 * for the second in a row to fill `data`. */
static inline void mp_cache_reset(mp_cache *cache, mp_state state, int64_t part)
{
    mp_buf_free(&cache->data);
    *cache = (mp_cache){.state = state, .part = part};
}

static inline void mp_cache_drop(mp_cache *cache)
{
    mp_cache_reset(cache, (mp_state){0}, 0);
}

#endif

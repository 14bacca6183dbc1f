/* Something large that a connection has worked out from one state of one domain, and keeps from one
 * transaction to the next. Every write raises the generation, so it is never used once stale. */
#ifndef MP_KEPT_H
#define MP_KEPT_H

#include <stdint.h>

#include "base/buf.h"

enum { MP_MOST_KEPT = 32 << 20 };

typedef struct {
    int64_t domain_id;
    int64_t generation;
    int64_t part;
} mp_kept_key;

typedef struct {
    mp_kept_key key;
    mp_buf data; /* Whole, or empty. */
} mp_kept;

static inline bool mp_kept_is_for(const mp_kept *kept, mp_kept_key key)
{
    return key.generation && kept->key.generation == key.generation &&
           kept->key.domain_id == key.domain_id && kept->key.part == key.part;
}

/* Making it costs more than one use saves. So the first asking only moves the key, and it is for
 * the second in a row, with no write between, to fill `data`. */
static inline void mp_kept_turn_to(mp_kept *kept, mp_kept_key key)
{
    mp_buf_free(&kept->data);
    kept->key = key;
}

#endif

/* Something large that a connection has worked out from one domain, and keeps from one transaction
 * to the next. Each use first compares the domain's state, so nothing stale is ever served. */
#ifndef MP_KEPT_H
#define MP_KEPT_H

#include <stdint.h>

#include "base/buf.h"

enum { MP_MOST_KEPT = 32 << 20 };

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
} mp_kept;

typedef enum { MP_KEPT_NONE, MP_KEPT_BEHIND, MP_KEPT_CURRENT } mp_keeping;

static inline mp_keeping mp_kept_compare(const mp_kept *kept, mp_state state, int64_t part)
{
    if (kept->state.domain_id != state.domain_id || kept->state.revision != state.revision ||
        kept->part != part || kept->state.generation > state.generation)
        return MP_KEPT_NONE;
    bool is_current = kept->data.size && kept->state.generation == state.generation;
    return is_current ? MP_KEPT_CURRENT : MP_KEPT_BEHIND;
}

/* Making it costs more than one use saves. So the first asking only turns to the domain, and it is
 * for the second in a row to fill `data`. */
static inline void mp_kept_turn_to(mp_kept *kept, mp_state state, int64_t part)
{
    mp_buf_free(&kept->data);
    *kept = (mp_kept){.state = state, .part = part};
}

static inline void mp_kept_drop(mp_kept *kept)
{
    mp_kept_turn_to(kept, (mp_state){0}, 0);
}

#endif

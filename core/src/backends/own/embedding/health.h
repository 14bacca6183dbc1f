/* What calls have learnt of embedders. */
#ifndef MP_OWN_HEALTH_H
#define MP_OWN_HEALTH_H

#include <stdatomic.h>

#include "backends/backend.h"

typedef struct {
    _Atomic uint64_t identity;
    _Atomic size_t dimensions; /* Of its last answer. */
    atomic_bool is_failing;
    atomic_bool is_downloading;  /* One call has waited for that in vain, so the next do not. */
    _Atomic int64_t rests_until; /* It is not asked before then, by the monotonic clock. */
    _Atomic int64_t backlog_rests_until; /* The same for memories that an earlier call left. */
    _Atomic unsigned backlog_halvings;   /* For one that is too slow for a whole batch. */
} mp_embedder_health;

/* Shared by a store's clients, since a server may make one for each request. Starts as zero.
 * Steps on a pool use it at once. A race costs at most a request, or a wait, too many. */
struct mp_embedder_notes {
    mp_embedder_health recent[8];
    _Atomic size_t arrivals;
    _Atomic int64_t has_no_model_until; /* Until then the store is not asked again for its own. */
};

#endif

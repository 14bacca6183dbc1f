/* The memories that may match a task's filters, found in the indexes alone. None that matches is
 * left out, and nearly all do match, but only mp_filters_match() can tell. */
#ifndef MP_OWN_CANDIDATES_H
#define MP_OWN_CANDIDATES_H

#include "backends/own/rows/domain.h"
#include "search/index/seq_set.h"

/* Starts as {0}. */
typedef struct {
    mp_seq_set *sets; /* By the domain's place in the scope. NULL if any memory may match. */
    const int64_t *domain_ids;
    size_t count;
} mp_candidates;

/* Borrows from `scope`. The caller frees `candidates`, even after a failure. */
bool mp_candidates_find(mp_txn *txn, const mp_scope *scope, mp_candidates *candidates);

/* The domain's set, or NULL if any memory may match. */
const mp_seq_set *mp_candidates_in(const mp_candidates *candidates, int64_t domain_id);

void mp_candidates_free(mp_candidates *candidates);

#endif

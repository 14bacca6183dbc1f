/* Memories that a search reaches by association, and not by its words. */
#ifndef MP_OWN_RELATED_H
#define MP_OWN_RELATED_H

#include "backends/own/filtering/candidates.h"
#include "backends/own/rows/row.h"

/* `hits` are all of the search's matches. Appends to `related`, best first, a few other memories
 * that pass its filters, each with a `score` below theirs and the concept that led to it as `via`.
 */
bool mp_related_find(mp_txn *txn, const mp_candidates *candidates, const json_t *hits,
                     json_t *related);

#endif

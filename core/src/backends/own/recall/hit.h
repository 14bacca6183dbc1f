#ifndef MP_OWN_HIT_H
#define MP_OWN_HIT_H

#include "backends/own/rows/row.h"
#include "search/ranking/rank.h"

/* Gives a memory that a search has found its score and its passage, unless it has them. */
bool mp_hit_describe(mp_txn *txn, const mp_ranking *ranking, mp_hit hit, json_t *memory);

#endif

/* A ranking's hits, in the order that feedback gives them. Since feedback can move a score only so
 * far, it reads just far enough ahead to be sure of the next one. */
#ifndef MP_OWN_REORDER_H
#define MP_OWN_REORDER_H

#include "backends/own/transaction/transact.h"
#include "search/ranking/rank.h"

/* Among a great many near ties, a memory rises by at most this many places. */
enum { MP_REORDER_REACH = 256 };

/* Starts with the first three set, and the rest zero. */
typedef struct {
    mp_txn *txn;
    mp_ranking *ranking;
    bool is_rated; /* If not, hits pass straight through. */

    bool failed;
    double last_score; /* The lowest that the ranking has given. */
    double top_score;
    double ceiling;
    size_t count;
    mp_hit ahead[MP_REORDER_REACH];

    /* Taken from the ranking together, so that their ratings are asked for together. */
    size_t drawn_count;
    size_t drawn_used;
    mp_hit drawn[MP_MAX_STRIDE];
} mp_reorder;

/* As mp_ranking_next(). False also after a failure, which sets `failed`. */
bool mp_reorder_next(mp_reorder *order, mp_hit *hit);

#endif

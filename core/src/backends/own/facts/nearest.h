/* A memory's nearest neighbours, by the vectors that the store has. No model is asked. */
#ifndef MP_OWN_NEAREST_H
#define MP_OWN_NEAREST_H

#include "backends/own/rows/row.h"
#include "search/index/seq_set.h"

enum { MP_MOST_NEAREST = 8 };

/* Starts with the first three set, and the rest zero. */
typedef struct {
    int64_t after;           /* Only later seqs count, */
    const mp_seq_set *among; /* and only these, unless it is NULL. */
    float least;

    size_t count;
    int64_t seqs[MP_MOST_NEAREST]; /* The closest first. */
    float similarities[MP_MOST_NEAREST];
} mp_nearest;

/* Finds none if that memory has no vector. */
bool mp_nearest_find(mp_txn *txn, mp_row_key key, mp_nearest *nearest);

#endif

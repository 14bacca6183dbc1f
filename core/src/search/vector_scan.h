/* Compares a query with every vector of a space. */
#ifndef MP_VECTOR_SCAN_H
#define MP_VECTOR_SCAN_H

#include "search/vector_table.h"

typedef struct {
    int64_t seq;
    float similarity; /* The cosine, or 0 if that is negative. */
} mp_likeness;

void mp_space_expect_scan(mp_db *db, const mp_space *space);

/* Appends an mp_likeness for each vector, in order of seq. */
bool mp_space_scan(mp_db *db, const mp_space *space, const int8_t *query, mp_buf *likenesses,
                   mp_error *err);

#endif

/* Compares a query with every vector of a space. */
#ifndef MP_VECTOR_SCAN_H
#define MP_VECTOR_SCAN_H

#include "search/vectors/vector_table.h"

#define MP_NO_VECTOR (-1.0F)

/* For one block of memories: each one's cosine, or 0 if that is negative, or MP_NO_VECTOR. */
typedef struct {
    int64_t block;
    float similarity[MP_VECTORS_PER_BLOCK];
    uint32_t has_close_part; /* A bit for each, left for ranking. */
} mp_similarities;

void mp_space_expect_scan(mp_db *db, const mp_space *space);

/* Appends an mp_similarities for each block that has a vector, in order. */
bool mp_space_scan(mp_db *db, const mp_space *space, const int8_t *query, mp_buf *similarities,
                   mp_error *err);

#endif

/* A long memory has a vector for each passage, beside the one for its start. While some are
 * lacking, the row of the first of them is there with no data. One that the model has refused is
 * empty. */
#ifndef MP_PASSAGE_TABLE_H
#define MP_PASSAGE_TABLE_H

#include "search/vectors/vector_table.h"

typedef struct {
    int64_t seq;
    int64_t number;
} mp_passage_key;

/* Notes that this passage and those after it are to be embedded, unless it has a row. */
bool mp_passages_enqueue(mp_db *db, const mp_space *space, mp_passage_key from, mp_error *err);

/* Appends up to `most` of what is queued, from the memories `first` to `last`. */
bool mp_passages_find_lacking(mp_db *db, const mp_space *space, int64_t first, int64_t last,
                              size_t most, mp_buf *keys, mp_error *err);

/* `vector` is NULL if the model refuses it. */
bool mp_passages_put(mp_db *db, const mp_space *space, mp_passage_key key, const int8_t *vector,
                     mp_error *err);

typedef struct {
    mp_passage_key key;
    float similarity;
} mp_closest_passage;

/* Appends the closest passage of each long memory, in order of seq. */
bool mp_passages_scan(mp_db *db, const mp_space *space, const int8_t *query, mp_buf *closest,
                      mp_error *err);
void mp_passages_expect_scan(mp_db *db, const mp_space *space);

#endif

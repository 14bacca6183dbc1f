/* A fact that is said in passing is lost in the vector of a whole message. So with a local model,
 * where they cost no money, a short memory's sentences have vectors too, together in one row. */
#ifndef MP_SENTENCE_TABLE_H
#define MP_SENTENCE_TABLE_H

#include "search/vectors/vector_table.h"

bool mp_sentence_vectors_put(mp_db *db, const mp_space *space, int64_t seq, const int8_t *vectors,
                             size_t count, mp_error *err);

/* Raises `*similarity` to that of the memory's closest sentence. */
bool mp_sentence_vectors_compare(mp_db *db, const mp_space *space, int64_t seq, const int8_t *query,
                                 float *similarity, mp_error *err);
void mp_sentence_vectors_expect(mp_db *db, const mp_space *space, int64_t seq);

#endif

/* What feedback has taught. A row of `rating` is about one memory, when its `partner` is itself, or
 * about it and an earlier one that was rated in the same call. */
#ifndef MP_OWN_RATING_H
#define MP_OWN_RATING_H

#include "backends/own/learning/links.h"

typedef struct {
    int64_t count;   /* 0 if it was never rated. */
    int64_t valence; /* From -MP_UNIT to MP_UNIT. */
    mp_time rated_at;
} mp_rating;

/* From an entry of a memory's `feedback`. */
mp_rating mp_rating_of(const json_t *entry, mp_time if_undated);

void mp_rating_expect(mp_txn *txn, mp_row_key key, int64_t partner);
bool mp_rating_load(mp_txn *txn, mp_row_key key, int64_t partner, mp_rating *rating);

/* Gives `memory` its `valence`, if the task asks for that. */
bool mp_rating_describe(mp_txn *txn, mp_row_key key, json_t *memory);

/* Adds the valences of a domain's memories to `*sum`. */
bool mp_ratings_add_up(mp_txn *txn, int64_t domain_id, int64_t *sum);
void mp_ratings_expect_sum(mp_txn *txn, int64_t domain_id);

/* Also moves its shares in the edges, noting them in `touched` if that is given. */
bool mp_rating_save(mp_txn *txn, mp_row_key key, int64_t partner, mp_rating rating,
                    json_t *touched);

/* Deletes every rating that a memory has a part in, once its links are removed. */
bool mp_ratings_drop(mp_txn *txn, mp_row_key key);

/* Gives `memory` its `feedback`, if it has had any. */
bool mp_ratings_export(mp_txn *txn, mp_row_key key, json_t *memory);
void mp_ratings_expect_export(mp_txn *txn, mp_row_key key);

/* Restores the `feedback` of a record that was just stored in the domain called `name`. */
bool mp_ratings_import(mp_txn *txn, const char *name, mp_row_key key, const json_t *feedback);

#endif

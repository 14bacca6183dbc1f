/* From an id or a `ref` to a memory's row. */
#ifndef MP_OWN_FIND_H
#define MP_OWN_FIND_H

#include "backends/own/rows/row.h"

/* Looks in `domain`, or with NULL in the whole account. What lies outside is simply not found, nor
 * is what has expired. Fails if several domains have the id. */
bool mp_row_find(mp_txn *txn, const char *domain, mp_id id, mp_row_key *key);

/* The same, but also if it has expired. */
bool mp_row_find_any(mp_txn *txn, const char *domain, mp_id id, mp_row_key *key);

/* As mp_row_find(), in a domain that the task is known to be allowed to read. */
bool mp_row_find_in(mp_txn *txn, int64_t domain_id, mp_id id, mp_row_key *key);

/* In a room, a `ref` is its writer's own. The row may have expired. */
bool mp_row_find_ref(mp_txn *txn, const mp_domain *domain, const char *ref, mp_row_key *key);

/* Moves `*key` from a turn on to the assistant's live answer. Leaves `*answer` NULL if it has none.
 */
bool mp_row_find_answer(mp_txn *txn, mp_row_key *key, const json_t *turn, json_t **answer);

/* Loads the memory that the task's `id` or `ref` names. Fails if there is none. */
json_t *mp_row_require(mp_txn *txn, mp_row_key *key);

/* Turns an imported id into the one that it has in `domain`, or will have. It stays as it is unless
 * another of the account's domains has it, which a pinned import must not learn and so does not
 * ask. Its stand-in is derived, so a second import finds it. */
bool mp_row_translate_id(mp_txn *txn, const char *domain, mp_id *id);
mp_id mp_row_stand_in(mp_id id, const char *domain);
void mp_row_expect_translation(mp_txn *txn, const char *domain, int64_t domain_id, mp_id id);

#endif

/* The table `source`: the turns in which the user said a fact, each with their words.
 *
 * An extracted fact has a row in place 0, which is its `source`, and it goes with the last of its
 * turns. A fact that the application has written stands by itself, and has none in that place. */
#ifndef MP_OWN_SOURCE_H
#define MP_OWN_SOURCE_H

#include "backends/own/rows/row.h"

/* What stands in place of words that were forgotten. */
#define MP_GAP "…"

/* `set` is for a fact that has just been stored, and `add` for one that is said again. */
bool mp_source_set(mp_txn *txn, mp_row_key fact, mp_id turn, const char *quote);
bool mp_source_add(mp_txn *txn, mp_row_key fact, mp_id turn, const char *quote);

/* Makes an extracted fact independent of its turns, so that forgetting them leaves it. */
bool mp_source_release(mp_txn *txn, mp_row_key fact);

bool mp_sources_exist(mp_txn *txn, int64_t domain_id, bool *exist);

/* `{items: [{id, quote, place}]}`, and `{items: [{seq, place, quote}]}`. */
json_t *mp_sources_of_fact(mp_txn *txn, mp_row_key fact);
json_t *mp_sources_of_turn(mp_txn *txn, int64_t domain_id, mp_id turn);

bool mp_sources_drop(mp_txn *txn, mp_row_key fact);

/* For a turn that is forgotten. Adds the seq of each fact that rested on it alone, as int64_t. */
bool mp_sources_unlink(mp_txn *txn, int64_t domain_id, mp_id turn, mp_buf *orphans);

/* For a turn whose text has changed: erases the quotes that no longer stand in it. */
bool mp_sources_prune(mp_txn *txn, int64_t domain_id, mp_id turn, const char *content);

/* When a chat leaves a turn's branch, retracts the facts that rest on that turn alone. With
 * `is_live` the chat has returned to it, and they are revived. */
bool mp_sources_follow_branch(mp_txn *txn, int64_t domain_id, mp_id turn, bool is_live);

#endif

/* Superseding: a memory gives way to a successor, and stays as history. One that was retracted
 * has none, and names itself. */
#ifndef MP_OWN_HISTORY_H
#define MP_OWN_HISTORY_H

#include "backends/own/rows/find.h"

/* Makes `successor` replace each of `ids`, in the locked domain called `name`. Adds to `replaced`
 * those that now name it, each once. */
bool mp_history_supersede(mp_txn *txn, const mp_domain *domain, const char *name, mp_id successor,
                          const json_t *ids, json_t *replaced);

bool mp_history_mark(mp_txn *txn, mp_row_key key, mp_id successor);
bool mp_history_unmark(mp_txn *txn, mp_row_key key);

/* Unmarks it, unless its text is live in another row, which then becomes its successor. */
bool mp_history_revive(mp_txn *txn, mp_row_key key);

/* Moves `*key` and `*memory`, which it takes over, on to the live version. That is NULL if the
 * last was retracted or is gone. */
bool mp_history_follow(mp_txn *txn, mp_row_key *key, json_t **memory);

/* What `memory` replaced now names its successor, or is live again if it has none. */
bool mp_history_step_aside(mp_txn *txn, int64_t domain_id, const json_t *memory);

/* What `from` superseded now names `to`. With a `writer`, only what that account wrote. */
bool mp_history_redirect(mp_txn *txn, int64_t domain_id, const char *writer, mp_id from, mp_id to);

/* Adds an mp_row_key for each memory that `memory` replaced, and that the account may change. */
bool mp_history_list_replaced(mp_txn *txn, const mp_domain *domain, const json_t *memory,
                              mp_buf *keys);

/* Makes the successor a standing fact if it replaced one. */
bool mp_history_inherit_standing(mp_txn *txn, int64_t domain_id, mp_id successor);

#endif

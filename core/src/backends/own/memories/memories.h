/* What the operations on memories share. */
#ifndef MP_OWN_MEMORIES_H
#define MP_OWN_MEMORIES_H

#include "backends/own/rows/row.h"

/* What four of the steps do, apart from asking an embedder. */
mp_step mp_own_write(mp_task *task);
mp_step mp_own_update(mp_task *task);
mp_step mp_own_search(mp_task *task);
mp_step mp_own_check(mp_task *task);

/* Removes a memory's words and links, before its row is changed or deleted. */
bool mp_row_unindex(mp_txn *txn, mp_row_key key, const json_t *memory);

/* Whether a domain's index agrees with its memories. */
bool mp_own_audit_domain(mp_txn *txn, int64_t id, bool *agrees);

#endif

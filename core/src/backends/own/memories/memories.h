/* What the operations on memories share. */
#ifndef MP_OWN_MEMORIES_H
#define MP_OWN_MEMORIES_H

#include "backends/own/rows/row.h"

/* These steps without their requests to an embedder, which with_embedder.c adds. */
mp_step mp_own_put(mp_task *task);
mp_step mp_own_update(mp_task *task);
mp_step mp_own_search(mp_task *task);
mp_step mp_own_check(mp_task *task);

/* Goes on from a step that has stored memories, to give them their vectors. */
mp_step mp_own_embed_after(mp_task *task, mp_step step);

/* Gives the row in a locked domain, which holds `old`, the fields of `memory`. */
bool mp_own_rewrite(mp_txn *txn, mp_row_key key, const json_t *old, const json_t *memory);

/* The same for a `memory` with a `ref`, which may leave out its time to keep the old one. It
 * fails past `max_bytes`. */
bool mp_own_replace(mp_txn *txn, mp_domain *domain, mp_row_key key, const json_t *old,
                    const json_t *memory);

/* Whether a domain's index agrees with its memories. */
bool mp_own_audit_domain(mp_txn *txn, int64_t id, bool *agrees);

#endif

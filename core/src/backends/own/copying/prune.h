/* Bringing a source's erasures to the target of a copy, in three moves:
 *
 *   1. The target's `copy_out` with `ids_only` lists what it holds. A part of memories has their
 *      ids as its items, and the `first` and `last` of their seqs. The last part is "leftovers".
 *   2. The source's `copy_out` with `compare` counts what it lacks of one such part, and gives a
 *      part {kind: "erasure", of, account, domain?, items} if that is anything.
 *   3. The target's `copy_in` carries out the erasure.
 *
 * Accounts and rooms are never deleted, so one that the source does not know has come from
 * elsewhere, and is spared. */
#ifndef MP_OWN_COPY_PRUNE_H
#define MP_OWN_COPY_PRUNE_H

#include "backends/own/copying/copy.h"

/* Whether rows of that kind of part can be deleted, and so are listed. */
bool mp_prune_covers(const char *kind);

/* Move 2. */
mp_step mp_prune_compare(mp_task *task);

/* Move 3. The erasure's fields lie beside the task's arguments. */
mp_step mp_prune_remove(mp_task *task);

#endif

/* What other operations need of the keys for a server's callers. */
#ifndef MP_OWN_KEYS_H
#define MP_OWN_KEYS_H

#include "backends/own/transaction/transact.h"

/* For `erase`: the revoked keys to the task's domain still hold its name, and their labels. */
bool mp_own_drop_revoked_keys(mp_txn *txn);

#endif

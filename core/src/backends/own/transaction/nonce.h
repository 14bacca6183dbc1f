/* What may be used only once within a day: an approval, or a write's `idempotency_key`. The store
 * keeps a hash of it that outlasts `forget` and `erase`, with the outcome of its first use. */
#ifndef MP_OWN_NONCE_H
#define MP_OWN_NONCE_H

#include "backends/own/transaction/transact.h"
#include "base/id.h"

/* What the store knows `token` by, within the task's account and `domain`. */
mp_id mp_nonce_hash(const mp_task *task, const char *domain, const char *token);

/* Sets `*outcome` to a new reference, or to NULL if the nonce is unused. */
bool mp_nonce_find(mp_txn *txn, mp_id hash, json_t **outcome);
void mp_nonce_expect(mp_txn *txn, mp_id hash);

bool mp_nonce_save(mp_txn *txn, mp_id hash, const json_t *outcome);

#endif

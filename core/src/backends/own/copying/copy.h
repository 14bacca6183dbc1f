/* An own store's two ends of a copy. What travels between them is a part:
 *
 *   {kind, account, items}                     rows of one table, each a list of its columns
 *   {kind: "memories", account, domain, items: [{memory, seq?, vectors?}], spaces?, total?,
 *    is_open?}
 *
 * `account` is the source's, or for memories their domain's owner. `spaces` names the models behind
 * each item's `vectors`. A domain's last part has its `total`. Without `is_open` the target's
 * domain is private. The index and the edges do not travel, since the target derives them. */
#ifndef MP_OWN_COPY_H
#define MP_OWN_COPY_H

#include "backends/own/transaction/transact.h"

/* Whether the source's `account` is one that the task covers. It takes $1 and $2. */
#define MP_COVERS(account) "($1 = 1 OR " account " = $2)"
#define MP_COVERAGE(task)                                                                          \
    mp_int(mp_json_flag((task)->args, "all_accounts")), mp_text((task)->target->account)

/* The tables of keys, rooms and the vault, in an order in which they can be stored. */
size_t mp_copy_table_count(void);
const char *mp_copy_table_kind(size_t table);

/* The part that follows the row `after`, which is NULL at first. It has no items at the end. */
json_t *mp_copy_read_table(mp_txn *txn, size_t table, const json_t *after);

/* What `after` needs of the last row of `part`. */
json_t *mp_copy_table_place(const json_t *part);

/* These two store the part that is the task's arguments, unless it is a dry run. */
bool mp_copy_store_table(mp_txn *txn, json_t *tally);
bool mp_copy_store_memories(mp_txn *txn, json_t *tally);

/* Gives a part of memories its `spaces`. */
bool mp_copy_list_spaces(mp_txn *txn, int64_t domain_id, json_t *part);

/* Gives each of its items the `vectors` that go with them. */
bool mp_copy_read_vectors(mp_txn *txn, int64_t domain_id, json_t *part);

/* Stores those of one item, which has just become the row `seq`. */
bool mp_copy_store_vectors(mp_txn *txn, int64_t domain_id, int64_t seq, const json_t *item);

/* A transaction that reads, and fails with MP_NOT_FOUND rather than create the store. */
mp_step mp_copy_read(mp_task *task, mp_body *body);

/* The name that one of the source's accounts has in the target. */
const char *mp_copy_account(const mp_task *task, const char *name);

/* Bytes travel as hex. Decoding appends to `bytes`. */
json_t *mp_copy_encode(const void *bytes, size_t size);
bool mp_copy_decode(const json_t *hex, mp_buf *bytes, mp_error *err);

/* backup.c. The steps that only a store in a file has. */
mp_step mp_own_backup(mp_task *task);
mp_step mp_own_recover(mp_task *task);

#endif

/* Where an engine has many writers, these make each one the only writer of what it may touch, from
 * before its first read. So the operations are written as if there were one. */
#ifndef MP_OWN_LOCKS_H
#define MP_OWN_LOCKS_H

#include "backends/own/transaction/transact.h"

/* Locks the domains and rooms that the task names, or else those that hold its ids. */
bool mp_lock_for_task(mp_txn *txn);

/* For the domain in which an id has been found. An import may have brought the id there since the
 * locks were chosen, and then this fails so that the transaction runs again. */
bool mp_lock_confirm(mp_txn *txn, int64_t domain_id);

/* For work that goes through domains by their ids, before it reads them. Those of one call are
 * rooms, or of one account. */
bool mp_lock_for_upkeep(mp_txn *txn, const int64_t *domain_ids, size_t count);

/* For a room that is learnt of only inside the transaction. */
void mp_lock_room(mp_txn *txn, const char *room_id);

#endif

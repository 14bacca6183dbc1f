/* Where an engine has many writers, these make each one the only writer of what it may touch, from
 * before its first read. So the operations are written as if there were one. */
#ifndef MP_OWN_LOCKS_H
#define MP_OWN_LOCKS_H

#include "backends/own/transaction/transact.h"

/* Locks the domains and rooms that the task names, or its whole account if it names none. */
bool mp_lock_for_task(mp_txn *txn);

/* For a room that is learnt of only inside the transaction. */
void mp_lock_room(mp_txn *txn, const char *room_id);

#endif

/* Who may do what in a room. Every way into one, by its id or by its address, asks here. */
#ifndef MP_OWN_MEMBER_H
#define MP_OWN_MEMBER_H

#include "backends/own/transaction/transact.h"

typedef enum {
    MP_TO_READ,
    MP_TO_WRITE,
    MP_TO_MANAGE, /* The owner alone. */
    MP_TO_CLOSE,  /* The owner alone, and also once the room is archived. */
    MP_TO_LEAVE,  /* Any member, and also once the room is archived. */
} mp_purpose;

/* Fails unless the task's account may use the room so. `is_owner` may be NULL. */
bool mp_member_check(mp_txn *txn, const char *room_id, mp_purpose purpose, bool *is_owner);

/* Unless it is there already. */
bool mp_account_add(mp_txn *txn, const char *name);

/* The id of the task's account, which is created if it is new. */
bool mp_account_ensure(mp_txn *txn, int64_t *id);

/* A member's or an invitation's `scope`, in C and as a SQL column. */
const char *mp_member_scope(bool can_write);
#define MP_MEMBER_SCOPE(can_write) "CASE " can_write " WHEN 1 THEN 'read_write' ELSE 'read' END"

#endif

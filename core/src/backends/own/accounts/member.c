#include "backends/own/accounts/member.h"

typedef struct {
    bool exists;
    bool is_archived;
    bool is_member;
    bool can_write;
    bool is_owner;
} membership;

static bool read_membership(mp_txn *txn, const char *room_id, membership *found)
{
    static const char sql[] =
        "SELECT r.archived, m.can_write, r.owner_id - m.account_id FROM room r"
        " LEFT JOIN member m ON m.room_id = r.id AND m.is_active = 1"
        "  AND m.account_id = (SELECT id FROM account WHERE name = $2)"
        " WHERE r.id = $1";
    mp_sql query = MP_SQL(sql, mp_text(room_id), mp_text(txn->task->target->account));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    if (mp_rows_next(&rows)) {
        bool is_member = rows.column[1].type != MP_NULL;
        *found = (membership){true, rows.column[0].number, is_member, rows.column[1].number,
                              is_member && rows.column[2].number == 0};
    }
    return mp_rows_end(&rows);
}

bool mp_member_check(mp_txn *txn, const char *room_id, mp_purpose purpose, bool *is_owner)
{
    membership found = {0};
    if (!read_membership(txn, room_id, &found))
        return false;
    if (is_owner)
        *is_owner = found.is_owner;
    if (!found.exists)
        return mp_fail(txn->err, MP_NOT_FOUND, "there is no such room; check its id or address");
    if ((purpose == MP_TO_MANAGE || purpose == MP_TO_CLOSE) && !found.is_owner)
        return mp_fail(txn->err, MP_FORBIDDEN,
                       "this account does not own this room; ask its owner to do that");
    if (!found.is_member)
        return mp_fail(txn->err, MP_FORBIDDEN,
                       "this account is not an active member of the room; ask for an invitation");
    /* An owner's archived room moves with the rest of the account. */
    bool is_moving = found.is_owner && txn->task->op == MP_OP_COPY_IN &&
                     mp_json_flag(txn->task->args, "brings_rooms");
    if (found.is_archived && !is_moving && purpose != MP_TO_CLOSE && purpose != MP_TO_LEAVE)
        return mp_fail(txn->err, MP_FORBIDDEN, "the room is archived, and can no longer be used");
    if (purpose == MP_TO_WRITE && !found.can_write)
        return mp_fail(txn->err, MP_FORBIDDEN,
                       "this account's membership is read-only; ask the room's owner for more");
    return true;
}

bool mp_account_add(mp_txn *txn, const char *name)
{
    static const char sql[] =
        "INSERT INTO account (name) VALUES ($1) ON CONFLICT (name) DO NOTHING";
    return mp_db_run(txn->db, MP_SQL(sql, mp_text(name)), txn->err);
}

bool mp_account_ensure(mp_txn *txn, int64_t *id)
{
    static const char find[] = "SELECT id FROM account WHERE name = $1";
    mp_value name = mp_text(txn->task->target->account);
    return mp_account_add(txn, name.data) && mp_db_int(txn->db, MP_SQL(find, name), id, txn->err);
}

const char *mp_member_scope(bool can_write)
{
    return can_write ? "read_write" : "read";
}

/* Invitations. A code is shown once, and only its hash is kept. */
#include "backends/own/accounts/credential.h"
#include "backends/own/accounts/member.h"
#include "backends/own/transaction/locks.h"
#include "backends/own/transaction/table.h"

#define SCOPE MP_MEMBER_SCOPE("can_write")

enum { DEFAULT_DAYS = 7 };

static int64_t number_or(const json_t *args, const char *key, int64_t fallback)
{
    return json_object_get(args, key) ? mp_json_int(args, key) : fallback;
}

static json_t *invite(mp_txn *txn)
{
    static const char sql[] =
        "INSERT INTO invite (id, room_id, number, code_hash, can_write, expires_at, max_uses)"
        " SELECT $1, $2, coalesce(max(number), 0) + 1, $3, $4, $5, $6"
        " FROM invite WHERE room_id = $2";
    const json_t *args = txn->task->args;
    const char *room = mp_json_text(args, "room_id");
    bool can_write = !mp_json_is(json_object_get(args, "scope"), "read");
    mp_time expiry = txn->task->now + number_or(args, "expires_in_days", DEFAULT_DAYS) * MP_DAY;
    mp_public_id id = mp_public_id_new("inv_");
    mp_credential code = mp_credential_new("mnvr_", MP_CODE_BYTES);
    mp_stored_hash hash = mp_stored_hash_of(code.text, strlen(code.text));
    if (!mp_member_check(txn, room, MP_TO_MANAGE, NULL) ||
        !mp_db_run(txn->db,
                   MP_SQL(sql, mp_text(id.text), mp_text(room), mp_blob(&hash, sizeof hash),
                          mp_int(can_write), mp_int(expiry),
                          mp_int(number_or(args, "max_uses", 1))),
                   txn->err))
        return NULL;
    mp_time_text until = mp_time_format(expiry);
    json_t *message =
        json_sprintf("You are invited to %s a shared memory. Before %.10s, join with the code %s",
                     can_write ? "read and write" : "read", until.text, code.text);
    return mp_own_made(txn, json_pack("{s:s,s:s,s:s+,s:s,s:s,s:o}", "invite_id", id.text, "code",
                                      code.text, "room_address", MP_ROOM_PREFIX, room, "scope",
                                      mp_member_scope(can_write), "expires_at", until.text,
                                      "share_message", message));
}

mp_step mp_own_invite_to_room(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, invite);
}

static json_t *find_invite(mp_txn *txn, int64_t account)
{
    static const char sql[] =
        "SELECT i.id, r.id, r.name, r.archived, i.can_write, m.is_active, m.can_write,"
        " m.barred_through FROM invite i JOIN room r ON r.id = i.room_id"
        " LEFT JOIN member m ON m.room_id = r.id AND m.account_id = $2 WHERE i.code_hash = $1";
    static const mp_column columns[] = {
        {.key = "id"},
        {.key = "room_id"},
        {.key = "name"},
        {"archived", .form = MP_AS_FLAG},
        {"can_write", .form = MP_AS_FLAG},
        {"is_member", MP_AS_FLAG, true},
        {"member_can_write", MP_AS_FLAG, true},
        {"barred_through", MP_AS_INTEGER, true},
        {0},
    };
    const char *code = mp_json_text(txn->task->args, "code");
    mp_stored_hash hash = mp_stored_hash_of(code, strlen(code));
    mp_sql query = MP_SQL(sql, mp_blob(&hash, sizeof hash), mp_int(account));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    json_t *found = NULL;
    if (mp_rows_next(&rows))
        found = mp_table_row(&rows, columns);
    else if (!rows.failed)
        mp_error_set(txn->err, MP_NOT_FOUND, "no invitation has that `code`; copy it again, whole");
    mp_rows_end(&rows);
    return found;
}

/* Testing and spending a use are one statement, so two who race for the last cannot both win. */
static bool admit(mp_txn *txn, const json_t *found, int64_t account)
{
    static const char spend[] =
        "UPDATE invite SET uses = uses + 1 WHERE id = $1 AND uses < max_uses AND revoked = 0"
        " AND expires_at > $2 AND number > $3 RETURNING 1";
    static const char add[] =
        "INSERT INTO member (room_id, account_id, can_write, joined_at) VALUES ($1, $2, $3, $4)"
        " ON CONFLICT (room_id, account_id)"
        " DO UPDATE SET is_active = 1, can_write = $3, joined_at = $4";
    mp_value now = mp_int(txn->task->now);
    int64_t spent = 0;
    if (!mp_db_int(txn->db,
                   MP_SQL(spend, mp_text(mp_json_text(found, "id")), now,
                          mp_int(mp_json_int(found, "barred_through"))),
                   &spent, txn->err))
        return false;
    if (!spent)
        return mp_fail(txn->err, MP_CONFLICT,
                       "this invitation is used up, expired or revoked; ask for a new one");
    return mp_db_run(txn->db,
                     MP_SQL(add, mp_text(mp_json_text(found, "room_id")), mp_int(account),
                            mp_int(mp_json_flag(found, "can_write")), now),
                     txn->err);
}

/* Read again under the room's lock, since its owner may be removing this very account. */
static json_t *find_and_lock(mp_txn *txn, int64_t account)
{
    json_t *found = find_invite(txn, account);
    if (!found)
        return NULL;
    mp_lock_room(txn, mp_json_text(found, "room_id"));
    json_decref(found);
    return find_invite(txn, account);
}

static json_t *join(mp_txn *txn)
{
    int64_t account = 0;
    json_t *found = mp_account_ensure(txn, &account) ? find_and_lock(txn, account) : NULL;
    const char *room = mp_json_text(found, "room_id");
    bool is_member = mp_json_flag(found, "is_member");
    bool can_write = mp_json_flag(found, is_member ? "member_can_write" : "can_write");
    json_t *result = NULL;
    if (mp_json_flag(found, "archived"))
        mp_error_set(txn->err, MP_FORBIDDEN, "the room is archived, and can no longer be joined");
    else if (found && (is_member || admit(txn, found, account)))
        result = mp_own_made(
            txn, json_pack("{s:s,s:s+,s:O,s:s,s:b}", "room_id", room, "address", MP_ROOM_PREFIX,
                           room, "name", json_object_get(found, "name"), "scope",
                           mp_member_scope(can_write), "already_member", is_member));
    json_decref(found);
    return result;
}

mp_step mp_own_join_room(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, join);
}

static json_t *list_invites(mp_txn *txn)
{
    static const char sql[] = "SELECT id, " SCOPE ", max_uses, uses, expires_at, revoked"
                              " FROM invite WHERE room_id = $1 ORDER BY number";
    static const mp_column columns[] = {
        {.key = "invite_id"},
        {.key = "scope"},
        {"max_uses", .form = MP_AS_INTEGER},
        {"uses", .form = MP_AS_INTEGER},
        {"expires_at", .form = MP_AS_TIME},
        {"revoked", .form = MP_AS_FLAG},
        {0},
    };
    const char *room = mp_json_text(txn->task->args, "room_id");
    if (!mp_member_check(txn, room, MP_TO_CLOSE, NULL))
        return NULL;
    return mp_table_list(txn, "invites", MP_SQL(sql, mp_text(room)), columns);
}

mp_step mp_own_list_invites(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list_invites);
}

static json_t *revoke_invite(mp_txn *txn)
{
    static const char sql[] = "UPDATE invite SET revoked = 1 WHERE id = $1 AND room_id IN"
                              " (SELECT r.id FROM room r JOIN account a ON a.id = r.owner_id"
                              " WHERE a.name = $2) RETURNING 1";
    mp_sql update = MP_SQL(sql, mp_text(mp_json_text(txn->task->args, "invite_id")),
                           mp_text(txn->task->target->account));
    int64_t found = 0;
    if (!mp_db_int(txn->db, update, &found, txn->err))
        return NULL;
    if (found)
        return mp_own_made(txn, json_object());
    mp_error_set(txn->err, MP_NOT_FOUND, "none of this account's rooms has that `invite_id`");
    return NULL;
}

mp_step mp_own_revoke_invite(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, revoke_invite);
}

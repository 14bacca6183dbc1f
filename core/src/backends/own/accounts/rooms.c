/* Rooms and their members. */
#include "backends/own/accounts/credential.h"
#include "backends/own/accounts/member.h"
#include "backends/own/transaction/table.h"

#define SCOPE MP_MEMBER_SCOPE("m.can_write")
#define ROLE "CASE m.account_id WHEN r.owner_id THEN 'owner' ELSE 'member' END"

static const char *room_of(const mp_txn *txn)
{
    return mp_json_text(txn->task->args, "room_id");
}

static json_t *create(mp_txn *txn)
{
    static const char add_room[] =
        "INSERT INTO room (id, owner_id, name, description, created_at) VALUES ($1, $2, $3, $4, $5)"
        " ON CONFLICT (owner_id, name) DO NOTHING RETURNING 1";
    static const char add_owner[] =
        "INSERT INTO member (room_id, account_id, can_write, joined_at) VALUES ($1, $2, 1, $3)";
    const mp_task *task = txn->task;
    const char *name = mp_json_text(task->args, "name");
    mp_public_id id = mp_public_id_new("room_");
    int64_t owner = 0;
    int64_t is_new = 0;
    if (!mp_account_ensure(txn, &owner) ||
        !mp_db_int(txn->db,
                   MP_SQL(add_room, mp_text(id.text), mp_int(owner), mp_text(name),
                          mp_text(mp_json_text(task->args, "description")), mp_int(task->now)),
                   &is_new, txn->err))
        return NULL;
    if (!is_new) {
        mp_error_set(txn->err, MP_CONFLICT,
                     "this account has a room of that `name`; choose another");
        return NULL;
    }
    if (!mp_db_run(txn->db, MP_SQL(add_owner, mp_text(id.text), mp_int(owner), mp_int(task->now)),
                   txn->err))
        return NULL;
    return mp_own_made(txn, json_pack("{s:s,s:s+,s:s}", "room_id", id.text, "address",
                                      MP_ROOM_PREFIX, id.text, "name", name));
}

mp_step mp_own_create_room(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, create);
}

/* An archived room stays in its owner's list, since the owner may still have to erase it. */
static json_t *list_rooms(mp_txn *txn)
{
    static const char sql[] =
        "SELECT r.id, r.name, '" MP_ROOM_PREFIX "' || r.id, " ROLE ", " SCOPE ", r.archived,"
        " r.description FROM account a JOIN member m ON m.account_id = a.id AND m.is_active = 1"
        " JOIN room r ON r.id = m.room_id"
        " WHERE a.name = $1 AND (r.archived = 0 OR r.owner_id = a.id)"
        " ORDER BY r.owner_id <> a.id, m.joined_at, r.name, r.id";
    static const mp_column columns[] = {
        {.key = "room_id"},
        {.key = "name"},
        {.key = "address"},
        {.key = "role"},
        {.key = "scope"},
        {"archived", .form = MP_AS_FLAG},
        {"description", .is_optional = true},
        {0},
    };
    return mp_table_list(txn, "rooms", MP_SQL(sql, mp_text(txn->task->target->account)), columns);
}

mp_step mp_own_list_rooms(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list_rooms);
}

static json_t *list_members(mp_txn *txn)
{
    static const char sql[] = "SELECT a.name, " ROLE ", " SCOPE ", m.joined_at FROM room r"
                              " JOIN member m ON m.room_id = r.id AND m.is_active = 1"
                              " JOIN account a ON a.id = m.account_id"
                              " WHERE r.id = $1 ORDER BY a.id <> r.owner_id, m.joined_at, a.name";
    static const mp_column columns[] = {
        {.key = "account"},
        {.key = "role"},
        {.key = "scope"},
        {"joined_at", .form = MP_AS_TIME},
        {0},
    };
    if (!mp_member_check(txn, room_of(txn), MP_TO_CLOSE, NULL))
        return NULL;
    return mp_table_list(txn, "members", MP_SQL(sql, mp_text(room_of(txn))), columns);
}

mp_step mp_own_list_members(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list_members);
}

static json_t *refuse_owner(mp_txn *txn)
{
    mp_error_set(txn->err, MP_FORBIDDEN,
                 "a room's owner cannot leave it; archive the room instead");
    return NULL;
}

static json_t *leave(mp_txn *txn)
{
    static const char sql[] = "UPDATE member SET is_active = 0 WHERE room_id = $1"
                              " AND account_id = (SELECT id FROM account WHERE name = $2)";
    bool is_owner = false;
    if (!mp_member_check(txn, room_of(txn), MP_TO_LEAVE, &is_owner))
        return NULL;
    if (is_owner)
        return refuse_owner(txn);
    mp_sql update = MP_SQL(sql, mp_text(room_of(txn)), mp_text(txn->task->target->account));
    return mp_db_run(txn->db, update, txn->err) ? mp_own_made(txn, json_object()) : NULL;
}

mp_step mp_own_leave_room(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, leave);
}

/* Whoever is removed may still hold a code with uses left, so no invitation made so far admits
 * them again. That goes for one who has just left, too. */
static json_t *remove_member(mp_txn *txn)
{
    static const char sql[] =
        "UPDATE member SET is_active = 0,"
        " barred_through = (SELECT coalesce(max(number), 0) FROM invite WHERE room_id = $1)"
        " WHERE room_id = $1 AND account_id = (SELECT id FROM account WHERE name = $2) RETURNING 1";
    const char *account = mp_json_text(txn->task->args, "account");
    int64_t found = 0;
    if (!mp_member_check(txn, room_of(txn), MP_TO_CLOSE, NULL))
        return NULL;
    if (strcmp(account, txn->task->target->account) == 0)
        return refuse_owner(txn);
    if (!mp_db_int(txn->db, MP_SQL(sql, mp_text(room_of(txn)), mp_text(account)), &found, txn->err))
        return NULL;
    if (found)
        return mp_own_made(txn, json_object());
    mp_error_set(txn->err, MP_NOT_FOUND, "that `account` has never joined this room");
    return NULL;
}

mp_step mp_own_remove_member(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, remove_member);
}

static json_t *archive(mp_txn *txn)
{
    static const char sql[] = "UPDATE room SET archived = 1 WHERE id = $1";
    bool ok = mp_member_check(txn, room_of(txn), MP_TO_CLOSE, NULL) &&
              mp_db_run(txn->db, MP_SQL(sql, mp_text(room_of(txn))), txn->err);
    return ok ? mp_own_made(txn, json_object()) : NULL;
}

mp_step mp_own_archive_room(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, archive);
}

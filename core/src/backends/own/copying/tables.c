/* Copying keys, rooms and the vault, row by row. A row that the target has can only move on, as a
 * key does from working to revoked, so copying again never undoes what the target has revoked. */
#include <stdlib.h>

#include "backends/own/accounts/member.h"
#include "backends/own/copying/copy.h"
#include "backends/own/transaction/table.h"
#include "base/tally.h"
#include "base/text.h"

enum { MAX_COLUMNS = 9, PART_SIZE = 2 << 20 };
enum { TO_STORE, STORED, CLASHES };

typedef struct {
    const char *kind;
    const char *noun;
    /* A letter for each column: account, blob, integer or text, and a capital if it may be NULL.
     * The first two columns order the rows, and those that may be NULL come last. */
    const char *types;
    const char *select;
    const char *find; /* Gives TO_STORE, STORED or CLASHES. It and `put` take a row's columns. */
    const char *put;
    const char *clash;
} table;

#define AFTER(first, second)                                                                       \
    " AND (" first ", " second ") > ($3, $4) ORDER BY " first ", " second " LIMIT $5"
#define ID_OF(name) "(SELECT id FROM account WHERE name = " name ")"
#define MEMBER_IS_BEHIND                                                                           \
    "member.joined_at < $3 OR (member.joined_at = $3"                                              \
    " AND (member.is_active > $4 OR member.barred_through < $5))"

/* clang-format off */
static const table tables[] = {
    {"keys", "key", "tabiiTTII",
     "SELECT k.id, a.name, k.hash, k.revoked, k.created_at, k.domain, k.label, k.max_memories,"
     " k.max_bytes FROM access_key k JOIN account a ON a.id = k.account_id"
     " WHERE " MP_COVERS("a.name") AFTER("k.id", "a.name"),
     "SELECT max(CASE WHEN k.id <> $1 OR a.name <> $2 OR k.hash <> $3 THEN 2"
     " WHEN k.revoked >= $4 THEN 1 ELSE 0 END)"
     " FROM access_key k JOIN account a ON a.id = k.account_id"
     " WHERE k.id IN ($1, (SELECT id FROM access_key WHERE hash = $3))",
     "INSERT INTO access_key (id, account_id, hash, revoked, created_at, domain, label,"
     " max_memories, max_bytes) VALUES ($1, " ID_OF("$2") ", $3, $4, $5, $6, $7, $8, $9)"
     " ON CONFLICT (id) DO UPDATE SET revoked = $4 WHERE access_key.revoked < $4",
     "in the target it is another account's"},

    /* The first to claim a domain keeps it, as when a key is made. */
    {"claims", "claim", "ba",
     "SELECT c.domain_hash, a.name FROM claim c JOIN account a ON a.id = c.account_id"
     " WHERE " MP_COVERS("a.name") AFTER("c.domain_hash", "a.name"),
     "SELECT 1 FROM claim WHERE domain_hash = $1",
     "INSERT INTO claim (domain_hash, account_id) VALUES ($1, " ID_OF("$2") ")"
     " ON CONFLICT (domain_hash) DO NOTHING",
     NULL},

    {"rooms", "room", "tatiiT",
     "SELECT r.id, a.name, r.name, r.archived, r.created_at, r.description"
     " FROM room r JOIN account a ON a.id = r.owner_id"
     " WHERE " MP_COVERS("a.name") AFTER("r.id", "a.name"),
     "SELECT max(CASE WHEN r.id <> $1 OR a.name <> $2 THEN 2 WHEN r.archived >= $4 THEN 1 ELSE 0 END)"
     " FROM room r JOIN account a ON a.id = r.owner_id WHERE r.id IN"
     " ($1, (SELECT id FROM room WHERE owner_id = " ID_OF("$2") " AND name = $3))",
     "INSERT INTO room (id, owner_id, name, archived, created_at, description)"
     " VALUES ($1, " ID_OF("$2") ", $3, $4, $5, $6)"
     " ON CONFLICT (id) DO UPDATE SET archived = $4 WHERE room.archived < $4",
     "the target has it under another owner, or its owner has another room of that name there"},

    /* A membership of another account's room does nothing until that room is copied too. */
    {"members", "member of", "taiiii",
     "SELECT m.room_id, a.name, m.joined_at, m.is_active, m.barred_through, m.can_write"
     " FROM member m JOIN account a ON a.id = m.account_id WHERE (" MP_COVERS("a.name")
     " OR m.room_id IN (SELECT id FROM room WHERE owner_id = " ID_OF("$2") "))"
     AFTER("m.room_id", "a.name"),
     "SELECT CASE WHEN " MEMBER_IS_BEHIND " THEN 0 ELSE 1 END FROM member"
     " WHERE room_id = $1 AND account_id = " ID_OF("$2"),
     "INSERT INTO member (room_id, account_id, joined_at, is_active, barred_through, can_write)"
     " VALUES ($1, " ID_OF("$2") ", $3, $4, $5, $6) ON CONFLICT (room_id, account_id) DO UPDATE"
     " SET joined_at = $3, is_active = $4, barred_through = $5, can_write = $6"
     " WHERE " MEMBER_IS_BEHIND,
     NULL},

    {"invites", "invitation", "ttibiiiii",
     "SELECT i.id, i.room_id, i.number, i.code_hash, i.uses, i.revoked, i.can_write, i.expires_at,"
     " i.max_uses FROM invite i JOIN room r ON r.id = i.room_id JOIN account a ON a.id = r.owner_id"
     " WHERE " MP_COVERS("a.name") AFTER("i.id", "i.room_id"),
     "SELECT max(CASE WHEN id <> $1 OR room_id <> $2 OR number <> $3 THEN 2"
     " WHEN uses >= $5 AND revoked >= $6 THEN 1 ELSE 0 END) FROM invite WHERE id IN"
     " ($1, (SELECT id FROM invite WHERE room_id = $2 AND number = $3),"
     " (SELECT id FROM invite WHERE code_hash = $4))",
     "INSERT INTO invite (id, room_id, number, code_hash, uses, revoked, can_write, expires_at,"
     " max_uses) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (id) DO UPDATE"
     " SET uses = CASE WHEN invite.uses > $5 THEN invite.uses ELSE $5 END,"
     " revoked = CASE WHEN invite.revoked > $6 THEN invite.revoked ELSE $6 END",
     "the room has had other invitations in the target meanwhile"},

    {"secrets", "secret", "tabitt",
     "SELECT s.alias, a.name, s.sealed, s.created_at, s.concepts, s.context"
     " FROM secret s JOIN account a ON a.id = s.account_id"
     " WHERE " MP_COVERS("a.name") AFTER("s.alias", "a.name"),
     "SELECT CASE WHEN sealed = $3 THEN 1 ELSE 2 END FROM secret"
     " WHERE alias = $1 AND account_id = " ID_OF("$2"),
     "INSERT INTO secret (alias, account_id, sealed, created_at, concepts, context)"
     " VALUES ($1, " ID_OF("$2") ", $3, $4, $5, $6) ON CONFLICT (account_id, alias) DO NOTHING",
     "the target has another under that alias; delete it there to copy this one"},
};
/* clang-format on */

size_t mp_copy_table_count(void)
{
    return MP_COUNT(tables);
}

const char *mp_copy_table_kind(size_t table_index)
{
    return tables[table_index].kind;
}

typedef struct {
    mp_value values[MAX_COLUMNS];
    mp_buf blob; /* No table has two. */
} row;

static bool decode_value(const json_t *given, char type, row *out, size_t at, mp_error *err)
{
    const char *text = json_string_value(given);
    mp_value *value = &out->values[at];
    *value = mp_text(NULL);
    if (json_is_null(given) && (type == 'T' || type == 'I'))
        return true;
    if (type == 'b') {
        bool ok = mp_copy_decode(given, &out->blob, err);
        *value = mp_blob(out->blob.data, out->blob.size);
        return ok;
    }
    if (type == 'i' || type == 'I') {
        *value = mp_int(json_integer_value(given));
        return json_is_integer(given) || mp_fail_as_altered_part(err);
    }
    *value = mp_text(text);
    return (text && value->size == json_string_length(given)) || mp_fail_as_altered_part(err);
}

/* The caller frees `out->blob`, even after a failure. */
static bool decode_row(const json_t *given, const char *types, size_t count, row *out,
                       mp_error *err)
{
    bool ok = json_array_size(given) == count || mp_fail_as_altered_part(err);
    for (size_t i = 0; ok && i < count; i++)
        ok = decode_value(json_array_get(given, i), types[i], out, i, err);
    return ok;
}

static bool add_row(const mp_rows *rows, const char *types, json_t *items, size_t *size)
{
    json_t *item = json_array();
    bool ok = mp_json_push(items, item);
    for (const mp_value *column = rows->column; ok && *types; column++, types++) {
        if (column->type == MP_TEXT && !mp_text_is_valid(column->data, column->size))
            return mp_fail_as_damage(rows->err);
        *size += column->size;
        if (column->type == MP_BLOB)
            ok = mp_json_push(item, mp_copy_encode(column->data, column->size));
        else if (column->type == MP_INT)
            ok = mp_json_push(item, json_integer(column->number));
        else
            ok = mp_json_push(item, mp_json_text_or_null(column->data));
    }
    return ok || mp_no_memory(rows->err);
}

static bool read_rows(mp_txn *txn, const table *from, const row *after, json_t *items)
{
    mp_sql query = MP_SQL(from->select, MP_COVERAGE(txn->task), after->values[0], after->values[1],
                          mp_int(mp_json_int(txn->task->args, "limit")));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    size_t size = 0;
    bool ok = true;
    while (ok && size < PART_SIZE && mp_rows_next(&rows))
        ok = add_row(&rows, from->types, items, &size);
    return mp_rows_end(&rows) && ok;
}

json_t *mp_copy_read_table(mp_txn *txn, size_t table_index, const json_t *after)
{
    const table *from = &tables[table_index];
    row last = {.values = {from->types[0] == 'b' ? mp_blob("", 0) : mp_text(""), mp_text("")}};
    json_t *part = mp_own_made(txn, json_pack("{s:s,s:s,s:[]}", "kind", from->kind, "account",
                                              txn->task->target->account, "items"));
    bool ok = part && (!after || decode_row(after, from->types, 2, &last, txn->err)) &&
              read_rows(txn, from, &last, json_object_get(part, "items"));
    mp_buf_free(&last.blob);
    return mp_json_keep_if(ok, part);
}

json_t *mp_copy_table_place(const json_t *part)
{
    const json_t *items = json_object_get(part, "items");
    const json_t *last = mp_json_last(items);
    return json_pack("[O,O]", json_array_get(last, 0), json_array_get(last, 1));
}

/* With as many of the columns as it names, since neither engine takes more. */
static mp_sql over_row(const char *text, const row *columns)
{
    size_t count = 0;
    for (const char *at = strchr(text, '$'); at; at = strchr(at + 1, '$')) {
        size_t number = strtoul(at + 1, NULL, 10);
        count = number > count ? number : count;
    }
    return (mp_sql){text, columns->values, count};
}

static bool refuse(mp_txn *txn, const table *into, const row *columns, json_t *tally)
{
    const char *name = columns->values[0].data;
    /* Its members and its memories would land in a room that is not theirs. */
    if (strcmp(into->kind, "rooms") == 0)
        return mp_fail(txn->err, MP_CONFLICT, "room %.100s: %s; copy to another account or store",
                       name, into->clash);
    return mp_tally_refuse(tally, into->noun, name, into->clash, txn->err);
}

static bool store_row(mp_txn *txn, const table *into, row *columns, json_t *tally)
{
    mp_value *account = into->types[1] == 'a' ? &columns->values[1] : NULL;
    int64_t state = TO_STORE;
    if (account)
        *account = mp_text(mp_copy_account(txn->task, account->data));
    if (!mp_db_int(txn->db, over_row(into->find, columns), &state, txn->err))
        return false;
    if (state == CLASHES)
        return refuse(txn, into, columns, tally);
    mp_tally_add(tally, state == STORED ? MP_DUPLICATE : MP_COPIED, 1);
    return state == STORED || txn->task->is_dry_run ||
           ((!account || mp_account_add(txn, account->data)) &&
            mp_db_run(txn->db, over_row(into->put, columns), txn->err));
}

bool mp_copy_store_table(mp_txn *txn, json_t *tally)
{
    const json_t *args = txn->task->args;
    const json_t *items = json_object_get(args, "items");
    const table *into = tables;
    while (!mp_json_is(json_object_get(args, "kind"), into->kind)) {
        if (++into == tables + MP_COUNT(tables))
            return mp_fail_as_altered_part(txn->err);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(items); i++) {
        row columns = {0};
        ok = decode_row(json_array_get(items, i), into->types, strlen(into->types), &columns,
                        txn->err) &&
             store_row(txn, into, &columns, tally);
        mp_buf_free(&columns.blob);
    }
    return ok;
}

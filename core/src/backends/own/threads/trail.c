#include "backends/own/threads/trail.h"

#include <sodium.h>

#include "backends/own/transaction/table.h"
#include "base/bytes.h"

/* An edit that is further back than this many messages is taken for a new message. */
enum { MARKS_KEPT = 2000 };

static bool load_secret(mp_trail *trail)
{
    static const char sql[] =
        "UPDATE domain SET trail_key = coalesce(trail_key, $2) WHERE id = $1 RETURNING trail_key";
    mp_txn *txn = trail->txn;
    mp_id fresh;
    randombytes_buf(&fresh, sizeof fresh);
    mp_sql query = MP_SQL(sql, mp_int(trail->domain_id), mp_blob(&fresh, sizeof fresh));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool is_found = mp_rows_next(&rows) && rows.column[0].size == sizeof fresh;
    if (is_found)
        memcpy(&trail->secret, rows.column[0].data, sizeof fresh);
    return mp_rows_end(&rows) && (is_found || mp_fail_as_damage(txn->err));
}

/* Numbers follow on one another, so a parent's place is known from its number. */
static bool take_row(mp_trail *trail, const mp_value *row)
{
    ptrdiff_t count = mp_mark_count(trail);
    int64_t first = count ? mp_mark_at(trail, 0)->number : row[0].number;
    mp_mark mark = {
        .number = row[0].number,
        .parent_number = row[1].number,
        .flags = (unsigned)row[2].number,
        .key = {row[2].number & MP_MARK_IS_USERS, row[3].number, row[4].number},
        .said_at = mp_time_clamp(row[6].number),
    };
    if (first < 0 || first > INT32_MAX || mark.number != first + count ||
        mark.parent_number >= mark.number)
        return mp_fail_as_damage(trail->txn->err);
    mark.parent = mark.parent_number < first ? MP_NO_MARK : (ptrdiff_t)(mark.parent_number - first);
    if (row[5].size == sizeof mark.memory)
        memcpy(&mark.memory, row[5].data, sizeof mark.memory);
    mp_buf_add(&trail->marks, &mark, sizeof mark);
    return !trail->marks.failed || mp_no_memory(trail->txn->err);
}

bool mp_trail_load(mp_trail *trail, mp_txn *txn, const mp_domain *domain, const char *name)
{
    static const char sql[] =
        "SELECT number, parent, flags, text_hash, id_hash, memory_id, said_at FROM trail"
        " WHERE domain_id = $1 AND thread = $2 ORDER BY number";
    static const char sweep[] = "DELETE FROM trail WHERE domain_id = $1 AND expires_at <= $2";
    *trail = (mp_trail){txn, domain->id, .expires_at = MP_NEVER};
    if (!mp_db_run(txn->db, MP_SQL(sweep, mp_int(domain->id), mp_int(txn->task->now)), txn->err) ||
        !load_secret(trail))
        return false;
    /* In a room, each member's chats are their own. */
    trail->name = mp_id_derive_text(mp_id_derive_text(trail->secret, domain->writer), name);
    mp_sql query = MP_SQL(sql, mp_int(domain->id), mp_blob(&trail->name, sizeof trail->name));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows))
        ok = take_row(trail, rows.column);
    return mp_rows_end(&rows) && ok;
}

static bool delete_before(const mp_trail *trail, int64_t number)
{
    static const char sql[] =
        "DELETE FROM trail WHERE domain_id = $1 AND thread = $2 AND number < $3";
    return mp_db_run(trail->txn->db,
                     MP_SQL(sql, mp_int(trail->domain_id),
                            mp_blob(&trail->name, sizeof trail->name), mp_int(number)),
                     trail->txn->err);
}

bool mp_trail_clear(mp_trail *trail)
{
    mp_buf_truncate(&trail->marks, 0);
    return delete_before(trail, INT64_MAX);
}

/* Never 0. The same words hash differently in each thread. */
static int64_t hash_of(const mp_trail *trail, const char *text)
{
    mp_id hash =
        mp_id_derive_text(mp_id_derive(trail->secret, &trail->name, sizeof trail->name), text);
    return (int64_t)(mp_little_endian(hash.bytes + 8) >> 1 | 1);
}

mp_message_key mp_trail_key(const mp_trail *trail, bool is_users, const char *text, const char *id)
{
    return (mp_message_key){is_users, hash_of(trail, text), id ? hash_of(trail, id) : 0};
}

ptrdiff_t mp_trail_add(mp_trail *trail, ptrdiff_t parent, mp_message_key key)
{
    ptrdiff_t at = mp_mark_count(trail);
    mp_mark mark = {
        .number = at ? mp_mark_at(trail, at - 1)->number + 1 : 0,
        .parent_number = parent == MP_NO_MARK ? -1 : mp_mark_at(trail, parent)->number,
        .parent = parent,
        .flags = key.is_users ? MP_MARK_IS_USERS : 0,
        .key = key,
        .said_at = trail->txn->task->now,
        .is_changed = true,
    };
    mp_buf_add(&trail->marks, &mark, sizeof mark);
    return trail->marks.failed ? MP_NO_MARK : at;
}

ptrdiff_t mp_trail_head(const mp_trail *trail)
{
    ptrdiff_t at = mp_mark_count(trail) - 1;
    while (at != MP_NO_MARK && !(mp_mark_at(trail, at)->flags & MP_MARK_IS_LIVE))
        at--;
    return at;
}

static bool save_mark(const mp_trail *trail, const mp_mark *mark)
{
    static const char sql[] =
        "INSERT INTO trail (domain_id, thread, number, parent, flags, text_hash, id_hash,"
        " memory_id, said_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)"
        " ON CONFLICT (domain_id, thread, number)"
        " DO UPDATE SET flags = $5, memory_id = $8, said_at = $9";
    const mp_id *memory = mark->flags & MP_MARK_WAS_STORED ? &mark->memory : NULL;
    mp_value name = mp_blob(&trail->name, sizeof trail->name);
    mp_value expiry = mp_expiry_value(trail->expires_at);
    return mp_db_run(trail->txn->db,
                     MP_SQL(sql, mp_int(trail->domain_id), name, mp_int(mark->number),
                            mp_int(mark->parent_number), mp_int(mark->flags),
                            mp_int(mark->key.text_hash), mp_int(mark->key.id_hash),
                            mp_blob(memory, sizeof *memory), mp_int(mark->said_at), expiry),
                     trail->txn->err);
}

bool mp_trail_save(const mp_trail *trail)
{
    ptrdiff_t count = mp_mark_count(trail);
    ptrdiff_t first = count > MARKS_KEPT ? count - MARKS_KEPT : 0;
    for (ptrdiff_t at = first; at < count; at++) {
        if (mp_mark_at(trail, at)->is_changed && !save_mark(trail, mp_mark_at(trail, at)))
            return false;
    }
    return !first || delete_before(trail, mp_mark_at(trail, first)->number);
}

void mp_trail_free(mp_trail *trail)
{
    mp_buf_free(&trail->marks);
}

/* `rename`: moves one record, or all under a prefix, to other refs. */
#include "backends/own/memories/intake.h"
#include "backends/own/rows/find.h"
#include "backends/own/transaction/table.h"
#include "base/text.h"

/* `{rows: [{seq, ref}]}`. In a room, a ref is its writer's own. */
static json_t *list_moving(const mp_intake *intake)
{
    static const char sql[] = "SELECT seq, ref FROM memory m WHERE domain_id = $1 AND ref >= $2"
                              " AND ref <= $3 AND writer = $4 AND " MP_UNEXPIRED("m", "$5", "$6");
    static const mp_column columns[] = {{"seq", .form = MP_AS_INTEGER}, {.key = "ref"}, {0}};
    mp_txn *txn = intake->txn;
    const char *prefix = mp_json_text(txn->task->args, "ref_prefix");
    const char *first = prefix ? prefix : mp_json_text(txn->task->args, "ref");
    mp_buf last = {0};
    mp_buf_puts(&last, first);
    while (prefix && last.size <= 8 * (size_t)MP_REF_LENGTH && !last.failed)
        mp_buf_puts(&last, "\xF4\x8F\xBF\xBF"); /* No character sorts after it. */
    mp_sql query = MP_SQL(sql, mp_int(intake->domain.id), mp_text(first), mp_text(last.data),
                          mp_text(intake->domain.writer), MP_EXPIRY(txn));
    json_t *found =
        last.failed ? mp_own_made(txn, NULL) : mp_table_list(txn, "rows", query, columns);
    mp_buf_free(&last);
    return found;
}

static bool set_ref(const mp_intake *intake, const json_t *row, const char *ref)
{
    static const char sql[] = "UPDATE memory SET ref = $3 WHERE domain_id = $1 AND seq = $2";
    return mp_db_may_continue(intake->txn->db, intake->txn->err) &&
           mp_db_run(intake->txn->db,
                     MP_SQL(sql, mp_int(intake->domain.id), mp_int(mp_json_int(row, "seq")),
                            mp_text(ref)),
                     intake->txn->err);
}

static bool move(mp_intake *intake, const json_t *row, const mp_buf *ref)
{
    mp_txn *txn = intake->txn;
    mp_row_key taken;
    if (ref->failed)
        return mp_no_memory(txn->err);
    if (mp_text_length(ref->data, ref->size) > MP_REF_LENGTH)
        return mp_fail(txn->err, MP_INVALID_ARGUMENT,
                       "`to` would make a ref over the limit of %d characters, so nothing was "
                       "renamed",
                       MP_REF_LENGTH);
    json_t *moved = mp_own_made(txn, json_pack("{s:s}", "ref", ref->data));
    bool ok = moved && mp_intake_make_way(intake, moved, intake->domain.writer) &&
              mp_row_find_ref(txn, &intake->domain, ref->data, &taken);
    json_decref(moved);
    if (ok && taken.domain_id)
        return mp_fail(txn->err, MP_CONFLICT,
                       "a record already has a ref that `to` would give, so nothing was renamed; "
                       "forget it first, or choose another");
    return ok && set_ref(intake, row, ref->data);
}

/* All let go of their refs first, since one may take another's. */
static bool move_all(mp_intake *intake, const json_t *rows)
{
    const json_t *args = intake->txn->task->args;
    const char *key = json_object_get(args, "ref") ? "ref" : "ref_prefix";
    size_t replaced = json_string_length(json_object_get(args, key));
    mp_buf ref = {0};
    bool ok = json_array_size(rows) ||
              mp_fail(intake->txn->err, MP_NOT_FOUND, "no record has that `%s`", key);
    for (size_t i = 0; ok && i < json_array_size(rows); i++)
        ok = set_ref(intake, json_array_get(rows, i), NULL);
    for (size_t i = 0; ok && i < json_array_size(rows); i++) {
        const json_t *old = json_object_get(json_array_get(rows, i), "ref");
        mp_buf_truncate(&ref, 0);
        mp_buf_puts(&ref, mp_json_text(args, "to"));
        if (json_string_length(old) > replaced)
            mp_buf_puts(&ref, json_string_value(old) + replaced);
        ok = move(intake, json_array_get(rows, i), &ref);
    }
    mp_buf_free(&ref);
    return ok;
}

static json_t *rename_records(mp_txn *txn)
{
    mp_intake intake;
    json_t *found =
        mp_intake_open(&intake, txn, txn->task->domain, false) ? list_moving(&intake) : NULL;
    const json_t *rows = json_object_get(found, "rows");
    json_int_t count = (json_int_t)json_array_size(rows);
    bool ok = mp_intake_close(&intake, found && move_all(&intake, rows));
    json_decref(found);
    return ok ? mp_own_made(txn, json_pack("{s:I}", "renamed", count)) : NULL;
}

mp_step mp_own_rename(mp_task *task)
{
    return mp_own_transact_and_scrub(task, rename_records);
}

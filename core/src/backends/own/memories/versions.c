/* `history`: every version of one memory. */
#include "backends/own/rows/find.h"
#include "base/array.h"

enum { MAX_CHARS = 4000000 };

/* Goes up to the version that nothing replaced, and from there down to all that it did. An import
 * can make a cycle, which UNION ends. */
static bool find_versions(mp_txn *txn, mp_row_key start, int64_t most, mp_buf *keys)
{
    static const char sql[] =
        "WITH RECURSIVE later (id, seq, successor) AS ("
        "  SELECT id, seq, superseded_by FROM memory WHERE domain_id = $1 AND seq = $2"
        "  UNION SELECT m.id, m.seq, m.superseded_by FROM later CROSS JOIN memory m"
        "   WHERE m.id = later.successor AND m.domain_id = $1),"
        " every (id, seq, successor) AS (SELECT * FROM later"
        "  UNION SELECT m.id, m.seq, m.superseded_by FROM every CROSS JOIN memory m"
        "   WHERE m.domain_id = $1 AND m.superseded_by = every.id)"
        " SELECT m.seq FROM every CROSS JOIN memory m WHERE m.domain_id = $1 AND m.seq = every.seq"
        " AND " MP_UNEXPIRED("m", "$4",
                             "$5") " ORDER BY successor IS NOT NULL, m.seq DESC LIMIT $3";
    mp_sql query =
        MP_SQL(sql, mp_int(start.domain_id), mp_int(start.seq), mp_int(most), MP_EXPIRY(txn));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    while (mp_rows_next(&rows))
        mp_buf_add(keys, &(mp_row_key){start.domain_id, rows.column[0].number}, sizeof start);
    return mp_rows_end(&rows) && (!keys->failed || mp_no_memory(txn->err));
}

static json_t *list_versions(mp_txn *txn)
{
    int64_t limit = mp_json_int(txn->task->args, "limit");
    mp_row_key start;
    mp_buf keys = {0};
    json_t *named = mp_row_require(txn, &start);
    bool ok = named && find_versions(txn, start, limit + 1, &keys);
    json_decref(named);
    json_t *items = json_array();
    size_t found = MP_LENGTH(mp_row_key, keys);
    size_t sent = 0;
    for (size_t chars = 0; ok && sent < found && sent < (size_t)limit && chars < MAX_CHARS;
         sent++) {
        json_t *memory = mp_row_load(txn, MP_ITEMS(mp_row_key, keys)[sent]);
        ok = memory && (mp_json_push(items, memory) || mp_no_memory(txn->err));
        chars += ok ? mp_row_weigh(txn, memory) : 0;
    }
    json_t *result =
        ok ? mp_own_made(txn, json_pack("{s:O,s:b}", "items", items, "more", sent < found)) : NULL;
    json_decref(items);
    mp_buf_free(&keys);
    return result;
}

mp_step mp_own_history(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list_versions);
}

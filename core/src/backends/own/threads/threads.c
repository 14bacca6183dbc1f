/* `threads`: each chat that has a memory, the latest first. */
#include <stdlib.h>

#include "backends/own/rows/row.h"
#include "backends/own/transaction/table.h"
#include "base/array.h"

/* clang-format off */
static const char sql[] =
    "SELECT thread, (SELECT name FROM domain WHERE id = $1),"
    " count(CASE WHEN speaker IS NOT NULL AND is_document = 0 AND superseded_by IS NULL THEN 1 END),"
    " max(timestamp), max(seq) FROM memory m WHERE domain_id = $1 AND thread IS NOT NULL"
    " AND " MP_UNEXPIRED("m", "$2", "$3") " GROUP BY thread ORDER BY 4 DESC, 5 DESC LIMIT $4";
/* clang-format on */

typedef struct {
    mp_time last_at;
    size_t order; /* Of finding. */
    json_t *stats;
} thread;

static int latest_first(const void *left, const void *right)
{
    const thread *a = left;
    const thread *b = right;
    if (a->last_at != b->last_at)
        return a->last_at < b->last_at ? 1 : -1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool add_threads(mp_txn *txn, mp_sql query, mp_buf *threads)
{
    static const mp_column columns[] = {
        {.key = "thread"},
        {.key = "domain"},
        {"turns", .form = MP_AS_INTEGER},
        {"last_at", .form = MP_AS_TIME},
        {0},
    };
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        thread *added = MP_EXTEND(thread, *threads, 1);
        if (added)
            *added = (thread){rows.column[3].number, threads->size, mp_table_row(&rows, columns)};
        ok = added ? added->stats != NULL : mp_no_memory(txn->err);
    }
    return mp_rows_end(&rows) && ok;
}

static void keep_latest(mp_buf *threads, size_t most)
{
    size_t count = MP_LENGTH(thread, *threads);
    if (count > 1)
        qsort(threads->data, count, sizeof(thread), latest_first);
    for (size_t i = most; i < count; i++)
        json_decref(MP_ITEMS(thread, *threads)[i].stats);
    mp_buf_truncate(threads, (count < most ? count : most) * sizeof(thread));
}

static json_t *list_threads(mp_txn *txn)
{
    size_t first = (size_t)mp_json_int(txn->task->args, "offset");
    size_t end = first + (size_t)mp_json_int(txn->task->args, "limit");
    mp_scope scope = {0};
    mp_buf threads = {0};
    bool ok = mp_scope_load(txn, &scope);
    for (size_t i = 0; ok && i < scope.count; i++)
        ok = mp_db_may_continue(txn->db, txn->err) &&
             add_threads(
                 txn, MP_SQL(sql, mp_int(scope.ids[i]), MP_EXPIRY(txn), mp_int((int64_t)end + 1)),
                 &threads);
    keep_latest(&threads, ok ? end + 1 : 0);
    size_t count = MP_LENGTH(thread, threads);
    json_t *result = ok ? json_pack("{s:[],s:b}", "items", "more", count > end) : NULL;
    bool is_whole = result != NULL;
    for (size_t i = first; is_whole && i < count && i < end; i++)
        is_whole = json_array_append(json_object_get(result, "items"),
                                     MP_ITEMS(thread, threads)[i].stats) == 0;
    keep_latest(&threads, 0);
    mp_buf_free(&threads);
    free(scope.ids);
    if (is_whole)
        return result;
    json_decref(result);
    return ok ? mp_own_made(txn, NULL) : NULL;
}

mp_step mp_own_threads(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list_threads);
}

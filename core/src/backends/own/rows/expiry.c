#include "backends/own/rows/expiry.h"

#include "backends/own/rows/row.h"

mp_time mp_expiry_cutoff(const mp_task *task)
{
    mp_time retention = task->target->retention;
    return retention ? task->now - retention : MP_TIME_MIN - 1;
}

mp_time mp_expiry_of(const mp_task *task, const json_t *memory)
{
    mp_time own = mp_json_time(memory, "expires_at", MP_NEVER);
    if (!task->target->retention || !mp_memory_is_turn(memory))
        return own;
    mp_time retained =
        mp_time_clamp(mp_json_time(memory, "timestamp", task->now) + task->target->retention);
    return own < retained ? own : retained;
}

/* Follows its successors past those that have expired. An import can make a cycle, which UNION
 * ends. With none left, the same fact may have been written anew. */
static bool find_heir(mp_txn *txn, int64_t domain_id, json_t *memory)
{
    /* clang-format off */
    static const char sql[] =
        "WITH RECURSIVE heir (id) AS (SELECT id FROM memory WHERE id = $1 AND domain_id = $2"
        " UNION SELECT h.superseded_by FROM heir CROSS JOIN memory h"
        "  WHERE h.id = heir.id AND h.domain_id = $2 AND NOT " MP_UNEXPIRED("h", "$3", "$4") ")"
        " SELECT id, 0 FROM heir WHERE id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM memory h"
        "  WHERE h.id = heir.id AND h.domain_id = $2 AND NOT " MP_UNEXPIRED("h", "$3", "$4") ")"
        " UNION ALL SELECT t.id, 1 FROM memory m CROSS JOIN memory t WHERE m.id = $5"
        "  AND m.domain_id = $2 AND t.domain_id = $2 AND t.fingerprint = m.fingerprint"
        "  AND t.superseded_by IS NULL AND " MP_UNEXPIRED("t", "$3", "$4") " ORDER BY 2";
    /* clang-format on */
    mp_id id = {{0}};
    mp_id own = mp_row_id(memory);
    mp_id_parse(mp_json_text(memory, "superseded_by"), &id);
    json_object_del(memory, "superseded_by");
    mp_sql query = MP_SQL(sql, mp_blob(&id, sizeof id), mp_int(domain_id), MP_EXPIRY(txn),
                          mp_blob(&own, sizeof own));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    mp_id heir;
    bool ok = true;
    if (mp_rows_next(&rows) && rows.column[0].size == sizeof heir) {
        memcpy(&heir, rows.column[0].data, sizeof heir);
        ok = mp_json_put_text(memory, "superseded_by", mp_id_format(heir).text);
    }
    return mp_rows_end(&rows) && (ok || mp_no_memory(txn->err));
}

bool mp_expiry_apply(mp_txn *txn, int64_t domain_id, json_t *memory, bool has_expired_successor)
{
    bool is_retained = txn->task->target->retention && mp_memory_is_turn(memory) &&
                       !json_object_get(memory, "writer");
    if (is_retained && !mp_json_put_text(memory, "expires_at",
                                         mp_time_format(mp_expiry_of(txn->task, memory)).text))
        return mp_no_memory(txn->err);
    return !has_expired_successor || find_heir(txn, domain_id, memory);
}

/* Looking at the store without searching it: `get` and `stats`. */
#include <math.h>
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "backends/own/learning/rating.h"
#include "backends/own/rows/find.h"
#include "base/text.h"

static json_t *get(mp_txn *txn)
{
    mp_row_key key;
    const json_t *args = txn->task->args;
    bool wants_etag = json_object_get(args, "ref") || mp_json_flag(args, "with_etag");
    json_t *memory = mp_row_require(txn, &key);
    return mp_json_keep_if(memory && mp_rating_describe(txn, key, memory) &&
                               (!wants_etag || mp_row_add_etag(txn, memory)),
                           memory);
}

mp_step mp_own_get(mp_task *task)
{
    return mp_own_transact(task, MP_READING, get);
}

typedef struct {
    json_int_t memories;
    json_int_t superseded;
    json_int_t edges;
} totals;

/* clang-format off */
static const char counts_sql[] =
    "SELECT name, memories - (SELECT count(*) FROM (" MP_EXPIRED_IN("$1", "$2", "$3") ") expired),"
    " (SELECT count(*) FROM memory m WHERE domain_id = $1 AND superseded_by IS NOT NULL"
    "  AND " MP_UNEXPIRED("m", "$2", "$3") " AND NOT EXISTS (SELECT 1 FROM memory h"
    "   WHERE h.id = m.superseded_by AND h.domain_id = $1 AND h.superseded_by IS NULL"
    "   AND NOT " MP_UNEXPIRED("h", "$2", "$3") ")),"
    " (SELECT count(*) FROM edge WHERE domain_id = $1)"
    " FROM domain WHERE id = $1 AND memories > 0";
/* clang-format on */

static bool count_domain(mp_txn *txn, int64_t id, json_t *domains, totals *total)
{
    mp_sql query = MP_SQL(counts_sql, mp_int(id), MP_EXPIRY(txn));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool ok = true;
    if (mp_rows_next(&rows) && rows.column[1].number > 0) {
        if (!mp_text_is_valid(rows.column[0].data, rows.column[0].size)) {
            mp_rows_end(&rows);
            return mp_fail(txn->err, MP_STORE_CORRUPT,
                           "a domain's name is damaged; restore the store from a backup");
        }
        total->memories += rows.column[1].number;
        total->superseded += rows.column[2].number;
        total->edges += rows.column[3].number;
        ok = mp_json_push(domains, json_pack("{s:s,s:I}", "name", rows.column[0].data, "memories",
                                             (json_int_t)rows.column[1].number));
    }
    return mp_rows_end(&rows) && (ok || mp_no_memory(txn->err));
}

static bool add_mean_valence(mp_txn *txn, const mp_scope *scope, int64_t memories, json_t *result)
{
    size_t count = scope->is_rated ? scope->count : 0;
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        mp_ratings_expect_sum(txn, scope->ids[i]);
    for (size_t i = 0; i < count; i++) {
        if (!mp_ratings_add_up(txn, scope->ids[i], &sum))
            return false;
    }
    double mean = memories ? round((double)sum / (double)memories) / MP_UNIT : 0;
    return mp_json_put(result, "avg_valence", json_real(mean)) || mp_no_memory(txn->err);
}

static json_t *stats(mp_txn *txn)
{
    mp_scope scope = {0};
    totals total = {0};
    json_t *domains = json_array();
    json_t *result = NULL;
    bool ok = mp_scope_load(txn, &scope);
    for (size_t i = 0; ok && i < scope.count; i++)
        mp_db_expect(txn->db, MP_SQL(counts_sql, mp_int(scope.ids[i]), MP_EXPIRY(txn)));
    for (size_t i = 0; ok && i < scope.count; i++)
        ok = count_domain(txn, scope.ids[i], domains, &total);
    if (ok)
        result = mp_own_made(txn, json_pack("{s:I,s:O,s:I,s:I}", "memories", total.memories,
                                            "domains", domains, "superseded", total.superseded,
                                            "hebbian_edges", total.edges));
    if (result && mp_json_flag(txn->task->args, "with_valence") &&
        !add_mean_valence(txn, &scope, total.memories, result)) {
        json_decref(result);
        result = NULL;
    }
    json_decref(domains);
    free(scope.ids);
    return result;
}

mp_step mp_own_stats(mp_task *task)
{
    return mp_own_transact(task, MP_READING, stats);
}

/* Looking at the store without searching it: `get`, `stats` and `check`. */
#include <math.h>
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "backends/own/learning/rating.h"
#include "backends/own/memories/memories.h"
#include "backends/own/rows/find.h"
#include "base/text.h"

static json_t *get(mp_txn *txn)
{
    mp_row_key key;
    const json_t *args = txn->task->args;
    bool wants_etag = json_object_get(args, "ref") || mp_json_flag(args, "with_etag");
    json_t *memory = mp_row_require(txn, &key);
    if (memory && mp_rating_describe(txn, key, memory) &&
        (!wants_etag || mp_row_add_etag(txn, memory)))
        return memory;
    json_decref(memory);
    return NULL;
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

static bool audit_rows(mp_txn *txn, int64_t domain_id, mp_auditor *auditor, mp_domain *counted,
                       bool *links_agree)
{
    mp_row_page page = {.domain_id = domain_id};
    bool ok = true;
    while (ok && (ok = mp_row_next_page(txn, &page)) && page.count) {
        for (size_t i = 0; i < page.count; i++)
            mp_links_expect_audit(txn, (mp_row_key){domain_id, page.seqs[i]});
        for (size_t i = 0; ok && i < page.count; i++) {
            mp_row_key key = {domain_id, page.seqs[i]};
            json_t *memory = mp_row_load(txn, key);
            mp_document document = mp_row_document(key.seq, memory);
            ok = memory && mp_auditor_add(auditor, &document, txn->err) &&
                 mp_links_audit_memory(txn, key, document.concepts, links_agree);
            counted->memories++;
            counted->bytes += mp_row_size(memory);
            json_decref(memory);
        }
    }
    return ok;
}

bool mp_own_audit_domain(mp_txn *txn, int64_t id, bool *agrees)
{
    static const char sql[] = "SELECT memories FROM domain WHERE id = $1 AND bytes = $2";
    mp_domain counted = {0};
    int64_t recorded = -1;
    bool links_agree = true;
    mp_auditor *auditor = mp_auditor_new(txn->db, id, txn->err);
    bool ok =
        auditor && audit_rows(txn, id, auditor, &counted, &links_agree) &&
        mp_links_audit(txn, id, &links_agree) && mp_auditor_finish(auditor, agrees, txn->err) &&
        mp_db_int(txn->db, MP_SQL(sql, mp_int(id), mp_int(counted.bytes)), &recorded, txn->err);
    mp_auditor_free(auditor);
    *agrees = *agrees && links_agree && counted.memories == recorded;
    return ok;
}

static bool add_problem(mp_txn *txn, json_t *problems, const char *sentence)
{
    return mp_json_push(problems, json_string(sentence)) || mp_no_memory(txn->err);
}

static bool audit(mp_txn *txn, json_t *problems)
{
    static const char sql[] = "SELECT count(*) FROM domain WHERE name IS NULL";
    mp_scope scope = {0};
    int64_t half_erased = 0;
    bool agrees = true;
    bool ok = mp_scope_load_for_upkeep(txn, &scope);
    for (size_t i = 0; ok && agrees && i < scope.count; i++)
        ok = mp_own_audit_domain(txn, scope.ids[i], &agrees);
    free(scope.ids);
    if (ok && !agrees)
        ok = add_problem(txn, problems,
                         "the search index does not agree with the memories; run `reindex`");
    if (ok && !txn->task->domain)
        ok = mp_db_int(txn->db, MP_SQL_PLAIN(sql), &half_erased, txn->err);
    if (ok && half_erased)
        ok = add_problem(
            txn, problems,
            "an erase has not finished, so its text is still in the store; run it again");
    return ok;
}

static json_t *check(mp_txn *txn)
{
    json_t *problems = json_array();
    json_t *report = mp_own_made(txn, json_pack("{s:b,s:O}", "ok", true, "problems", problems));
    bool ok = report && txn->db->driver->check(txn->db, report, problems, txn->err);
    bool is_damaged = json_array_size(problems) > 0;
    ok = ok && (is_damaged || (audit(txn, problems) && mp_embed_audit(txn, problems)));
    if (ok && is_damaged)
        ok = add_problem(txn, problems,
                         "the store is damaged; restore it from a backup, or save what is left "
                         "with `mempin recover`");
    if (ok && json_array_size(problems))
        ok = mp_json_put(report, "ok", json_false()) || mp_no_memory(txn->err);
    json_decref(problems);
    if (ok)
        return report;
    json_decref(report);
    return NULL;
}

mp_step mp_own_check(mp_task *task)
{
    return mp_own_read_at_length(task, check);
}

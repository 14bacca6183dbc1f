/* `check`: whether the engine's files are sound, and the index agrees with the memories. */
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "backends/own/learning/rating.h"
#include "backends/own/memories/memories.h"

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
    return mp_json_keep_if(ok, report);
}

mp_step mp_own_check(mp_task *task)
{
    return mp_own_read_at_length(task, check);
}

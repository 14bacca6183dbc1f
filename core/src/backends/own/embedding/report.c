/* What `search` and `check` say about vectors. */
#include <inttypes.h>
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "base/array.h"
#include "search/ranking/fusion.h"

void mp_embed_describe_query(const mp_task *task, mp_query *query)
{
    if (!task->embedding || !task->embedding->query.size)
        return;
    query->vector = MP_ITEMS(int8_t, task->embedding->query);
    query->model = mp_embed_model(task);
    const char *local = task->embedding->embedder->local;
    const mp_hub_model *known = mp_hub_model_named(local ? local : "");
    query->has_sentences = local != NULL;
    query->least_closeness = task->dialogue ? known->floor_for_recall : known->floor_for_search;
}

json_t *mp_embed_describe_search(mp_txn *txn, const mp_ranking *ranking, size_t domains,
                                 json_t *result)
{
    mp_task *task = txn->task;
    if (!result || !mp_embedder_of(task))
        return result;
    if (mp_ranking_is_by_meaning(ranking)) {
        /* A hit without the query's words is now what is hoped for. */
        json_object_del(task->diagnostics, "is_indirect");
        task->matched_little = !json_array_size(json_object_get(result, "items"));
        return result;
    }
    bool has_vector = task->embedding->query.size;
    bool is_degraded = domains || !has_vector;
    if (mp_json_put(result, "degraded", json_boolean(is_degraded)) &&
        (!is_degraded || !task->embedding->is_loading ||
         mp_json_put(result, "loading", json_true())))
        return result;
    json_decref(result);
    return mp_own_made(txn, NULL);
}

/* Names a model, other than that of `space`, of which the domain has vectors. */
static bool name_other_model(mp_txn *txn, const mp_space *space, mp_buf *words)
{
    static const char sql[] = "SELECT model, dimensions FROM vector_space"
                              " WHERE domain_id = $1 AND id <> $2 ORDER BY covered DESC LIMIT 1";
    mp_sql query = MP_SQL(sql, mp_int(space->domain_id), mp_int(space->id));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    if (mp_rows_next(&rows) && rows.column[0].type == MP_TEXT) {
        char name[256];
        mp_error_copy_text(name, sizeof name, rows.column[0].data);
        mp_buf_printf(words, " (the store's are from \"%s\", with %" PRId64 " dimensions)", name,
                      rows.column[1].number);
    }
    return mp_rows_end(&rows);
}

bool mp_embed_audit(mp_txn *txn, json_t *problems)
{
    const mp_task *task = txn->task;
    mp_scope scope = {0};
    mp_buf other = {0};
    int64_t total = 0;
    int64_t swapped = 0;
    int64_t unverified = 0;
    if (!mp_embedder_of(task))
        return true;
    bool ok = mp_scope_load(txn, &scope);
    for (size_t i = 0; ok && i < scope.count; i++) {
        mp_space space;
        int64_t missing = 0;
        ok = mp_embed_count_missing(txn, scope.ids[i], &space, &missing);
        if (ok && space.maker != MP_SAME_MODEL) {
            *(space.maker == MP_OTHER_MODEL ? &swapped : &unverified) += missing;
            continue;
        }
        if (!ok || mp_fusion_has_enough(space.covered, space.covered + missing))
            continue;
        total += missing;
        ok = other.size || name_other_model(txn, &space, &other);
    }
    if (ok && task->state)
        ok = mp_json_push(problems, json_incref(task->state)) || mp_no_memory(txn->err);
    const char *model = task->embedding->embedder->model;
    if (ok && swapped)
        ok = mp_json_push(
                 problems,
                 json_sprintf(
                     "the model behind the name \"%s\" is not the one that made the store's "
                     "vectors, so search is by words only; bring that one back, or run `reindex`",
                     model)) ||
             mp_no_memory(txn->err);
    if (ok && unverified)
        ok = mp_json_push(problems, json_sprintf("some vectors have yet to be verified as those of "
                                                 "\"%s\", which a search or `reindex` does",
                                                 model)) ||
             mp_no_memory(txn->err);
    if (ok && total)
        ok = mp_json_push(problems,
                          json_sprintf("%" PRId64 " %s no vector from \"%s\" as it is now%s, so "
                                       "search is by words only; run `reindex`",
                                       total, total == 1 ? "memory has" : "memories have", model,
                                       mp_buf_text(&other))) ||
             mp_no_memory(txn->err);
    mp_buf_free(&other);
    free(scope.ids);
    return ok;
}

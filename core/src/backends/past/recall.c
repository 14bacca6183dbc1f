/* Searching. A result is something that the service derived from data points, its sources. */
#include "backends/past/past.h"

/* Only a source can be deleted, so a hit takes its id from one that this client may forget. */
static const json_t *forgettable_source(const mp_task *task, const json_t *sources)
{
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const char *id = mp_json_text(json_array_get(sources, i), "sourceId");
        if (id && mp_past_owns(mp_record_domain(task), id))
            return json_array_get(sources, i);
    }
    return task->target->is_pinned ? NULL : json_array_get(sources, 0);
}

static bool carry_text(json_t *to, const char *as, const json_t *from, const char *key)
{
    return !mp_json_text(from, key) || mp_json_carry(to, as, from, key);
}

static bool add_excerpts(json_t *list, const json_t *source)
{
    const json_t *excerpts = json_object_get(source, "excerpts");
    for (size_t i = 0; i < json_array_size(excerpts); i++) {
        json_t *excerpt = json_array_get(excerpts, i);
        if (json_is_string(excerpt) && json_array_append(list, excerpt) != 0)
            return false;
    }
    return true;
}

static bool add_source(json_t *list, const json_t *source)
{
    if (!mp_json_text(source, "sourceId"))
        return true;
    json_t *copy = json_pack("{s:O}", "sourceId", json_object_get(source, "sourceId"));
    return mp_json_push(list, copy) && carry_text(copy, "occurredAt", source, "occurredAt") &&
           carry_text(copy, "label", source, "label") &&
           mp_json_put(copy, "excerpts", json_array()) &&
           add_excerpts(json_object_get(copy, "excerpts"), source);
}

static bool add_artifact(json_t *evidence, const json_t *artifact)
{
    static const char *const keys[] = {"id", "kind", "occurredAt", "supersededAt"};
    bool ok = !json_is_object(artifact) || mp_json_put(evidence, "artifact", json_object());
    for (size_t i = 0; ok && i < MP_COUNT(keys); i++)
        ok = carry_text(json_object_get(evidence, "artifact"), keys[i], artifact, keys[i]);
    return ok;
}

/* What the `recall` tool shows beyond a memory. Copied field by field, so never with metadata. */
static bool add_evidence(const mp_task *task, json_t *hit, const json_t *result)
{
    const json_t *sources = json_object_get(result, "sources");
    json_t *evidence = json_pack("{s:[]}", "sources");
    bool ok = mp_json_put(hit, "evidence", evidence) &&
              add_artifact(evidence, json_object_get(result, "artifact")) &&
              (!mp_json_int(result, "rank") || mp_json_carry(evidence, "rank", result, "rank")) &&
              (!mp_past_is_verbatim(task) || carry_text(evidence, "id", result, "id"));
    for (size_t i = 0; ok && i < json_array_size(sources); i++)
        ok = add_source(json_object_get(evidence, "sources"), json_array_get(sources, i));
    return ok;
}

static bool add_hit(const mp_task *task, json_t *hits, const json_t *result)
{
    const json_t *sources = json_object_get(result, "sources");
    const json_t *forgettable = forgettable_source(task, sources);
    const json_t *source = forgettable ? forgettable : json_array_get(sources, 0);
    json_t *hit =
        mp_record_memory(mp_json_text(forgettable, "sourceId"), json_object_get(result, "content"),
                         mp_record_domain(task), mp_json_text(result, "occurredAt"),
                         json_object_get(source, "metadata"));
    bool ok =
        mp_json_push(hits, hit) && carry_text(hit, "label", source, "label") &&
        (!mp_past_is_verbatim(task) || carry_text(hit, "ref", source, "sourceId")) &&
        carry_text(hit, "superseded_at", json_object_get(result, "artifact"), "supersededAt") &&
        mp_json_put(hit, "excerpts", json_array());
    for (size_t i = 0; ok && i < json_array_size(sources); i++)
        ok = add_excerpts(json_object_get(hit, "excerpts"), json_array_get(sources, i));
    return ok && (!task->is_for_model || add_evidence(task, hit, result));
}

/* The service says so while some writes cannot be found yet. */
static mp_step finish(mp_task *task, json_t *hits, const json_t *answer)
{
    mp_step step = mp_record_finish_search(task, hits);
    if (!task->result || !json_is_object(json_object_get(answer, "pending")) ||
        mp_json_put(task->result, "pending", json_true()))
        return step;
    return mp_task_finish(task, NULL);
}

/* The answer itself may go beside a tool's result. */
static void drop_metadata(const json_t *result)
{
    const json_t *sources = json_object_get(result, "sources");
    for (size_t i = 0; i < json_array_size(sources); i++)
        json_object_del(json_array_get(sources, i), "metadata");
}

static mp_step take_results(mp_task *task, json_t *answer)
{
    const json_t *results = json_object_get(answer, "results");
    if (!json_is_array(results))
        return mp_http_unreadable(task, "a list of `results`");
    for (size_t i = 0; i < json_array_size(results); i++) {
        if (!mp_json_text(json_array_get(results, i), "content"))
            return mp_http_unreadable(task, "the `content` of each result");
    }
    json_t *hits = json_array();
    for (size_t i = 0; i < json_array_size(results); i++) {
        if (!add_hit(task, hits, json_array_get(results, i))) {
            json_decref(hits);
            return mp_task_finish(task, NULL);
        }
        if (task->is_for_model)
            drop_metadata(json_array_get(results, i));
    }
    return finish(task, hits, answer);
}

/* The service refuses a level together with a number of tokens. */
static bool add_budget(const mp_task *task, json_t *body)
{
    const json_t *from =
        json_object_get(task->args, "max_tokens") ? task->args : task->target->options;
    return mp_json_copy(body, "maxTokens", from, "max_tokens") &&
           mp_json_copy(body, "level", from, "level");
}

mp_step mp_past_recall(mp_task *task)
{
    enum { MAX_LIMIT = 200 };
    const json_t *args = task->args;
    json_int_t limit = mp_json_int(args, "limit");
    json_t *body = json_pack(
        "{s:O,s:o,s:I,s:O*,s:O*,s:O*,s:O*}", "query", json_object_get(args, "query"), "identity",
        mp_past_identity(mp_record_domain(task)), "limit", limit < MAX_LIMIT ? limit : MAX_LIMIT,
        "queryTimestamp", json_object_get(args, "as_of"), "occurredFrom",
        json_object_get(args, "since"), "occurredTo", json_object_get(args, "until"), "sort",
        json_object_get(args, "sort"));
    if (!add_budget(task, body)) {
        json_decref(body);
        body = NULL;
    }
    return mp_http_send(task, (mp_http){"POST", body, MP_READ, .then = take_results},
                        "/api/v1/recall");
}

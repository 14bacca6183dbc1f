/* Hybrid search, which finds both the facts that the service extracted and the chunks of the
 * documents that they came from. */
#include "backends/supermemory/supermemory.h"

static const json_t *document_of(const json_t *result)
{
    return json_object_get(json_object_get(result, "included"), "document");
}

static bool is_fact(const json_t *result)
{
    return mp_json_text(result, "memory") != NULL;
}

static const json_t *text_of(const json_t *result)
{
    return json_object_get(result, is_fact(result) ? "memory" : "chunk");
}

static bool is_superseded(const json_t *result)
{
    return json_is_false(json_object_get(result, "isLatest"));
}

/* A document speaks through its facts or through its chunks, whichever ranks first. Two documents
 * with one text both stay, or forgetting the id that is shown would leave the fact. */
static bool repeats(const json_t *result, const json_t *better)
{
    const char *document = mp_json_text(document_of(result), "id");
    const char *other = mp_json_text(document_of(better), "id");
    if (document && other && strcmp(document, other) != 0)
        return false;
    return (document && other && is_fact(result) != is_fact(better)) ||
           (json_equal(text_of(result), text_of(better)) && !is_superseded(better));
}

static bool is_repeat(const json_t *result, const json_t *kept)
{
    for (size_t i = 0; i < json_array_size(kept); i++) {
        if (repeats(result, json_array_get(kept, i)))
            return true;
    }
    return false;
}

/* The id is the document's, since forgetting a fact alone would leave its chunk to be found. */
static bool add_hit(const mp_task *task, json_t *hits, const json_t *result)
{
    const json_t *document = document_of(result);
    const char *id = mp_json_text(document, "id");
    json_t *hit =
        mp_supermemory_memory(task, id || !is_fact(result) ? id : mp_json_text(result, "id"),
                              text_of(result), id ? document : result);
    const char *updated = mp_json_text(json_object_get(result, "system"), "updatedAt");
    return mp_json_push(hits, hit) &&
           (!json_is_number(json_object_get(result, "similarity")) ||
            mp_json_carry(hit, "score", result, "similarity")) &&
           (!is_superseded(result) ||
            mp_json_put(hit, "superseded_at",
                        json_string(updated ? updated : mp_time_format(task->now).text)));
}

static mp_step take_results(mp_task *task, json_t *answer)
{
    const json_t *results = json_object_get(answer, "results");
    if (!json_is_array(results))
        return mp_http_unreadable(task, "a list of `results`");
    for (size_t i = 0; i < json_array_size(results); i++) {
        if (!json_is_string(text_of(json_array_get(results, i))))
            return mp_http_unreadable(task, "the text of each result");
    }
    json_t *hits = json_array();
    json_t *kept = json_array();
    for (size_t i = 0; hits && i < json_array_size(results) && i < MP_SUPERMEMORY_PAGE; i++) {
        json_t *result = json_array_get(results, i);
        if (!is_repeat(result, kept) &&
            (json_array_append(kept, result) != 0 || !add_hit(task, hits, result))) {
            json_decref(hits);
            hits = NULL;
        }
    }
    json_decref(kept);
    return mp_record_finish_search(task, hits);
}

static mp_step found_nothing(mp_task *task)
{
    return mp_record_finish_search(task, json_array());
}

static mp_step after_failure(mp_task *task)
{
    return mp_supermemory_if_missing(task, found_nothing);
}

mp_step mp_supermemory_search(mp_task *task)
{
    /* Twice the limit, since about half of the results repeat another. */
    json_int_t limit = 2 * mp_json_int(task->args, "limit");
    json_t *body = json_pack("{s:O,s:s,s:I,s:{s:b}}", "query", json_object_get(task->args, "query"),
                             "searchMode", "hybrid", "limit",
                             limit < MP_SUPERMEMORY_PAGE ? limit : MP_SUPERMEMORY_PAGE, "include",
                             "documents", true);
    mp_http http = {"POST", body, MP_READ, take_results, .otherwise = after_failure};
    return mp_http_send(task, http, "/ns/%s/search", MP_NAMESPACE_OF(task));
}

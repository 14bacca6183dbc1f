/* The `past` toolset's answers. Their structured forms are past.dev's, whatever the backend. */
#include "tools/answer.h"
#include "tools/print.h"

/* Where nothing is derived, a memory is its own one source, and quotes nothing. */
static json_t *as_source(const json_t *hit)
{
    if (!mp_json_text(hit, "id"))
        return json_array();
    return json_pack("[{s:O,s:O*,s:O*,s:[]}]", "sourceId", json_object_get(hit, "id"), "occurredAt",
                     json_object_get(hit, "timestamp"), "label", json_object_get(hit, "label"),
                     "excerpts");
}

static bool add_result(json_t *results, const json_t *hit)
{
    json_t *evidence = json_object_get(hit, "evidence");
    json_t *result =
        json_pack("{s:O*,s:I,s:O*,s:O}", "id", json_object_get(hit, "id"), "rank",
                  (json_int_t)json_array_size(results) + 1, "occurredAt",
                  json_object_get(hit, "timestamp"), "content", json_object_get(hit, "content"));
    return mp_json_push(results, result) &&
           (evidence ? json_object_update(result, evidence) == 0
                     : mp_json_put(result, "sources", as_source(hit))) &&
           mp_describe_memory(result, hit);
}

bool mp_answer_recall(mp_answer *answer)
{
    const json_t *hits = json_object_get(answer->result, "items");
    answer->structured = json_pack("{s:[]}", "results");
    bool ok = answer->structured != NULL;
    for (size_t i = 0; ok && i < json_array_size(hits); i++)
        ok = add_result(json_object_get(answer->structured, "results"), json_array_get(hits, i));
    return ok && mp_answer_hits(answer, MP_SHOW_EXCERPTS);
}

bool mp_answer_ingest(mp_answer *answer)
{
    mp_print_write(answer);
    answer->structured =
        json_pack("{s:b,s:o}", "stored", mp_json_flag(answer->result, "stored"), "sourceId",
                  mp_json_text_or_null(mp_json_text(answer->result, "id")));
    return answer->structured != NULL;
}

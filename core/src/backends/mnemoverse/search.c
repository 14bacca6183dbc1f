#include "backends/hosted/record.h"
#include "backends/mnemoverse/atom.h"
#include "backends/mnemoverse/mnemoverse.h"

static double score_at(const json_t *hits, size_t index)
{
    return json_number_value(json_object_get(json_array_get(hits, index), "score"));
}

/* The service adds linked memories beyond `top_k`, and those to go are the weakest, not the last.
 */
static bool drop_weakest(json_t *hits, size_t limit)
{
    bool has_surplus = json_array_size(hits) > limit;
    while (json_array_size(hits) > limit) {
        size_t weakest = 0;
        for (size_t i = 1; i < json_array_size(hits); i++)
            weakest = score_at(hits, i) <= score_at(hits, weakest) ? i : weakest;
        json_array_remove(hits, weakest);
    }
    return has_surplus;
}

static mp_step take_hits(mp_task *task, json_t *answer)
{
    enum { MOST_WEIGHED = 2000 }; /* Bounds the quadratic work that an odd answer can cause. */
    json_t *hits = mp_atom_list(task, answer);
    if (!hits)
        return MP_STEP_FAILED;
    bool more = json_array_size(hits) <= MOST_WEIGHED &&
                drop_weakest(hits, (size_t)mp_json_int(task->args, "limit"));
    if (mp_record_finish_search(task, hits) != MP_STEP_DONE)
        return MP_STEP_FAILED;
    if (more && !mp_json_put(task->result, "more", json_true()))
        return mp_task_finish(task, NULL);
    return mp_mnemoverse_explain(task);
}

mp_step mp_mnemoverse_search(mp_task *task)
{
    const json_t *args = task->args;
    json_t *diversity = json_object_get(args, "diversity");
    json_t *body =
        json_pack("{s:O,s:O,s:b,s:O*,s:O*,s:O*}", "query", json_object_get(args, "query"), "top_k",
                  json_object_get(args, "limit"), "include_associations", true, "order_by",
                  json_object_get(args, "order_by"), "diversity",
                  json_number_value(diversity) > 0 ? diversity : NULL, "include_history",
                  mp_json_flag(args, "include_superseded") ? json_true() : NULL);
    return mp_http_send(task,
                        (mp_http){"POST", mp_atom_filtered(task, body), MP_READ, .then = take_hits},
                        "/memory/read");
}

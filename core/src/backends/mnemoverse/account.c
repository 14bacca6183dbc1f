/* What the service keeps for a whole account, or a whole room: counts, ratings, links, secrets. */
#include "backends/mnemoverse/mnemoverse.h"
#include "backends/mnemoverse/shape.h"
#include "base/id.h"

static mp_step take_stats(mp_task *task, json_t *answer)
{
    static const mp_field shape[] = {
        {"total_atoms", MP_INTEGER, .required = true, .as = "memories"},
        {"domains", MP_STRINGS, .required = true},
        {"episodes", .type = MP_INTEGER},
        {"prototypes", .type = MP_INTEGER},
        {"hebbian_edges", .type = MP_INTEGER},
        {"avg_valence", .type = MP_NUMBER},
        {"avg_importance", .type = MP_NUMBER},
        {0},
    };
    if (mp_shape_finish(task, shape, answer) != MP_STEP_DONE)
        return MP_STEP_FAILED;
    json_t *domains = json_object_get(task->result, "domains");
    for (size_t i = 0; i < json_array_size(domains); i++) {
        if (json_array_set_new(domains, i, json_pack("{s:O}", "name", json_array_get(domains, i))))
            return mp_task_finish(task, NULL);
    }
    return MP_STEP_DONE;
}

mp_step mp_mnemoverse_stats(mp_task *task)
{
    if (!task->domain)
        return mp_http_send(task, (mp_http){"GET", MP_NO_BODY, MP_READ, .then = take_stats},
                            "/memory/stats");
    mp_error_set(task->err, MP_UNSUPPORTED,
                 "Mnemoverse counts only the whole account; leave `domain` out");
    return MP_STEP_FAILED;
}

/* The service ignores a domain that is not a room. A model with no pin has the whole account
 * anyway, but code that names a user expects to get that user alone. */
static bool check_reach(mp_task *task)
{
    return !task->domain || mp_domain_is_room(task->domain) || task->is_for_model ||
           mp_fail(task->err, MP_UNSUPPORTED,
                   "Mnemoverse can keep this to a room, but not to a domain; leave `domain` out");
}

static mp_step take_feedback(mp_task *task, json_t *answer)
{
    static const mp_field shape[] = {
        {"updated_count", MP_INTEGER, .required = true},
        {"avg_valence", .type = MP_NUMBER},
        {"coactivation_edges", .type = MP_INTEGER},
        {0},
    };
    return mp_shape_finish(task, shape, answer);
}

/* One id that is not a UUID would have the service refuse them all. */
static json_t *possible_ids(const json_t *ids)
{
    json_t *kept = json_array();
    for (size_t i = 0; i < json_array_size(ids); i++) {
        mp_id id;
        if (mp_id_parse(json_string_value(json_array_get(ids, i)), &id) &&
            !mp_json_push(kept, json_string(mp_id_format(id).text))) {
            json_decref(kept);
            return NULL;
        }
    }
    return kept;
}

mp_step mp_mnemoverse_feedback(mp_task *task)
{
    if (!check_reach(task))
        return MP_STEP_FAILED;
    json_t *ids = possible_ids(json_object_get(task->args, "ids"));
    if (ids && !json_array_size(ids)) {
        json_decref(ids);
        return mp_task_finish(task, json_pack("{s:i}", "updated_count", 0));
    }
    json_t *body = json_pack("{s:o,s:O,s:O*}", "atom_ids", ids, "outcome",
                             json_object_get(task->args, "outcome"), "domain",
                             json_object_get(task->args, "domain"));
    return mp_http_send(task, (mp_http){"POST", body, MP_CHANGE, .then = take_feedback},
                        "/memory/feedback");
}

static mp_step take_graph(mp_task *task, json_t *answer)
{
    static const mp_field node[] = {
        {"concept", MP_STRING, .required = true},
        {"degree", MP_INTEGER, .required = true},
        {0},
    };
    static const mp_field edge[] = {
        {"source", MP_STRING, .required = true},
        {"target", MP_STRING, .required = true},
        {"weight", MP_NUMBER, .required = true},
        {"valence", MP_NUMBER, .required = true},
        {"count", MP_INTEGER, .required = true},
        {"updated_at", MP_STRING, .required = true},
        {0},
    };
    static const mp_field shape[] = {
        {"nodes", MP_ARRAY, .required = true, .items = node},
        {"edges", MP_ARRAY, .required = true, .items = edge},
        {"truncated", MP_BOOLEAN, .required = true},
        {"min_weight_applied", MP_NUMBER, .required = true},
        {0},
    };
    return mp_shape_finish(task, shape, answer);
}

mp_step mp_mnemoverse_graph(mp_task *task)
{
    if (!check_reach(task))
        return MP_STEP_FAILED;
    return mp_http_send(task,
                        (mp_http){"POST", json_incref(task->args), MP_READ, .then = take_graph},
                        "/memory/graph");
}

static mp_step take_secrets(mp_task *task, json_t *answer)
{
    static const mp_field shape[] = {
        {"alias", MP_NAME, .required = true},
        {"context", MP_NAME, .required = true},
        {"concepts", MP_STRINGS, .required = true},
        {0},
    };
    const json_t *rows = json_object_get(answer, "secrets");
    if (!json_is_array(rows))
        return mp_http_unreadable(task, "a valid `secrets`");
    mp_step step = mp_task_finish(task, json_pack("{s:[]}", "secrets"));
    for (size_t i = 0; step == MP_STEP_DONE && i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (mp_shape_fits(shape, row) &&
            !mp_json_push(json_object_get(task->result, "secrets"), mp_shape_pick(shape, row)))
            step = mp_task_finish(task, NULL);
    }
    return step;
}

mp_step mp_mnemoverse_list_secrets(mp_task *task)
{
    return mp_http_send(task, (mp_http){"GET", MP_NO_BODY, MP_READ, .then = take_secrets},
                        "/vault/secrets");
}

/* Writing. The task's state holds all that is fixed before the first try:
 *   points     the data points to send, by id
 *   audiences  the private audiences that they name: slug to identity
 *   results    {stored, id} for each memory */
#include "backends/past/past.h"

enum { MAX_BATCH = 1000 };

static bool add_metadata(const mp_task *task, json_t *point, const json_t *memory)
{
    static const char *const carried[] = {"ref", "speaker", "author", "concepts", NULL};
    json_t *metadata = mp_record_metadata(memory, carried + mp_past_is_verbatim(task));
    if (!metadata || json_object_size(metadata))
        return mp_json_put(point, "metadata", metadata);
    json_decref(metadata);
    return true;
}

static bool add_readers(const mp_task *task, json_t *point, const char *domain)
{
    const json_t *options = task->target->options;
    bool is_anonymous = mp_past_is_verbatim(task) && !task->target->is_pinned &&
                        strcmp(domain, MP_DEFAULT_DOMAIN) == 0;
    if (!is_anonymous && !mp_json_put(point, "identity", mp_past_identity(domain)))
        return false;
    if (json_object_get(options, "audience") || json_is_false(json_object_get(options, "private")))
        return mp_json_copy(point, "audience", options, "audience");
    return mp_json_put(point, "audience", mp_past_private_audience(domain)) &&
           mp_json_put(mp_task_state(task, "audiences"), mp_json_text(point, "audience"),
                       mp_past_identity(domain));
}

/* A ref may be stored already. The service keeps the first time of an id that comes with none, and
 * answers `unchanged`, whereas a new time would make a new revision and be charged for. */
static bool add_time(const mp_task *task, json_t *point, const json_t *memory)
{
    if (json_object_get(memory, "timestamp"))
        return mp_json_carry(point, "timestamp", memory, "timestamp");
    if (json_object_get(memory, "ref") && !json_object_get(memory, "idempotency_key"))
        return true;
    return mp_json_put(point, "timestamp", json_string(mp_time_format(task->now).text));
}

/* A ref gets no key of ours: a replayed receipt would hide that nothing new was stored. */
static bool add_key(json_t *point, const json_t *memory)
{
    if (json_object_get(memory, "idempotency_key") || json_object_get(memory, "ref"))
        return mp_json_carry(point, "idempotencyKey", memory, "idempotency_key");
    return mp_json_carry(point, "idempotencyKey", point, "id");
}

static bool check_key(mp_task *task, const json_t *memory, bool is_alone)
{
    if (!json_object_get(memory, "idempotency_key") || (is_alone && mp_past_is_verbatim(task)))
        return true;
    return mp_fail(task->err, MP_UNSUPPORTED,
                   "`idempotency_key` is for a single write with `verbatim_ids`; use `ref`");
}

static bool plan_memory(mp_task *task, const json_t *memory, bool is_alone)
{
    json_t *content = json_object_get(memory, "content");
    json_t *result = json_pack("{s:b,s:o}", "stored", false, "id", mp_past_source_id(task, memory));
    if (!mp_json_push(mp_task_state(task, "results"), result))
        return mp_no_memory(task->err);
    const char *id = mp_json_text(result, "id");
    json_t *point = json_object_get(mp_task_state(task, "points"), id);
    if (point)
        return json_equal(content, json_object_get(point, "content")) ||
               mp_fail(task->err, MP_CONFLICT, "an earlier item has this `ref` and other content");
    point = json_pack("{s:O,s:s,s:O*}", "content", content, "id", id, "label",
                      json_object_get(memory, "label"));
    return (mp_json_put(mp_task_state(task, "points"), id, point) &&
            add_readers(task, point, mp_json_text(memory, "domain")) &&
            add_time(task, point, memory) && add_metadata(task, point, memory) &&
            (!is_alone || add_key(point, memory))) ||
           mp_no_memory(task->err);
}

static mp_step finish(mp_task *task)
{
    return mp_task_finish(task, json_pack("{s:O}", "items", mp_task_state(task, "results")));
}

static bool is_batch(const mp_task *task)
{
    return json_array_size(mp_task_state(task, "results")) > 1;
}

/* Receipts come in the order of the points, each of which belongs to the first result of its id. */
static mp_step take_receipt(mp_task *task, json_t *answer)
{
    const json_t *memories = json_object_get(task->args, "items");
    json_t *points = mp_task_state(task, "points");
    size_t taken = 0;
    for (size_t i = 0; i < json_array_size(memories); i++) {
        json_t *result = json_array_get(mp_task_state(task, "results"), i);
        if (json_object_del(points, mp_json_text(result, "id")) != 0)
            continue;
        const json_t *receipt =
            is_batch(task) ? json_array_get(json_object_get(answer, "items"), taken++) : answer;
        if (!mp_json_text(receipt, "sourceId"))
            return mp_http_unreadable(task, "a `sourceId` for each memory");
        /* A fresh id can only be known from an earlier try of this very call. */
        bool is_new = !mp_json_flag(receipt, "unchanged") ||
                      !json_object_get(json_array_get(memories, i), "ref");
        if (!mp_json_put(result, "stored", json_boolean(is_new)) ||
            (mp_past_is_verbatim(task) && !mp_json_carry(result, "id", receipt, "sourceId")))
            return mp_task_finish(task, NULL);
    }
    return finish(task);
}

static mp_step send_points(mp_task *task);

static mp_step after_audience(mp_task *task, json_t *answer);

static mp_step make_next_audience(mp_task *task)
{
    void *next = json_object_iter(mp_task_state(task, "audiences"));
    if (!next)
        return send_points(task);
    json_t *body =
        json_pack("{s:s,s:[O]}", "kind", "fixed", "identities", json_object_iter_value(next));
    return mp_http_send(task, (mp_http){"PUT", body, MP_REPEATABLE_CHANGE, .then = after_audience},
                        "/api/v1/audiences/%s", json_object_iter_key(next));
}

static mp_step after_audience(mp_task *task, json_t *answer)
{
    json_t *audiences = mp_task_state(task, "audiences");
    (void)answer;
    json_object_del(audiences, json_object_iter_key(json_object_iter(audiences)));
    return make_next_audience(task);
}

/* An audience is made only when the service says that it is unknown. That costs two more requests
 * once for a domain, where making it first would cost one for every client. */
static mp_step make_audiences_if_unknown(mp_task *task)
{
    if (strcmp(task->err->http.service_code, "audience-unknown") != 0 ||
        !json_object_size(mp_task_state(task, "audiences")))
        return MP_STEP_FAILED;
    return make_next_audience(task);
}

static json_t *batch_of(json_t *points)
{
    json_t *body = json_pack("{s:[]}", "items");
    for (void *it = json_object_iter(points); it; it = json_object_iter_next(points, it)) {
        if (json_array_append(json_object_get(body, "items"), json_object_iter_value(it)) != 0) {
            json_decref(body);
            return NULL;
        }
    }
    return body;
}

static mp_step send_points(mp_task *task)
{
    json_t *points = mp_task_state(task, "points");
    mp_http http = {"POST", NULL, MP_REPEATABLE_CHANGE, take_receipt,
                    .otherwise = make_audiences_if_unknown};
    if (is_batch(task)) {
        http.body = batch_of(points);
        return mp_http_send(task, http, "/api/v1/ingest/batch");
    }
    http.body = json_incref(json_object_iter_value(json_object_iter(points)));
    return mp_http_send(task, http, "/api/v1/ingest");
}

mp_step mp_past_ingest(mp_task *task)
{
    const json_t *memories = json_object_get(task->args, "items");
    size_t count = json_array_size(memories);
    if (count > MAX_BATCH) {
        mp_error_set(task->err, MP_TOO_LARGE,
                     "past.dev takes up to 1,000 memories at once; send them in parts");
        return MP_STEP_FAILED;
    }
    task->state = json_pack("{s:{},s:{},s:[]}", "points", "audiences", "results");
    if (!task->state)
        return mp_task_finish(task, NULL);
    for (size_t i = 0; i < count; i++) {
        const json_t *memory = json_array_get(memories, i);
        if (!check_key(task, memory, count == 1) || !plan_memory(task, memory, count == 1)) {
            task->failed_item = i + 1;
            return MP_STEP_FAILED;
        }
    }
    return count ? send_points(task) : finish(task);
}

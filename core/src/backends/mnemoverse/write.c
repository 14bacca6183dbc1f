/* One memory goes by itself, and more in batches. The result grows by one outcome for each. */
#include "backends/hosted/failure.h"
#include "backends/hosted/record.h"
#include "backends/mnemoverse/atom.h"
#include "backends/mnemoverse/mnemoverse.h"
#include "backends/mnemoverse/shape.h"

enum { BATCH_SIZE = 100 };

static mp_step write_next(mp_task *task);

static size_t done_count(const mp_task *task)
{
    return json_array_size(json_object_get(task->result, "items"));
}

static size_t item_count(const mp_task *task)
{
    return json_array_size(json_object_get(task->args, "items"));
}

static const json_t *item_at(const mp_task *task, size_t index)
{
    return json_array_get(json_object_get(task->args, "items"), index);
}

static size_t next_batch_size(const mp_task *task)
{
    size_t left = item_count(task) - done_count(task);
    return left < BATCH_SIZE ? left : BATCH_SIZE;
}

/* The service's refs span the account, so ours covers the domain. It covers the content too: the
 * service may answer a known ref with the old atom, which would acknowledge text that it lost. */
static json_t *external_ref(const json_t *memory)
{
    mp_digest place = mp_digest_of(mp_json_text(memory, "domain"), mp_json_text(memory, "ref"));
    return json_pack("s+", "mempin-",
                     mp_digest_of(place.text, mp_json_text(memory, "content")).text);
}

static json_t *write_body(const json_t *memory)
{
    static const char *const riders[] = {"timestamp", "speaker", "author", "label", "ref", NULL};
    mp_alias alias;
    json_t *metadata = mp_record_metadata(memory, riders);
    json_t *body =
        json_pack("{s:O,s:[],s:s,s:O*}", "content", json_object_get(memory, "content"), "concepts",
                  "domain", mp_atom_domain(mp_json_text(memory, "domain"), &alias), "metadata",
                  json_object_size(metadata) ? metadata : NULL);
    bool ok =
        metadata && mp_json_carry(body, "concepts", memory, "concepts") &&
        (!mp_json_text(memory, "ref") || mp_json_put(body, "external_ref", external_ref(memory)));
    json_decref(metadata);
    return mp_json_keep_if(ok, body);
}

static bool add_outcome(mp_task *task, json_t *outcome)
{
    return mp_json_push(json_object_get(task->result, "items"), outcome) || mp_no_memory(task->err);
}

static bool take_outcome(mp_task *task, const json_t *answer)
{
    const mp_field shape[] = {
        {"stored", MP_BOOLEAN, .required = true},
        {"atom_id", MP_NAME, .required = mp_json_flag(answer, "stored"), .as = "id"},
        {"reason", .type = MP_NAME},
        {"importance", .type = MP_NUMBER},
        {0},
    };
    if (!mp_shape_check(task, shape, answer))
        return false;
    json_t *outcome = mp_shape_pick(shape, answer);
    if (json_object_get(outcome, "id") || mp_json_put(outcome, "id", json_null()))
        return add_outcome(task, outcome);
    json_decref(outcome);
    return mp_no_memory(task->err);
}

static mp_step fail_partway(mp_task *task)
{
    mp_failure_add_progress(task->err, done_count(task));
    return MP_STEP_FAILED;
}

static mp_step take_repeat(mp_task *task, json_t *atom)
{
    const char *id = mp_json_text(atom, "id");
    if (!id)
        return mp_http_unreadable(task, "a valid `id`");
    return add_outcome(task, json_pack("{s:b,s:s}", "stored", false, "id", id)) ? write_next(task)
                                                                                : MP_STEP_FAILED;
}

/* The next item was refused. If its ref is stored, that was a repeat and all is well. */
static mp_step look_for_repeat(mp_task *task, mp_step (*otherwise)(mp_task *))
{
    json_t *body =
        json_pack("{s:o}", "external_ref", external_ref(item_at(task, done_count(task))));
    return mp_http_send(task, (mp_http){"POST", body, MP_READ, take_repeat, .otherwise = otherwise},
                        "/memory/atoms/by-external-ref");
}

static mp_step take_one(mp_task *task, json_t *answer)
{
    return take_outcome(task, answer) ? MP_STEP_DONE : MP_STEP_FAILED;
}

static mp_step after_refusal(mp_task *task)
{
    const json_t *memory = item_at(task, 0);
    if (task->err->code != MP_CONFLICT || !mp_json_text(memory, "ref"))
        return MP_STEP_FAILED;
    if (!mp_domain_is_room(mp_json_text(memory, "domain")))
        return look_for_repeat(task, NULL);
    /* A room's atoms cannot be looked up. */
    return add_outcome(task, json_pack("{s:b,s:n}", "stored", false, "id")) ? MP_STEP_DONE
                                                                            : MP_STEP_FAILED;
}

/* `state` holds what the service has said of each batched item so far. */
static const json_t *next_row(const mp_task *task)
{
    return json_array_get(task->state, done_count(task));
}

static mp_step fail_row(mp_task *task)
{
    *task->err = (mp_error){0};
    mp_error_set(task->err, MP_SERVICE_ERROR,
                 "Mnemoverse refused this item (\"%.300s\"); those before it were written, and "
                 "some after it may have been",
                 mp_json_text(next_row(task), "error"));
    task->failed_item = done_count(task) + 1;
    return MP_STEP_FAILED;
}

static mp_step after_failed_lookup(mp_task *task)
{
    return task->err->code == MP_NOT_FOUND ? fail_row(task) : fail_partway(task);
}

static mp_step take_batch(mp_task *task, json_t *answer)
{
    json_t *rows = json_object_get(answer, "results");
    if (json_array_size(rows) != next_batch_size(task)) {
        mp_http_unreadable(task, "one of `results` for each item");
        return fail_partway(task);
    }
    if (!task->state)
        task->state = json_array();
    return json_array_extend(task->state, rows) == 0 ? write_next(task)
                                                     : mp_task_finish(task, NULL);
}

static mp_step send_batch(mp_task *task)
{
    json_t *bodies = json_array();
    bool all_have_refs = true;
    for (size_t i = 0; bodies && i < next_batch_size(task); i++) {
        const json_t *memory = item_at(task, done_count(task) + i);
        all_have_refs &= mp_json_text(memory, "ref") != NULL;
        if (!mp_json_push(bodies, write_body(memory))) {
            json_decref(bodies);
            bodies = NULL;
        }
    }
    mp_http http = {"POST", json_pack("{s:o}", "items", bodies),
                    all_have_refs ? MP_REPEATABLE_CHANGE : MP_CHANGE, take_batch,
                    .otherwise = fail_partway};
    return mp_http_send(task, http, "/memory/write-batch");
}

static mp_step write_next(mp_task *task)
{
    for (const json_t *row; (row = next_row(task));) {
        const char *error = mp_json_text(row, "error");
        if (error && *error)
            return mp_json_text(item_at(task, done_count(task)), "ref")
                       ? look_for_repeat(task, after_failed_lookup)
                       : fail_row(task);
        if (!take_outcome(task, row))
            return fail_partway(task);
    }
    return next_batch_size(task) ? send_batch(task) : MP_STEP_DONE;
}

mp_step mp_mnemoverse_write(mp_task *task)
{
    if (mp_task_finish(task, json_pack("{s:[]}", "items")) != MP_STEP_DONE)
        return MP_STEP_FAILED;
    if (item_count(task) != 1)
        return write_next(task);
    const json_t *memory = item_at(task, 0);
    mp_safety safety = mp_json_text(memory, "ref") ? MP_REPEATABLE_CHANGE : MP_CHANGE;
    return mp_http_send(
        task, (mp_http){"POST", write_body(memory), safety, take_one, .otherwise = after_refusal},
        "/memory/write");
}

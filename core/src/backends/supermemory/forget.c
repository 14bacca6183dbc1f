/* Forgetting. Deleting a document takes its chunks and facts with it. The service reports failures
 * inside a success, in words alone, so each id that it did not delete is looked up: a document that
 * is still there is an error, and anything else may be a fact's id. The task's state holds:
 *   ids, refused, facts   the ids still to delete, to look up, and to forget as facts
 *   erased                how many have gone */
#include "backends/supermemory/supermemory.h"

static mp_step go_on(mp_task *task);

static mp_step finish(mp_task *task)
{
    return mp_task_finish(task, json_pack("{s:O}", "erased", mp_task_state(task, "erased")));
}

static mp_step after_failure(mp_task *task)
{
    return mp_supermemory_if_missing(task, finish);
}

static bool add_count(mp_task *task, const json_t *answer)
{
    const json_t *count = json_object_get(answer, "count");
    json_int_t more = json_integer_value(count);
    return json_is_integer(count) && more >= 0 && more <= MP_SUPERMEMORY_PAGE &&
           json_integer_set(mp_task_state(task, "erased"),
                            mp_json_int(task->state, "erased") + more) == 0;
}

static mp_step take_forgotten(mp_task *task, json_t *answer)
{
    return add_count(task, answer) ? go_on(task) : mp_http_unreadable(task, "a `count`");
}

static mp_step take_deleted(mp_task *task, json_t *answer)
{
    const json_t *errors = json_object_get(answer, "errors");
    if (!add_count(task, answer))
        return mp_http_unreadable(task, "a `count`");
    for (size_t i = 0; i < json_array_size(errors); i++) {
        if (!mp_json_text(json_array_get(errors, i), "id") || i == MP_SUPERMEMORY_PAGE)
            return mp_http_unreadable(task, "an `id` for each of its `errors`");
        if (json_array_append(mp_task_state(task, "refused"), json_array_get(errors, i)) != 0)
            return mp_task_finish(task, NULL);
    }
    return go_on(task);
}

static mp_step fail_as_still_there(mp_task *task, json_t *answer)
{
    const json_t *refusal = json_array_get(mp_task_state(task, "refused"), 0);
    const char *reason = mp_json_text(refusal, "error");
    (void)answer;
    mp_error_set(task->err, MP_SERVICE_ERROR,
                 "Supermemory did not delete %.255s (\"%.200s\"); forget the same ids again later",
                 mp_json_text(refusal, "id"), reason ? reason : "no reason given");
    return MP_STEP_FAILED;
}

static mp_step note_if_missing(mp_task *task)
{
    if (!mp_supermemory_was_missing(task))
        return MP_STEP_FAILED;
    json_t *id = json_object_get(json_array_get(mp_task_state(task, "refused"), 0), "id");
    if (json_array_append(mp_task_state(task, "facts"), id) != 0)
        return mp_task_finish(task, NULL);
    json_array_remove(mp_task_state(task, "refused"), 0);
    return go_on(task);
}

/* Sends as many of `ids` as one request may hold, and takes them off the list. */
static mp_step delete_some(mp_task *task, json_t *ids, const char *kind,
                           mp_step (*then)(mp_task *task, json_t *answer))
{
    json_t *body = json_pack("{s:[]}", "ids");
    for (size_t i = 0; i < MP_SUPERMEMORY_PAGE && json_array_size(ids); i++) {
        if (json_array_append(json_object_get(body, "ids"), json_array_get(ids, 0)) != 0) {
            json_decref(body);
            return mp_task_finish(task, NULL);
        }
        json_array_remove(ids, 0);
    }
    mp_http http = {"DELETE", body, MP_REPEATABLE_CHANGE, then, .otherwise = after_failure};
    return mp_http_send(task, http, "/ns/%s/%s", MP_NAMESPACE_OF(task), kind);
}

static mp_step go_on(mp_task *task)
{
    const char *refused = mp_json_text(json_array_get(mp_task_state(task, "refused"), 0), "id");
    if (json_array_size(mp_task_state(task, "ids")))
        return delete_some(task, mp_task_state(task, "ids"), "document", take_deleted);
    if (refused) {
        mp_http http = {"GET", MP_NO_BODY, MP_READ, fail_as_still_there,
                        .otherwise = note_if_missing};
        return mp_http_send(task, http, "/ns/%s/document/%s", MP_NAMESPACE_OF(task), refused);
    }
    if (json_array_size(mp_task_state(task, "facts")))
        return delete_some(task, mp_task_state(task, "facts"), "memories", take_forgotten);
    return finish(task);
}

mp_step mp_supermemory_forget(mp_task *task)
{
    task->state = json_pack("{s:o,s:[],s:[],s:i}", "ids", mp_record_ids(task), "refused", "facts",
                            "erased", 0);
    return task->state ? go_on(task) : mp_task_finish(task, NULL);
}

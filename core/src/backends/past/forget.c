/* Deleting. The task's state is the ids that are left, and its phase counts those deleted. */
#include "backends/past/past.h"

static bool is_unknown_id(const mp_task *task)
{
    return strcmp(task->err->http.service_code, "data-point-not-found") == 0;
}

static mp_step delete_next(mp_task *task);

static mp_step after_one(mp_task *task, json_t *answer)
{
    if (!json_is_array(json_object_get(answer, "ids")))
        return mp_http_unreadable(task, "the deleted `ids`");
    task->phase++;
    json_array_remove(task->state, 0);
    return delete_next(task);
}

static mp_step skip_if_unknown(mp_task *task)
{
    if (!is_unknown_id(task))
        return MP_STEP_FAILED;
    json_array_remove(task->state, 0);
    return delete_next(task);
}

static mp_step delete_next(mp_task *task)
{
    const char *id = json_string_value(json_array_get(task->state, 0));
    if (!id)
        return mp_task_finish(task, json_pack("{s:i}", "erased", task->phase));
    mp_http http = {"DELETE", MP_NO_BODY, MP_REPEATABLE_CHANGE, after_one,
                    .otherwise = skip_if_unknown};
    return mp_http_send(task, http, "/api/v1/data-points/%s", id);
}

static mp_step after_all(mp_task *task, json_t *answer)
{
    const json_t *ids = json_object_get(answer, "ids");
    if (!json_is_array(ids))
        return mp_http_unreadable(task, "the deleted `ids`");
    return mp_task_finish(task, json_pack("{s:I}", "erased", (json_int_t)json_array_size(ids)));
}

/* One unknown id makes the service delete none, and it does not say which. */
static mp_step go_one_by_one(mp_task *task)
{
    return is_unknown_id(task) ? delete_next(task) : MP_STEP_FAILED;
}

mp_step mp_past_forget(mp_task *task)
{
    if (task->domain && mp_past_is_verbatim(task)) {
        mp_error_set(task->err, MP_UNSUPPORTED,
                     "with `verbatim_ids` an id does not say whose it is; forget with no `domain`");
        return MP_STEP_FAILED;
    }
    task->state = mp_record_ids(task);
    if (!task->state)
        return mp_task_finish(task, NULL);
    for (size_t i = json_array_size(task->state); task->domain && i--;) {
        if (!mp_past_owns(task->domain, json_string_value(json_array_get(task->state, i))))
            json_array_remove(task->state, i);
    }
    if (json_array_size(task->state) < 2)
        return delete_next(task);
    mp_http http = {"POST", json_pack("{s:O}", "ids", task->state), MP_REPEATABLE_CHANGE, after_all,
                    .otherwise = go_one_by_one};
    return mp_http_send(task, http, "/api/v1/data-points/delete");
}

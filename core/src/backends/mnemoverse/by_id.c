/* `get`, `forget` and `erase`. Ids span the account, so an atom is read before it is trusted to be
 * in the task's domain. */
#include <inttypes.h>

#include "backends/mnemoverse/atom.h"
#include "backends/mnemoverse/mnemoverse.h"
#include "backends/mnemoverse/shape.h"
#include "base/id.h"

static const mp_field atom_shape[] = {
    {"id", MP_STRING, .required = true},
    {"content", MP_STRING, .required = true},
    {"domain", MP_STRING, .required = true},
    {0},
};

static const mp_field deleted_shape[] = {
    {"deleted", MP_INTEGER, .required = true, .as = "erased"},
    {0},
};

/* These routes do not see rooms, and their "nothing there" would be untrue. */
static bool check_not_room(mp_task *task)
{
    return !mp_domain_is_room(task->domain) ||
           mp_fail(task->err, MP_UNSUPPORTED,
                   "Mnemoverse cannot fetch by id or delete in a room; its owner can archive it "
                   "in the console");
}

/* Leaves no trace that would tell another domain's id from an unknown one. */
static void drop_answer(mp_task *task)
{
    mp_http_free(task->http);
    task->http = NULL;
    *task->err = (mp_error){0};
}

static mp_step fail_unknown(mp_task *task)
{
    drop_answer(task);
    mp_fail_as_unknown_id(task->err);
    return MP_STEP_FAILED;
}

static mp_step take_atom(mp_task *task, json_t *atom)
{
    if (!mp_shape_check(task, atom_shape, atom))
        return MP_STEP_FAILED;
    return mp_atom_is_within(task, atom) ? mp_task_finish(task, mp_atom_memory(task, atom, "id"))
                                         : fail_unknown(task);
}

static mp_step after_failed_get(mp_task *task)
{
    return task->err->code == MP_NOT_FOUND ? fail_unknown(task) : MP_STEP_FAILED;
}

mp_step mp_mnemoverse_get(mp_task *task)
{
    mp_id id;
    if (!check_not_room(task))
        return MP_STEP_FAILED;
    if (!mp_id_parse(mp_json_text(task->args, "id"), &id))
        return fail_unknown(task);
    return mp_http_send(
        task, (mp_http){"GET", MP_NO_BODY, MP_READ, take_atom, .otherwise = after_failed_get},
        "/memory/atoms/%s", mp_id_format(id).text);
}

static mp_step forget_next(mp_task *task);

/* `phase` counts the ids that have been started on. */
static const char *current_id(const mp_task *task)
{
    return json_string_value(
        json_array_get(json_object_get(task->args, "ids"), (size_t)task->phase - 1));
}

static mp_step skip_or_fail(mp_task *task)
{
    int64_t erased = mp_json_int(task->result, "erased");
    if (task->err->code == MP_NOT_FOUND) {
        drop_answer(task);
        return forget_next(task);
    }
    if (erased)
        mp_error_prefix(task->err, "after erasing %" PRId64 ": ", erased);
    return MP_STEP_FAILED;
}

static mp_step count_deleted(mp_task *task, json_t *answer)
{
    json_t *erased = json_object_get(task->result, "erased");
    if (!mp_shape_check(task, deleted_shape, answer))
        return skip_or_fail(task);
    json_integer_set(erased, json_integer_value(erased) + (mp_json_int(answer, "deleted") > 0));
    return forget_next(task);
}

static mp_step send_for_current(mp_task *task, mp_http http)
{
    mp_id id = {{0}};
    mp_id_parse(current_id(task), &id);
    http.otherwise = skip_or_fail;
    return mp_http_send(task, http, "/memory/atoms/%s", mp_id_format(id).text);
}

static mp_step delete_current(mp_task *task)
{
    return send_for_current(
        task, (mp_http){"DELETE", MP_NO_BODY, MP_REPEATABLE_CHANGE, .then = count_deleted});
}

static mp_step delete_if_within(mp_task *task, json_t *atom)
{
    if (!mp_shape_check(task, atom_shape, atom))
        return skip_or_fail(task);
    if (mp_atom_is_within(task, atom))
        return delete_current(task);
    drop_answer(task);
    return forget_next(task);
}

static mp_step forget_next(mp_task *task)
{
    mp_id id;
    do
        task->phase++;
    while (current_id(task) && !mp_id_parse(current_id(task), &id));
    if (!current_id(task))
        return MP_STEP_DONE;
    if (!task->domain)
        return delete_current(task);
    return send_for_current(task, (mp_http){"GET", MP_NO_BODY, MP_READ, .then = delete_if_within});
}

mp_step mp_mnemoverse_forget(mp_task *task)
{
    if (!check_not_room(task) ||
        mp_task_finish(task, json_pack("{s:i}", "erased", 0)) != MP_STEP_DONE)
        return MP_STEP_FAILED;
    return forget_next(task);
}

static mp_step take_erased(mp_task *task, json_t *answer)
{
    return mp_shape_finish(task, deleted_shape, answer);
}

mp_step mp_mnemoverse_erase(mp_task *task)
{
    mp_alias alias;
    if (!check_not_room(task))
        return MP_STEP_FAILED;
    return mp_http_send(task,
                        (mp_http){"DELETE", MP_NO_BODY, MP_REPEATABLE_CHANGE, .then = take_erased},
                        "/memory/domain/%s", mp_atom_domain(task->domain, &alias));
}

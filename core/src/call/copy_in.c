/* `copy_in`. It checks a part, which an own store then takes in one step. A service gets writes,
 * each with a `ref`, so that sending one again stores nothing. The first task then holds the part,
 * with the tally as its state and the number of items that are done as its phase. */
#include "base/tally.h"
#include "call/copy_plan.h"
#include "call/flow.h"
#include "policy/memory.h"

mp_step mp_copy_run_own(mp_call *call, mp_op op)
{
    call->task.op = op;
    return mp_call_run_task(call, mp_call_finish_as_task);
}

static json_t *items_of(const mp_task *task)
{
    return json_object_get(task->args, "items");
}

/* A room's refs are each writer's own, and so may repeat. */
static json_t *as_write(const json_t *item)
{
    static const char *const dropped[] = {"id",       "domain", "writer",    "feedback",
                                          "kind",     "thread", "date_only", "updated_at",
                                          "standing", "source"};
    json_t *memory = json_object_get(item, "memory");
    json_t *write = mp_json_shallow_copy(memory);
    bool keeps_ref = json_object_get(memory, "ref") && !json_object_get(memory, "writer");
    if (!write || (!keeps_ref && !mp_json_carry(write, "ref", memory, "id"))) {
        json_decref(write);
        return NULL;
    }
    for (size_t i = 0; i < MP_COUNT(dropped); i++)
        json_object_del(write, dropped[i]);
    return write;
}

static mp_step send(mp_call *call, size_t count, mp_continuation *then)
{
    json_t *writes = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = mp_json_push(writes, as_write(json_array_get(items_of(&call->first),
                                                          (size_t)call->first.phase + i)));
    json_t *args =
        ok ? json_pack("{s:O,s:s}", "items", writes, "domain", call->first.domain) : NULL;
    json_decref(writes);
    return mp_call_perform_named(call, "write_many", args, then);
}

static void count_outcomes(mp_call *call)
{
    const json_t *outcomes = json_object_get(call->task.result, "items");
    for (size_t i = 0; i < json_array_size(outcomes); i++)
        mp_tally_add(call->first.state,
                     mp_json_flag(json_array_get(outcomes, i), "stored") ? MP_COPIED : MP_DUPLICATE,
                     1);
}

static bool blames_an_item(const mp_call *call)
{
    mp_code code = call->err.code;
    return code == MP_INVALID_ARGUMENT || code == MP_TOO_LARGE || code == MP_CONFLICT ||
           (call->task.failed_item && code != MP_OUT_OF_MEMORY);
}

static mp_step send_one(mp_call *call, bool unused);

static mp_step go_on_singly(mp_call *call)
{
    call->err = (mp_error){0};
    call->then = send_one;
    return MP_STEP_MORE;
}

static mp_step after_one(mp_call *call, bool succeeded)
{
    const json_t *item = json_array_get(items_of(&call->first), (size_t)call->first.phase++);
    if (succeeded)
        count_outcomes(call);
    else if (!blames_an_item(call) ||
             !mp_tally_refuse(call->first.state, "memory",
                              mp_json_text(json_object_get(item, "memory"), "id"),
                              call->err.message, &call->err))
        return MP_STEP_FAILED;
    return go_on_singly(call);
}

static mp_step send_one(mp_call *call, bool unused)
{
    (void)unused;
    if ((size_t)call->first.phase < json_array_size(items_of(&call->first)))
        return send(call, 1, after_one);
    return mp_call_finish(call, json_incref(call->first.state));
}

/* One memory that the service will not take must not keep the others out. */
static mp_step after_all(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return blames_an_item(call) ? go_on_singly(call) : MP_STEP_FAILED;
    count_outcomes(call);
    return mp_call_finish(call, json_incref(call->first.state));
}

static mp_step write_to_service(mp_call *call)
{
    mp_call_set_task_aside(call);
    const mp_task *first = &call->first;
    size_t count = json_array_size(items_of(first));
    bool can_take = first->domain && !mp_json_flag(first->args, "brings_rooms");
    if (can_take && count && !first->is_dry_run)
        return send(call, count, after_all);
    mp_tally_add(first->state, can_take ? MP_COPIED : MP_SKIPPED, count);
    return mp_call_finish(call, json_incref(first->state));
}

/* Adds it to `kept`, unless the target could not hold it. A service would bring back to life one
 * that is superseded. */
static bool check_item(mp_call *call, const json_t *given, json_t *kept)
{
    static const mp_field fields[] = {
        {"memory", MP_OBJECT, .required = true},
        {"seq", MP_INTEGER, .max = (double)(INT64_C(1) << 36)},
        {"vectors", .type = MP_ARRAY},
        {"sources", .type = MP_ARRAY},
        {0},
    };
    mp_error *err = &call->err;
    json_t *item = mp_fields_check(fields, given, (mp_checking){.source = MP_FROM_CODE}, err);
    if (!item)
        return false;
    json_t *memory = json_object_get(item, "memory");
    bool ok = true;
    if (!mp_memory_check_record(memory, NULL, call->repaired, err))
        ok = err->code != MP_OUT_OF_MEMORY &&
             mp_tally_refuse(call->task.state, "memory", mp_json_text(memory, "id"), err->message,
                             err);
    else if (!json_object_get(memory, "id"))
        ok = mp_fail_as_altered_part(err);
    else if (call->config->target.backend->service && mp_memory_is_superseded(memory))
        mp_tally_add(call->task.state, MP_SKIPPED, 1);
    else if (call->config->target.backend->service &&
             (mp_memory_is_hidden(memory) || json_object_get(memory, "expires_at")))
        ok = mp_tally_refuse(call->task.state, "memory", mp_json_text(memory, "id"),
                             "a service can neither hide a memory nor let it expire", err);
    else
        ok = json_array_append(kept, item) == 0 || mp_no_memory(err);
    json_decref(item);
    return ok;
}

static bool check_memories(mp_call *call)
{
    mp_task *task = &call->task;
    json_t *kept = json_array();
    bool ok = kept || mp_no_memory(&call->err);
    for (size_t i = 0; ok && i < json_array_size(items_of(task)); i++)
        ok = check_item(call, json_array_get(items_of(task), i), kept);
    if (ok)
        return mp_json_put(task->args, "items", kept) || mp_no_memory(&call->err);
    json_decref(kept);
    return false;
}

/* Lays the part's fields beside the arguments, whose `domain` comes first. */
static bool open_part(mp_call *call)
{
    static const mp_field fields[] = {
        {"kind", MP_STRING, .required = true}, {"account", MP_NAME, .required = true, .max = 255},
        {"domain", .type = MP_DOMAIN},         {"items", MP_ARRAY, .required = true},
        {"spaces", .type = MP_ARRAY},          {"total", .type = MP_INTEGER},
        {"is_open", .type = MP_BOOLEAN},       {0},
    };
    mp_task *task = &call->task;
    mp_checking how = {.source = MP_FROM_CODE, .repaired = call->repaired};
    json_t *part = mp_fields_check(fields, json_object_get(task->args, "part"), how, &call->err);
    if (!part)
        return false;
    const char *domain = mp_json_text(part, "domain");
    if (task->domain && !mp_json_is(json_object_get(part, "domain"), task->domain))
        json_object_del(part, "is_open"); /* Code has named this domain, and no model. */
    bool is_memories = mp_json_is(json_object_get(part, "kind"), "memories");
    bool ok = (is_memories == (domain != NULL) &&
               json_array_size(json_object_get(part, "items")) <= MP_PART_ITEMS) ||
              mp_fail_as_altered_part(&call->err);
    ok = ok && (is_memories || !task->domain ||
                mp_fail(&call->err, MP_INVALID_ARGUMENT,
                        "only memories can be copied into a `domain`; give one to copy_out too"));
    ok = ok && ((mp_json_put(task->args, "brings_rooms",
                             json_boolean(!task->domain && mp_domain_is_room(domain))) &&
                 mp_json_add_missing(task->args, part) && (task->state = mp_tally_new()) != NULL) ||
                mp_no_memory(&call->err));
    json_decref(part);
    task->domain = mp_json_text(task->args, "domain");
    return ok && (!is_memories || check_memories(call));
}

/* The forget or the erase that it becomes must reach an archived room, and make nothing private. */
static bool open_erasure(mp_call *call)
{
    static const mp_field fields[] = {
        {"kind", MP_STRING, .required = true}, {"account", MP_NAME, .required = true, .max = 255},
        {"of", MP_STRING, .required = true},   {"items", MP_ARRAY, .required = true},
        {"domain", .type = MP_DOMAIN},         {0},
    };
    mp_task *task = &call->task;
    mp_checking how = {.source = MP_FROM_CODE, .repaired = call->repaired};
    json_t *part = mp_fields_check(fields, json_object_get(task->args, "part"), how, &call->err);
    if (!part)
        return false;
    bool ok = mp_json_put(task->args, "brings_rooms", json_boolean(!task->domain)) &&
              mp_json_put(task->args, "is_open", json_true()) &&
              mp_json_carry(task->args, "ids", part, "items") &&
              mp_json_add_missing(task->args, part);
    json_decref(part);
    task->domain = mp_json_text(task->args, "domain");
    return ok || mp_no_memory(&call->err);
}

/* An empty or unrelated source lacks everything, and would wipe the target. */
static bool check_overlap(const mp_task *task, mp_error *err)
{
    return mp_json_int(task->args, "shared") > 0 ||
           mp_json_is(json_object_get(task->args, "of"), "leftovers") ||
           mp_fail(err, MP_CONFLICT,
                   "none of its memories is in the source, so nothing was removed or copied; check "
                   "the source's store, account and domain, or erase in the target itself");
}

static mp_step start_erasure(mp_call *call)
{
    if (!mp_copy_check_pruning(&call->config->target, &call->err) || !open_erasure(call) ||
        !check_overlap(&call->task, &call->err))
        return MP_STEP_FAILED;
    if (call->task.is_dry_run)
        return mp_call_finish(call, json_pack("{s:i}", "erased", 0));
    ++*call->context->removals;
    return mp_copy_run_own(call, MP_OP_COPY_IN);
}

mp_step mp_copy_in_start(mp_call *call)
{
    if (mp_json_is(json_object_get(json_object_get(call->task.args, "part"), "kind"), "erasure"))
        return start_erasure(call);
    if (!open_part(call))
        return MP_STEP_FAILED;
    return call->config->target.backend->service ? write_to_service(call)
                                                 : mp_copy_run_own(call, MP_OP_COPY_IN);
}

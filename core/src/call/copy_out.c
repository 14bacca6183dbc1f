/* `copy_out`. An own store does it in one step. A service is listed with `recent`, and the cursor
 * is then `{page?, domains?}`: that listing's cursor, and the domains that are left if the service
 * lists one at a time. The first task holds the arguments, and as its result the page so far. */
#include "base/id.h"
#include "call/copy_plan.h"
#include "call/flow.h"

enum { SERVICE_PAGE = 100 };

static json_t *cursor_of(const mp_call *call)
{
    return json_object_get(call->first.result, "next_cursor");
}

static const char *listed_domain(const mp_call *call)
{
    const json_t *domains = json_object_get(cursor_of(call), "domains");
    return domains ? json_string_value(json_array_get(domains, 0)) : call->first.domain;
}

/* An own store's ids are UUIDs. One that is derived is the same in every run. */
static bool make_uuid(json_t *memory, const char *key)
{
    const char *text = mp_json_text(memory, key);
    mp_id id;
    return !text || mp_id_parse(text, &id) ||
           mp_json_put_text(memory, key, mp_id_format(mp_id_derive_text((mp_id){{0}}, text)).text);
}

static json_t *part_for(mp_call *call, json_t *domain)
{
    json_t *parts = json_object_get(call->first.result, "parts");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        if (json_equal(json_object_get(json_array_get(parts, i), "domain"), domain))
            return json_array_get(parts, i);
    }
    json_t *part = json_pack("{s:s,s:s,s:O,s:[]}", "kind", "memories", "account",
                             call->config->target.account, "domain", domain, "items");
    return mp_json_push(parts, part) ? part : NULL;
}

/* The first task's state is the listed memories, and its phase how many have been added. */
static json_t *next_listed(const mp_call *call)
{
    return json_array_get(call->first.state, (size_t)call->first.phase);
}

static bool add_next(mp_call *call)
{
    json_t *memory = next_listed(call);
    json_t *part = part_for(call, json_object_get(memory, "domain"));
    call->first.phase++;
    json_object_del(memory, "score");
    return make_uuid(memory, "id") && make_uuid(memory, "superseded_by") &&
           mp_json_push(json_object_get(part, "items"), json_pack("{s:O}", "memory", memory));
}

static mp_step add_listed(mp_call *call, bool unused);

/* One that has been deleted since it was listed stays as the list had it. */
static mp_step after_get(mp_call *call, bool succeeded)
{
    if (!succeeded && call->err.code != MP_NOT_FOUND)
        return MP_STEP_FAILED;
    call->err = (mp_error){0};
    if ((succeeded && json_object_update(next_listed(call), call->task.result) != 0) ||
        !add_next(call))
        return mp_call_finish(call, NULL);
    call->then = add_listed;
    return MP_STEP_MORE;
}

static mp_step add_listed(mp_call *call, bool unused)
{
    (void)unused;
    bool is_brief = call->config->target.backend->service->lists_briefly &&
                    !mp_domain_is_room(call->first.domain);
    for (const json_t *memory; (memory = next_listed(call));) {
        if (is_brief)
            return mp_call_perform_named(call, "get",
                                         json_pack("{s:O,s:O*}", "id",
                                                   json_object_get(memory, "id"), "domain",
                                                   json_object_get(call->first.args, "domain")),
                                         after_get);
        if (!add_next(call))
            return mp_call_finish(call, NULL);
    }
    return mp_call_finish(call, json_incref(call->first.result));
}

static bool move_cursor(mp_call *call, json_t *next_page)
{
    json_t *cursor = cursor_of(call);
    json_t *domains = json_object_get(cursor, "domains");
    if (json_is_string(next_page))
        return mp_json_put(cursor, "page", json_incref(next_page));
    json_object_del(cursor, "page");
    json_array_remove(domains, 0);
    return json_array_size(domains) || mp_json_put(call->first.result, "next_cursor", json_null());
}

static mp_step after_list(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    call->first.state = json_incref(json_object_get(call->task.result, "items"));
    return move_cursor(call, json_object_get(call->task.result, "next_cursor"))
               ? add_listed(call, true)
               : mp_call_finish(call, NULL);
}

static mp_step list(mp_call *call)
{
    const mp_backend *backend = call->config->target.backend;
    const char *domain = listed_domain(call);
    if (!domain && json_object_get(cursor_of(call), "domains"))
        return move_cursor(call, NULL) ? add_listed(call, true) : mp_call_finish(call, NULL);
    int64_t limit = mp_json_int(call->first.args, "limit");
    json_t *args =
        json_pack("{s:I,s:O*}", "limit", (json_int_t)(limit < SERVICE_PAGE ? limit : SERVICE_PAGE),
                  "cursor", json_object_get(cursor_of(call), "page"));
    if (args && !mp_json_put_text(args, "domain", domain)) {
        json_decref(args);
        args = NULL;
    }
    return mp_call_perform_named(call, backend->steps[MP_OP_EXPORT] ? "export" : "recent", args,
                                 after_list);
}

static mp_step after_count(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    const json_t *counted = json_object_get(call->task.result, "domains");
    json_t *names = json_array();
    bool ok = mp_json_carry(call->first.result, "total", call->task.result, "memories");
    for (size_t i = 0; ok && i < json_array_size(counted); i++)
        ok = json_array_append(names, json_object_get(json_array_get(counted, i), "name")) == 0;
    return mp_json_put(cursor_of(call), "domains", names) && ok ? list(call)
                                                                : mp_call_finish(call, NULL);
}

mp_step mp_copy_out_start(mp_call *call)
{
    const mp_backend *backend = call->config->target.backend;
    if (!backend->service)
        return mp_copy_run_own(call, MP_OP_COPY_OUT);
    if ((mp_json_flag(call->task.args, "ids_only") ||
         json_object_get(call->task.args, "compare")) &&
        !mp_copy_check_pruning(&call->config->target, &call->err))
        return MP_STEP_FAILED;
    mp_call_set_task_aside(call);
    json_t *cursor = json_object_get(call->first.args, "cursor");
    call->first.result = json_pack("{s:[],s:o}", "parts", "next_cursor",
                                   cursor ? json_incref(cursor) : json_object());
    if (!call->first.result)
        return mp_call_finish(call, NULL);
    if (cursor || !(backend->features & MP_FEATURE_COUNTING))
        return list(call);
    return mp_call_perform_named(
        call, "stats", json_pack("{s:O*}", "domain", json_object_get(call->first.args, "domain")),
        after_count);
}

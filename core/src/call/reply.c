/* A call's outcome as an event's JSON. */
#include "base/id.h"
#include "base/zone/local_times.h"
#include "call/flow.h"

static void write_event(mp_buf *out, const char *key, const json_t *value)
{
    mp_buf_printf(out, "{\"%s\":", key);
    mp_json_dump(out, value);
    mp_buf_puts(out, "}");
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

static json_t *error_json(const mp_error *err)
{
    const mp_http_facts *http = &err->http;
    json_t *error =
        json_pack("{s:s,s:s}", "code", mp_code_name(err->code), "message", err->message);
    bool ok =
        (!http->status || mp_json_put(error, "status", json_integer(http->status))) &&
        (!http->was_tried || mp_json_put(error, "retryable", json_boolean(http->retryable))) &&
        (!http->outcome_unknown || mp_json_put(error, "outcome_unknown", json_true())) &&
        mp_json_put_text(error, "request_id", unless_empty(http->request_id)) &&
        mp_json_put_text(error, "service_code", unless_empty(http->service_code)) &&
        mp_json_put_text(error, "service_message", unless_empty(http->service_message));
    return mp_json_keep_if(ok, error);
}

void mp_write_outcome(mp_buf *out, const json_t *result, const mp_error *err)
{
    json_t *error = result ? NULL : error_json(err);
    write_event(out, result ? "result" : "error", result ? result : error);
    json_decref(error);
}

void mp_call_write_progress(mp_call *call, mp_buf *out)
{
    if (call->progress && mp_json_flag(call->request, "progress"))
        write_event(out, "progress", call->progress);
    json_decref(call->progress);
    call->progress = NULL;
}

/* For hosts that raise a tool's failure, `raw` puts the error beside the words for the model. */
static json_t *failure_for_model(const mp_call *call)
{
    json_t *result = mp_tool_failure(call->tool, &call->err);
    return mp_json_keep_if(!mp_json_flag(call->request, "raw") ||
                               mp_json_put(result, "error", error_json(&call->err)),
                           result);
}

/* A host may pass a tool's result on whole, and a service's answer holds what a model must not
 * see. Only past.dev's, when its ids are shown anyway, is fit for that once it has no metadata. */
static bool may_show_answer(const mp_config *config)
{
    return config->toolset == MP_TOOLSET_PAST && (config->offer.features & MP_FEATURE_PAST) &&
           mp_json_flag(config->options, "verbatim_ids");
}

static void add_raw_answer(mp_call *call)
{
    bool is_wanted = mp_json_flag(call->request, "raw") && may_show_answer(call->config);
    json_t *raw = is_wanted ? mp_task_answer(&call->task) : NULL;
    if (!raw || mp_json_put(call->result, "raw", json_incref(raw)))
        return;
    json_decref(call->result);
    mp_call_finish(call, NULL);
}

static void use_local_times(mp_call *call)
{
    json_t *local = mp_with_local_times(call->config->zone, call->result);
    json_decref(call->result);
    mp_call_finish(call, local);
}

/* Two follow-ups that would do the same work get the same name. */
static mp_id_text name_follow_up(const mp_call *call)
{
    const mp_target *target = &call->config->target;
    const char *parts[] = {target->location, target->account, call->task.domain};
    mp_id name = {{0}};
    for (size_t i = 0; i < MP_COUNT(parts) && parts[i]; i++)
        name = mp_id_derive_text(name, parts[i]);
    return mp_id_format(name);
}

/* Notices are optional, and are lost if memory has run out. */
void mp_call_take_notices(mp_call *call)
{
    const mp_task *task = &call->task;
    if (!call->warning)
        call->warning = json_incref(task->warning);
    if (!call->follow_up && task->wants_catch_up)
        call->follow_up = json_pack("{s:s,s:{s:s,s:{s:s*}}}", "key", name_follow_up(call).text,
                                    "request", "op", "catch_up", "args", "domain", task->domain);
}

static void add_notice(mp_buf *out, const char *key, const json_t *value)
{
    if (!value || out->failed)
        return;
    mp_buf_truncate(out, out->size - 1);
    mp_buf_printf(out, ",\"%s\":", key);
    mp_json_dump(out, value);
    mp_buf_puts(out, "}");
}

void mp_call_write_reply(mp_call *call, mp_buf *out)
{
    json_t *span = mp_json_flag(call->request, "span") ? mp_call_span(call) : NULL;
    if (call->result && mp_json_flag(call->request, "local_times"))
        use_local_times(call);
    if (call->result && call->tool && !mp_json_flag(call->result, "isError"))
        add_raw_answer(call);
    mp_code code = call->err.code;
    bool is_for_model = json_object_get(call->request, "tool") && code != MP_CANCELLED &&
                        code != MP_CLOSED && code != MP_OUT_OF_MEMORY;
    if (!call->result && is_for_model)
        mp_call_finish(call, failure_for_model(call));
    if (!call->result && call->import)
        mp_import_explain(call->import, &call->err);
    mp_write_outcome(out, call->result, &call->err);
    add_notice(out, "warning", call->result ? call->warning : NULL);
    add_notice(out, "follow_up", call->result ? call->follow_up : NULL);
    add_notice(out, "span", span);
    json_decref(span);
}

#include <inttypes.h>
#include <stdlib.h>

#include "call/flow.h"

mp_call *mp_call_new(const mp_config *config, const char *request, size_t size)
{
    mp_call *call = calloc(1, sizeof *call);
    if (!call)
        return NULL;
    call->config = config;
    if (mp_json_fits(size, &call->err) && request)
        mp_buf_add(&call->text, request, size);
    if (!call->text.failed)
        return call;
    mp_call_free(call);
    return NULL;
}

void mp_call_free(mp_call *call)
{
    if (!call)
        return;
    mp_buf_free(&call->text);
    mp_task_clear(&call->task);
    mp_task_clear(&call->search);
    mp_import_free(call->import);
    json_decref(call->request);
    json_decref(call->progress);
    json_decref(call->result);
    free(call);
}

mp_step mp_call_run_task(mp_call *call, mp_continuation *then)
{
    call->then = then;
    call->task_is_running = true;
    return MP_STEP_NEXT;
}

mp_step mp_call_perform(mp_call *call, const mp_operation *operation, json_t *args,
                        mp_continuation *then)
{
    if (!mp_operation_admit(call->config, operation, args, call->repaired, &call->task, &call->err))
        return then(call, false);
    return mp_call_run_task(call, then);
}

mp_step mp_call_finish(mp_call *call, json_t *result)
{
    call->result = result;
    return result || mp_no_memory(&call->err) ? MP_STEP_DONE : MP_STEP_FAILED;
}

json_t *mp_call_task_result(const mp_call *call, const mp_operation *operation)
{
    json_t *result = call->task.result;
    return operation->fields ? result : json_array_get(json_object_get(result, "items"), 0);
}

static mp_step finish_operation(mp_call *call, bool succeeded)
{
    const mp_operation *operation = mp_operation_find(mp_json_text(call->request, "op"));
    if (succeeded)
        return mp_call_finish(call, json_incref(mp_call_task_result(call, operation)));
    if (call->task.failed_item && operation->fields)
        mp_error_prefix(&call->err, "items[%zu]: ", call->task.failed_item - 1);
    return MP_STEP_FAILED;
}

static bool is_close(const mp_call *call)
{
    return mp_json_is(json_object_get(call->request, "op"), "close");
}

static mp_step start_operation(mp_call *call)
{
    const mp_operation *operation = mp_operation_find(mp_json_text(call->request, "op"));
    json_t *args = json_object_get(call->request, "args");
    if (is_close(call))
        return mp_call_finish(call, json_object()) == MP_STEP_DONE ? MP_STEP_CLOSE : MP_STEP_FAILED;
    if (!operation) {
        mp_error_set(&call->err, MP_INVALID_REQUEST, "`op` names no operation");
        return MP_STEP_FAILED;
    }
    mp_step step = mp_call_perform(call, operation, args, finish_operation);
    return step == MP_STEP_NEXT && operation->op == MP_OP_IMPORT ? mp_import_start(call) : step;
}

static bool read_request(mp_call *call)
{
    static const mp_field fields[] = {
        {"op", .type = MP_STRING},        {"tool", .type = MP_ANY},
        {"args", .type = MP_ANY},         {"approved", .type = MP_BOOLEAN},
        {"progress", .type = MP_BOOLEAN}, {0},
    };
    mp_error *err = &call->err;
    if (err->code)
        return false;
    json_t *given =
        mp_json_parse(call->text.data, call->text.size, &call->repaired, MP_INVALID_REQUEST, err);
    mp_buf_free(&call->text);
    if (given)
        call->request = mp_fields_check(fields, given, (mp_checking){.source = MP_FROM_CODE}, err);
    json_decref(given);
    if (!call->request) {
        err->code = err->code == MP_INVALID_ARGUMENT ? MP_INVALID_REQUEST : err->code;
        return false;
    }
    if (!json_object_get(call->request, "op") == !json_object_get(call->request, "tool")) {
        json_object_clear(call->request);
        return mp_fail(err, MP_INVALID_REQUEST, "a request names either an `op` or a `tool`");
    }
    return json_object_get(call->request, "args") ||
           mp_json_put(call->request, "args", json_object()) || mp_no_memory(err);
}

static mp_step start(mp_call *call)
{
    if (!read_request(call))
        return MP_STEP_FAILED;
    return json_object_get(call->request, "tool") ? mp_tool_start(call) : start_operation(call);
}

static mp_step advance(mp_call *call, mp_link *link)
{
    mp_task *task = &call->task;
    if (!call->task_is_running)
        return call->then(call, true);
    task->link = link;
    mp_step step = task->target->backend->steps[task->op](task);
    if (step != MP_STEP_DONE && step != MP_STEP_FAILED)
        return step;
    call->task_is_running = false;
    return call->then(call, step == MP_STEP_DONE);
}

mp_step mp_call_step(mp_call *call, mp_link *link)
{
    mp_step step = call->request ? MP_STEP_NEXT : start(call);
    while (step == MP_STEP_NEXT) {
        call->err.code = MP_OK;
        step = advance(call, link);
    }
    return step;
}

mp_step mp_call_step_closed(mp_call *call)
{
    if (read_request(call) && is_close(call))
        return start_operation(call);
    mp_call_abandon(call, MP_CLOSED);
    return MP_STEP_FAILED;
}

bool mp_call_was_interrupted(const mp_call *call)
{
    return !call->result && call->err.code == MP_CANCELLED;
}

static void time_out(mp_call *call)
{
    mp_error *err = &call->err;
    if (err->code != MP_STORE_BUSY)
        mp_error_set(err, MP_TIMEOUT, "try again, or allow it longer");
    mp_error_prefix(err, "the call passed its `deadline_ms` of %" PRId64 ": ",
                    call->config->deadline_ms);
    err->code = MP_TIMEOUT;
}

void mp_call_abandon(mp_call *call, mp_code why)
{
    /* Even a tool call that never had its turn must time out as a result that a model can read. */
    if (why == MP_TIMEOUT && !call->request && !read_request(call))
        return;
    json_decref(call->result);
    call->result = NULL;
    if (why == MP_TIMEOUT)
        time_out(call);
    else if (why == MP_CLOSED)
        mp_error_set(&call->err, why, "this memory has been closed; create a new one");
    else if (why == MP_CANCELLED)
        mp_error_set(&call->err, why, "the call was cancelled");
    else
        mp_error_set(&call->err, why, "the process could not start a thread");
}

static void write_event(mp_buf *out, const char *key, const json_t *value)
{
    mp_buf_printf(out, "{\"%s\":", key);
    mp_json_dump(out, value);
    mp_buf_puts(out, "}");
}

void mp_write_outcome(mp_buf *out, const json_t *result, const mp_error *err)
{
    if (result) {
        write_event(out, "result", result);
        return;
    }
    json_t *error =
        json_pack("{s:s,s:s}", "code", mp_code_name(err->code), "message", err->message);
    write_event(out, "error", error);
    json_decref(error);
}

void mp_call_write_progress(mp_call *call, mp_buf *out)
{
    if (call->progress && mp_json_flag(call->request, "progress"))
        write_event(out, "progress", call->progress);
    json_decref(call->progress);
    call->progress = NULL;
}

void mp_call_write_reply(mp_call *call, mp_buf *out)
{
    mp_code code = call->err.code;
    bool is_for_model = json_object_get(call->request, "tool") && code != MP_CANCELLED &&
                        code != MP_CLOSED && code != MP_OUT_OF_MEMORY;
    if (!call->result && is_for_model)
        mp_call_finish(call, mp_tool_failure(call->tool, &call->err));
    if (!call->result && call->import)
        mp_import_explain(call->import, &call->err);
    mp_write_outcome(out, call->result, &call->err);
}

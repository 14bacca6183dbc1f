#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "call/flow.h"
#include "call/recall.h"
#include "policy/pin.h"

static bool check_request(mp_call *call, const json_t *given)
{
    static const mp_field fields[] = {
        {"op", .type = MP_STRING},
        {"tool", .type = MP_ANY},
        {"args", .type = MP_ANY},
        {"approved", .type = MP_BOOLEAN},
        {"progress", .type = MP_BOOLEAN},
        {"raw", .type = MP_BOOLEAN},
        {"span", .type = MP_BOOLEAN},
        {"local_times", .type = MP_BOOLEAN},
        {"deadline_ms", MP_INTEGER, .min = 1, .max = INT32_MAX},
        {0},
    };
    mp_error *err = &call->err;
    call->request = mp_fields_check(fields, given, (mp_checking){.source = MP_FROM_CODE}, err);
    if (!call->request) {
        err->code = err->code == MP_INVALID_ARGUMENT ? MP_INVALID_REQUEST : err->code;
        return false;
    }
    if (!json_object_get(call->request, "op") == !json_object_get(call->request, "tool"))
        return mp_fail(err, MP_INVALID_REQUEST, "a request names either an `op` or a `tool`");
    return json_object_get(call->request, "args") ||
           mp_json_put(call->request, "args", json_object()) || mp_no_memory(err);
}

static void read_request(mp_call *call, const char *text, size_t size)
{
    json_t *given = mp_json_parse(text, size, &call->repaired, MP_INVALID_REQUEST, &call->err);
    if (given && !check_request(call, given)) {
        json_decref(call->request);
        call->request = NULL;
    }
    json_decref(given);
    call->is_read = true;
}

static bool has_request(mp_call *call)
{
    if (!call->is_read)
        read_request(call, call->text.data, call->text.size);
    mp_buf_free(&call->text);
    return call->request != NULL;
}

mp_call *mp_call_new(const mp_config *config, const char *request, size_t size)
{
    /* Reading this much takes the host's thread no noticeable time, and gives the call's own
     * deadline at once. A longer request waits for the first step, unless it is for a pool of
     * connections, where what it says decides its write queue. */
    enum { READ_AT_ONCE = 16384 };
    mp_call *call = calloc(1, sizeof *call);
    if (!call)
        return NULL;
    call->config = config;
    if (!request || size <= READ_AT_ONCE || size > MP_JSON_MAX_SIZE || config->target.pool_size)
        read_request(call, request, size);
    else
        mp_buf_add(&call->text, request, size);
    if (!call->text.failed)
        return call;
    mp_call_free(call);
    return NULL;
}

static const mp_operation *operation_of(const mp_call *call)
{
    return mp_operation_find(mp_json_text(call->request, "op"));
}

bool mp_call_is_brief(const mp_call *call)
{
    return call->is_read && call->config->target.backend->service;
}

bool mp_call_is_close(const mp_call *call)
{
    return mp_json_is(json_object_get(call->request, "op"), "close");
}

bool mp_call_is_follow_up(const mp_call *call)
{
    return mp_json_is(json_object_get(call->request, "op"), "catch_up");
}

/* The arguments are not yet checked, so a domain may still be a number. An id with no domain may be
 * in any, so it has a queue of its own, where its wait holds up no other. */
static uint64_t write_key_of(const mp_call *call)
{
    const json_t *args = json_object_get(call->request, "args");
    const json_t *given = json_object_get(args, "domain");
    const json_t *ids = json_object_get(args, "ids");
    const char *id = ids ? json_string_value(json_array_get(ids, 0)) : mp_json_text(args, "id");
    const char *account = call->config->target.account;
    const char *domain = call->config->pin ? call->config->pin : json_string_value(given);
    char digits[24];
    if (!domain) {
        (void)snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(given));
        domain = json_is_integer(given) ? digits : id ? id : MP_DEFAULT_DOMAIN;
    }
    return mp_hash(mp_hash(0, account, strlen(account)), domain, strlen(domain));
}

bool mp_call_may_write(const mp_call *call, uint64_t *write_key)
{
    const mp_tool *tool = mp_tool_find(json_object_get(call->request, "tool"));
    const mp_operation *operation = tool ? mp_operation_find(tool->operation) : operation_of(call);
    *write_key = write_key_of(call);
    /* Extraction waits for a model, and no capture may queue behind that. */
    return operation && operation->effect != MP_EFFECT_READ && operation->op != MP_OP_EXTRACT &&
           !mp_call_is_follow_up(call) &&
           (operation->scope == MP_SCOPE_DOMAIN || operation->op == MP_OP_WRITE);
}

const mp_request *mp_call_request(const mp_call *call)
{
    return mp_task_request(&call->task);
}

mp_response *mp_call_response(const mp_call *call)
{
    return mp_task_response(&call->task);
}

struct mp_encoding *mp_call_encoding(const mp_call *call)
{
    return call->task.encoding;
}

void mp_call_free(mp_call *call)
{
    if (!call)
        return;
    mp_buf_free(&call->text);
    mp_task_clear(&call->task);
    mp_task_clear(&call->first);
    mp_import_free(call->import);
    json_decref(call->request);
    json_decref(call->dialogue);
    json_decref(call->given);
    json_decref(call->warning);
    json_decref(call->follow_up);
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
    if ((call->tool && !mp_pin_confine_model(call->config, operation->op, args, &call->err)) ||
        !mp_operation_admit(call->config, operation, args, call->repaired, &call->task, &call->err))
        return then(call, false);
    call->task.is_for_model = call->tool != NULL;
    call->task.is_patient =
        !call->tool && !json_object_get(call->request, "deadline_ms") &&
        mp_call_deadline_ms(call) >= mp_fields_find(mp_option_fields, "deadline_ms")->fallback;
    return mp_call_run_task(call, then);
}

mp_step mp_call_perform_named(mp_call *call, const char *name, json_t *args, mp_continuation *then)
{
    mp_step step = args ? mp_call_perform(call, mp_operation_find(name), args, then)
                        : mp_call_finish(call, NULL);
    json_decref(args);
    return step;
}

void mp_call_set_task_aside(mp_call *call)
{
    call->first = call->task;
    call->task = (mp_task){0};
}

mp_step mp_call_finish(mp_call *call, json_t *result)
{
    call->result = result;
    return result || mp_no_memory(&call->err) ? MP_STEP_DONE : MP_STEP_FAILED;
}

mp_step mp_call_finish_as_task(mp_call *call, bool succeeded)
{
    return succeeded ? mp_call_finish(call, json_incref(call->task.result)) : MP_STEP_FAILED;
}

/* `write` is carried out as a batch of one. */
static bool is_one_write(const mp_operation *operation)
{
    return operation->refine == mp_refine_write;
}

json_t *mp_call_task_result(const mp_call *call, const mp_operation *operation)
{
    json_t *result = call->task.result;
    return is_one_write(operation) ? json_array_get(json_object_get(result, "items"), 0) : result;
}

static mp_step finish_operation(mp_call *call, bool succeeded)
{
    const mp_operation *operation = operation_of(call);
    if (!succeeded) {
        if (call->task.failed_item && !is_one_write(operation))
            mp_error_prefix(&call->err, "items[%zu]: ", call->task.failed_item - 1);
        return MP_STEP_FAILED;
    }
    json_t *result = mp_call_task_result(call, operation);
    json_t *raw = mp_json_flag(call->request, "raw") ? mp_task_answer(&call->task) : NULL;
    /* A copy, since the result may be that very answer. */
    bool ok = !raw || mp_json_put(result, "raw", json_deep_copy(raw));
    const char *request_id = call->err.http.request_id;
    if (ok && raw && *request_id && mp_call_response(call)->status >= 400)
        ok = mp_json_put(result, "request_id", json_string(request_id));
    return mp_call_finish(call, ok ? json_incref(result) : NULL);
}

static mp_step start_operation(mp_call *call)
{
    const mp_operation *operation =
        mp_operation_require(mp_json_text(call->request, "op"), &call->err);
    if (!operation)
        return MP_STEP_FAILED;
    json_t *args = json_object_get(call->request, "args");
    mp_step step = mp_call_perform(call, operation, args, finish_operation);
    return step == MP_STEP_NEXT && operation->flow ? operation->flow(call) : step;
}

static mp_step start(mp_call *call)
{
    call->has_started = true;
    if (!has_request(call))
        return MP_STEP_FAILED;
    if (mp_call_is_close(call))
        return mp_call_finish(call, json_object()) == MP_STEP_DONE ? MP_STEP_CLOSE : MP_STEP_FAILED;
    if (call->context->is_closed) {
        mp_call_abandon(call, MP_CLOSED);
        return MP_STEP_FAILED;
    }
    return json_object_get(call->request, "tool") ? mp_tool_start(call) : start_operation(call);
}

static mp_step advance(mp_call *call)
{
    mp_task *task = &call->task;
    if (!call->task_is_running)
        return call->then(call, true);
    task->link = call->context->link;
    task->embedder_notes = call->context->embedder_notes;
    task->time_left_ms = call->context->time_left_ms;
    if (task->op == MP_OP_FORGET || task->op == MP_OP_ERASE) {
        call->removals = call->context->removals;
        ++*call->removals;
        mp_recall_note_removal(call);
    }
    mp_step step = mp_task_step(task);
    if (task->progress) {
        json_decref(call->progress);
        call->progress = task->progress;
        task->progress = NULL;
    }
    if (step == MP_STEP_FAILED && call->err.code == MP_CANCELLED)
        return MP_STEP_STOPPED;
    if (step != MP_STEP_DONE && step != MP_STEP_FAILED)
        return step;
    call->task_is_running = false;
    mp_call_take_notices(call);
    return call->then(call, step == MP_STEP_DONE);
}

mp_step mp_call_step(mp_call *call, const mp_step_context *context)
{
    call->context = context;
    mp_step step = call->has_started ? MP_STEP_NEXT : start(call);
    while (step == MP_STEP_NEXT) {
        call->err.code = MP_OK;
        step = advance(call);
    }
    call->context = NULL;
    if (step == MP_STEP_MORE)
        mp_call_start_clock(call);
    return step;
}

static void time_out(mp_call *call)
{
    mp_error *err = &call->err;
    /* Marked, since the cause is in the store's words, which a server keeps from its clients. */
    if (err->code == MP_STORE_BUSY)
        mp_error_copy_text(err->http.service_code, sizeof err->http.service_code,
                           mp_code_name(MP_STORE_BUSY));
    else
        mp_error_set(err, MP_TIMEOUT, "try again, or allow it longer");
    mp_error_prefix(err, "the call passed its `deadline_ms` of %" PRId64 ": ",
                    mp_call_deadline_ms(call));
    err->code = MP_TIMEOUT;
}

void mp_call_abandon(mp_call *call, mp_code why)
{
    if (call->task_is_running && mp_task_settle(&call->task)) {
        call->task_is_running = false;
        mp_call_take_notices(call);
        call->then(call, true);
        return;
    }
    /* Even a tool call that never started must time out as a result that a model can read. */
    if (why == MP_TIMEOUT && !has_request(call))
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
    /* The service may have carried it out after a recall that was made meanwhile. */
    if (call->removals)
        ++*call->removals;
    if (mp_task_awaits_change(&call->task) || call->task.doubt.result)
        mp_error_add_doubt(&call->err);
}

/* A model's call: admit it, run its operation, and word the outcome. */
#include "base/text.h"
#include "base/zone/local_times.h"
#include "call/flow.h"
#include "chat/secrets.h"
#include "policy/tools.h"
#include "tools/excerpt.h"
#include "tools/print.h"

/* Takes over `structured`. Without it the result is an error, which must carry none: some MCP
 * clients would check it against the output schema. */
static json_t *mcp_result(mp_buf *text, json_t *structured)
{
    if (text->size && text->data[text->size - 1] == '\n')
        mp_buf_truncate(text, text->size - 1);
    return json_pack("{s:[{s:s,s:o}],s:o}", "content", "type", "text", "text",
                     mp_json_from_buf(text), structured ? "structuredContent" : "isError",
                     structured ? structured : json_true());
}

/* Several hosts have no error flag, so the text alone must say that it failed. */
json_t *mp_tool_failure(const mp_tool *tool, const mp_error *err)
{
    bool is_callers_fault = err->code == MP_INVALID_ARGUMENT || err->code == MP_INVALID_DOMAIN ||
                            err->code == MP_UNKNOWN_TOOL;
    mp_buf text = {0};
    mp_buf_printf(&text, "Error: %s failed (%s): %s.", tool ? tool->name : "the call",
                  mp_code_name(err->code), err->message);
    if (tool && tool->effect == MP_READS && !is_callers_fault)
        mp_buf_puts(&text, " The memory was unavailable, so what it holds is unknown.");
    json_t *result = mcp_result(&text, NULL);
    mp_buf_free(&text);
    return result;
}

static bool note_secret(const mp_call *call, mp_answer *answer)
{
    if (!call->was_redacted || call->tool->effect == MP_READS)
        return true;
    mp_buf_puts(&answer->text,
                answer->text.size && answer->text.data[answer->text.size - 1] != '\n' ? "\n" : "");
    mp_answer_say(answer, MP_SECRET_NOTICE);
    return !answer->text.failed;
}

static mp_step answer(mp_call *call, const json_t *args, const json_t *result, const json_t *newest)
{
    json_t *local = mp_with_local_times(call->config->zone, result);
    json_t *local_newest = mp_with_local_times(call->config->zone, newest);
    if ((call->config->target.redacts &&
         !(mp_redact_memory(json_object_get(local, "items"), NULL) &&
           mp_redact_memory(local_newest, NULL))) ||
        !mp_show_passages(local)) {
        json_decref(local);
        local = NULL;
    }
    mp_answer answer = {
        .args = args,
        .result = local,
        .newest = local_newest,
        .diagnostics = newest ? call->first.diagnostics : call->task.diagnostics,
        .is_pinned = call->config->pin != NULL,
        .also_reads = call->config->target.also_read != NULL,
        .left_out_private = call->task.left_out_private,
    };
    json_t *reply = NULL;
    if (local && (local_newest || !newest) && call->tool->answer(&answer) &&
        note_secret(call, &answer) && mp_answer_finish(&answer)) {
        if (call->config->json_output) {
            mp_buf_truncate(&answer.text, 0);
            mp_print_json(&answer.text, answer.structured);
        }
        reply = mcp_result(&answer.text, json_incref(answer.structured));
    }
    mp_answer_free(&answer);
    json_decref(local);
    json_decref(local_newest);
    return mp_call_finish(call, reply);
}

static mp_step answer_with_newest(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    return answer(call, call->first.args, call->first.result,
                  json_object_get(call->task.result, "items"));
}

static mp_step fetch_newest(mp_call *call)
{
    static const char *const filters[] = {"domain", "since", "until", "exclude_author"};
    mp_call_set_task_aside(call);
    /* The hits may be among the newest, and are not shown twice. */
    size_t hits = json_array_size(json_object_get(call->first.result, "items"));
    json_t *args = json_pack("{s:I}", "limit", (json_int_t)hits + MP_NEWEST_SHOWN);
    bool ok = args != NULL;
    for (size_t i = 0; ok && i < MP_COUNT(filters); i++)
        ok = mp_json_carry(args, filters[i], call->first.args, filters[i]);
    if (ok)
        return mp_call_perform_named(call, "recent", args, answer_with_newest);
    json_decref(args);
    return mp_call_finish(call, NULL);
}

static mp_step after_operation(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    if (call->task.matched_little)
        return fetch_newest(call);
    return answer(call, call->task.args,
                  mp_call_task_result(call, mp_operation_find(call->tool->operation)), NULL);
}

json_t *mp_tool_arguments(const json_t *request, bool *repaired, mp_error *err)
{
    json_t *args = json_object_get(request, "args");
    const char *text = json_string_value(args);
    size_t size = json_string_length(args);
    if (!text)
        return json_incref(args);
    if (mp_text_is_blank(text, size))
        return mp_json_parse("{}", 2, NULL, MP_INVALID_ARGUMENT, err);
    args = mp_json_parse(text, size, repaired, MP_INVALID_ARGUMENT, err);
    if (json_is_null(args))
        return mp_json_parse("{}", 2, NULL, MP_INVALID_ARGUMENT, err);
    if (!args && err->code == MP_INVALID_ARGUMENT)
        mp_error_prefix(err, "the arguments are ");
    return args;
}

mp_step mp_tool_start(mp_call *call)
{
    call->tool = mp_tool_find(json_object_get(call->request, "tool"));
    json_t *given = mp_tool_arguments(call->request, &call->repaired, &call->err);
    json_t *args = NULL;
    mp_step step = MP_STEP_FAILED;
    if (given)
        args = mp_tool_admit(call->config, call->tool, given, call->repaired,
                             mp_json_flag(call->request, "approved"), &call->err);
    if (args && call->config->target.redacts && !mp_redact_memory(args, &call->was_redacted))
        step = mp_call_finish(call, NULL);
    else if (args)
        step =
            mp_call_perform(call, mp_operation_find(call->tool->operation), args, after_operation);
    json_decref(args);
    json_decref(given);
    return step;
}

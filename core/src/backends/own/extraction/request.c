/* One request to the extractor, and the JSON in its answer. */
#include "backends/hosted/http.h"
#include "backends/own/extraction/extraction.h"
#include "backends/own/model_services.h"
#include "base/text.h"

/* A model's reasoning counts too. */
enum { MOST_TOKENS = 8192 };

static mp_step send_request(mp_task *task);

static mp_step refuse(mp_task *task, const char *what)
{
    mp_error_set(task->err, MP_UNREADABLE_ANSWER,
                 "the extractor %s, so its turns stay pending; try again, or use a stronger model",
                 what);
    return task->extraction->after_answer(task, false);
}

/* Where a server ignores the schema, a model may think aloud first, or fence its JSON. */
static mp_span unwrapped(const json_t *content)
{
    mp_span text = {json_string_value(content), json_string_length(content)};
    text = mp_span_trim(text);
    const char *end = text.start + text.size;
    const char *thought =
        mp_text_starts_with(text.start, "<think>") ? strstr(text.start, "</think>") : NULL;
    const char *start = thought ? thought + strlen("</think>") : text.start;
    start += strspn(start, " \r\n");
    const char *line_end = start < end && mp_text_starts_with(start, "```")
                               ? memchr(start, '\n', (size_t)(end - start))
                               : NULL;
    if (line_end && end - line_end > 3 && mp_text_starts_with(end - 3, "```"))
        return (mp_span){line_end, (size_t)(end - 3 - line_end)};
    return (mp_span){start, start < end ? (size_t)(end - start) : 0};
}

/* Nobody states more than a fact in every few words. */
static size_t most_proposals(const json_t *brief)
{
    enum { LEAST = 16, BYTES_OF_A_FACT = 12, MOST = 500 };
    const json_t *turns = json_object_get(brief, "turns");
    size_t bytes = 0;
    for (size_t i = 0; i < json_array_size(turns); i++)
        bytes += mp_json_flag(json_array_get(turns, i), "is_users")
                     ? mp_json_span(json_array_get(turns, i), "text").size
                     : 0;
    return LEAST + bytes / BYTES_OF_A_FACT < MOST ? LEAST + bytes / BYTES_OF_A_FACT : MOST;
}

static mp_step take_content(mp_task *task, json_t *content)
{
    mp_extraction *x = task->extraction;
    mp_span text = json_is_string(content) ? unwrapped(content) : (mp_span){0};
    json_decref(x->answer);
    x->answer = text.start
                    ? mp_json_parse(text.start, text.size, NULL, MP_UNREADABLE_ANSWER, task->err)
                    : json_incref(content);
    if (text.start && !x->answer && task->err->code == MP_OUT_OF_MEMORY)
        return MP_STEP_FAILED;
    const json_t *facts = json_object_get(x->answer, "facts");
    const json_t *retracts = json_object_get(x->answer, "retracts");
    if (!json_is_array(facts) || (retracts && !json_is_null(retracts) && !json_is_array(retracts)))
        return refuse(task, "did not answer with JSON that has a list of `facts`");
    if (json_array_size(facts) + json_array_size(retracts) > most_proposals(x->brief))
        return refuse(task, "proposed more facts than the turns can hold");
    return x->after_answer(task, true);
}

static mp_step take_answer(mp_task *task, json_t *answer)
{
    if (!task->target->extractor->target.base_url)
        return take_content(task, answer);
    const json_t *choice = json_array_get(json_object_get(answer, "choices"), 0);
    const json_t *message = json_object_get(choice, "message");
    const json_t *reason = json_object_get(choice, "finish_reason");
    if (mp_json_is(reason, "length"))
        return refuse(task, "ran out of tokens");
    if (mp_json_is(reason, "content_filter") || mp_json_span(message, "refusal").size)
        return refuse(task, "refused to answer");
    return take_content(task, json_object_get(message, "content"));
}

static const char *limit_key(const mp_task *task)
{
    const mp_extractor *extractor = task->target->extractor;
    const char *url = extractor->target.base_url;
    bool is_openai = extractor->api_version || strstr(url, "//api.openai.com") ||
                     strstr(url, ".openai.azure.com");
    return is_openai != task->extraction->has_other_limit ? "max_completion_tokens" : "max_tokens";
}

/* Servers differ in the name of the limit, and reasoning models take no temperature. */
static bool adapts(mp_task *task)
{
    mp_extraction *x = task->extraction;
    const mp_response *response = mp_task_response(task);
    const char *said = mp_buf_text(&response->body);
    if (response->status != 400 && response->status != 422)
        return false;
    if (!x->has_other_limit && strstr(said, limit_key(task)))
        return x->has_other_limit = true;
    if (!x->has_no_temperature && strstr(said, "temperature"))
        return x->has_no_temperature = true;
    return false;
}

static mp_step take_failure(mp_task *task)
{
    mp_extraction *x = task->extraction;
    if (task->target->extractor->target.base_url && adapts(task))
        return send_request(task);
    json_t *texts = json_array();
    const json_t *turns = json_object_get(x->brief, "turns");
    const json_t *known = json_object_get(x->brief, "known");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(turns) + json_array_size(known); i++) {
        const json_t *entry = i < json_array_size(turns)
                                  ? json_array_get(turns, i)
                                  : json_array_get(known, i - json_array_size(turns));
        ok = json_array_append(texts, json_object_get(entry, "text")) == 0;
    }
    mp_model_hide_texts(task->err, "extractor", texts, json_array_size(texts));
    json_decref(texts);
    return ok ? x->after_answer(task, false) : mp_task_finish(task, NULL);
}

static json_t *make_body(const mp_task *task)
{
    const mp_extractor *extractor = task->target->extractor;
    json_t *messages = mp_extraction_messages(task->target, task->extraction->brief);
    if (!extractor->target.base_url)
        return json_pack("{s:o,s:o}", "messages", messages, "schema", mp_extraction_schema());
    json_t *body =
        json_pack("{s:s,s:o,s:{s:s,s:{s:s,s:b,s:o}},s:i,s:i}", "model", extractor->model,
                  "messages", messages, "response_format", "type", "json_schema", "json_schema",
                  "name", "facts", "strict", true, "schema", mp_extraction_schema(),
                  limit_key(task), MOST_TOKENS, "temperature", 0);
    if (task->extraction->has_no_temperature)
        json_object_del(body, "temperature");
    return body;
}

static mp_step send_request(mp_task *task)
{
    const mp_extractor *extractor = task->target->extractor;
    /* Less than all, so that there is time to note a failure. */
    int64_t limit_ms = task->time_left_ms * 7 / 8 + 1;
    mp_http http = {
        .method = "POST",
        .body = make_body(task),
        .safety = MP_READ,
        .then = take_answer,
        .otherwise = take_failure,
        .patience_ms =
            extractor->target.base_url ? 0 : limit_ms, /* A host does its own retrying. */
        .limit_ms = limit_ms,
        .target = &extractor->target,
    };
    return extractor->api_version ? mp_http_send(task, http, "/chat/completions?api-version=%s",
                                                 extractor->api_version)
                                  : mp_http_send(task, http, "/chat/completions");
}

mp_step mp_extraction_ask(mp_task *task, mp_step (*then)(mp_task *task, bool succeeded))
{
    task->extraction->after_answer = then;
    return send_request(task);
}

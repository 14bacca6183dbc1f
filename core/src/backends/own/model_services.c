#include "backends/own/model_services.h"

#include "backends/hosted/service_error.h"
#include "base/text.h"

static const char *find_message(const json_t *body)
{
    const json_t *error = json_object_get(body, "error");
    const json_t *detail = json_object_get(body, "detail");
    const json_t *places[] = {
        json_object_get(error, "message"),                 /* OpenAI, Azure, Gemini */
        error,                                             /* Ollama */
        json_object_get(body, "message"),                  /* vLLM, and gateways */
        detail,                                            /* Voyage */
        json_object_get(json_array_get(detail, 0), "msg"), /* FastAPI */
    };
    for (size_t i = 0; i < MP_COUNT(places); i++) {
        if (json_is_string(places[i]))
            return json_string_value(places[i]);
    }
    return NULL;
}

static void read_error(int status, const json_t *body, const char *advice,
                       mp_service_error *reported)
{
    body = json_is_array(body) ? json_array_get(body, 0) : body; /* Gemini's is in a list. */
    const json_t *error = json_object_get(body, "error");
    reported->code = mp_json_text(error, "code");
    reported->message = find_message(body);
    reported->is_quota = mp_json_is(json_object_get(error, "code"), "insufficient_quota");
    reported->is_unserved = status == 404;
    if (status < 500 && status != 402 && status != 408 && status != 429)
        reported->advice = advice;
}

static void read_embedder_error(int status, const json_t *body, mp_service_error *reported)
{
    read_error(status, body, "check the `url`, `model` and `api_key` of `embedder`", reported);
}

static void read_extractor_error(int status, const json_t *body, mp_service_error *reported)
{
    read_error(status, body, "check the `url`, `model` and `api_key` of `extractor`", reported);
}

#define SERVICE(role, header, prefix)                                                              \
    {                                                                                              \
        .name = #role, .service = &(const mp_service)                                              \
        {                                                                                          \
            .title = "the " #role, .url_option = "its `url`", .key_header = (header),              \
            .key_prefix = (prefix), .read_error = read_##role##_error                              \
        }                                                                                          \
    }

const mp_backend mp_embedder_backend = SERVICE(embedder, "Authorization", "Bearer ");
const mp_backend mp_azure_embedder_backend = SERVICE(embedder, "api-key", "");
const mp_backend mp_extractor_backend = SERVICE(extractor, "Authorization", "Bearer ");
const mp_backend mp_azure_extractor_backend = SERVICE(extractor, "api-key", "");

/* A part of the text counts too, since a service may cut it, and so may text that it has escaped.
 */
static bool quotes(const char *message, const char *text)
{
    enum { RUN = 8 };
    size_t size = strlen(text);
    size_t run = size < RUN ? size : RUN;
    for (size_t left = strlen(message); left >= run; left--, message++) {
        if (mp_text_starts_with(message, "\\u") || mp_text_starts_with(message, "\\x") ||
            memmem(text, size, message, run))
            return true;
    }
    return false;
}

void mp_model_hide_texts(mp_error *err, const char *role, const json_t *texts, size_t count)
{
    mp_http_facts facts = err->http;
    for (size_t i = 0; *facts.service_message && i < count; i++) {
        if (!quotes(facts.service_message, json_string_value(json_array_get(texts, i))))
            continue;
        mp_error_set(err, err->code,
                     "the %s answered %d, with a message that is left out since it may quote "
                     "a memory; see the %s's own log",
                     role, facts.status, role);
        memset(facts.service_message, 0, sizeof facts.service_message);
        err->http = facts;
    }
}

/* What sets embedding services apart: the key's header, the request's body, and their errors. */
#include "backends/hosted/service_error.h"
#include "backends/own/embedding/embed.h"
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

static void read_error(int status, const json_t *body, mp_service_error *reported)
{
    body = json_is_array(body) ? json_array_get(body, 0) : body; /* Gemini's is in a list. */
    const json_t *error = json_object_get(body, "error");
    reported->code = mp_json_text(error, "code");
    reported->message = find_message(body);
    reported->is_quota = mp_json_is(json_object_get(error, "code"), "insufficient_quota");
    reported->is_unserved = status == 404;
    if (status < 500 && status != 402 && status != 408 && status != 429)
        reported->advice = "check the `url`, `model` and `api_key` of `embedder`";
}

static const mp_service service = {
    .title = "the embedder",
    .url_option = "its `url`",
    .key_header = "Authorization",
    .key_prefix = "Bearer ",
    .read_error = read_error,
};

static const mp_service azure = {
    .title = "the embedder",
    .url_option = "its `url`",
    .key_header = "api-key",
    .key_prefix = "",
    .read_error = read_error,
};

const mp_backend mp_embedder_backend = {.name = "embedder", .service = &service};
const mp_backend mp_azure_embedder_backend = {.name = "embedder", .service = &azure};

json_t *mp_embed_make_body(const mp_embedder *embedder, json_t *texts)
{
    if (!texts || !embedder->target.base_url)
        return texts;
    const char *key =
        mp_text_starts_with(embedder->model, "voyage-") ? "output_dimension" : "dimensions";
    json_t *body = json_pack("{s:s,s:o}", "model", embedder->model, "input", texts);
    if (!embedder->dimensions || mp_json_put(body, key, json_integer(embedder->dimensions)))
        return body;
    json_decref(body);
    return NULL;
}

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

void mp_embed_hide_texts(mp_error *err, const json_t *texts, size_t count)
{
    mp_http_facts facts = err->http;
    for (size_t i = 0; *facts.service_message && i < count; i++) {
        if (!quotes(facts.service_message, json_string_value(json_array_get(texts, i))))
            continue;
        mp_error_set(err, err->code,
                     "the embedder answered %d, with a message that is left out since it may quote "
                     "a memory; see the embedder's own log",
                     facts.status);
        memset(facts.service_message, 0, sizeof facts.service_message);
        err->http = facts;
    }
}

#include "policy/embedder.h"

#include "base/text.h"
#include "policy/local_model.h"
#include "policy/service.h"
#include "policy/tables.gen.h"
#include "policy/url.h"

/* Any string, since a prefix may be empty and its spaces count. */
static bool read_text(const json_t *settings, const char *key, const char **text, mp_error *err)
{
    const json_t *value = json_object_get(settings, key);
    *text = value ? json_string_value(value) : "";
    return (*text && strlen(*text) == json_string_length(value)) ||
           mp_fail(err, MP_INVALID_OPTION, "`%s` must be a string", key);
}

static bool read_endpoint(mp_config *config, const json_t *settings, const char *key, mp_error *err)
{
    static const char route[] = "/embeddings";
    mp_embedder *embedder = &config->embedder;
    size_t size = 0;
    const char *url = mp_url_trim(mp_json_text(settings, "url"), &size);
    const char *query = memchr(url, '?', size);
    if (query) {
        size_t query_size = size - (size_t)(query - url);
        if (!mp_url_is_api_version(query, query_size))
            return mp_fail(err, MP_INSECURE_BASE_URL,
                           "`url` may have no query but ?api-version=; pass a key as `api_key`");
        json_t *version =
            json_stringn(strchr(query, '=') + 1, (size_t)(url + size - strchr(query, '=') - 1));
        if (!mp_json_push(config->owned, version))
            return mp_no_memory(err);
        embedder->api_version = json_string_value(version);
        embedder->target.backend = &mp_azure_embedder_backend;
        for (size -= query_size; size && url[size - 1] == '/';)
            size--;
    }
    if (size >= strlen(route) && mp_text_starts_with(url + size - strlen(route), route))
        size -= strlen(route);
    mp_plain_http http =
        mp_json_flag(settings, "allow_http") ? MP_HTTP_ALLOWED : MP_HTTP_NOT_ALLOWED;
    return mp_service_configure_extra(config, &embedder->target, url, size, http, key, err);
}

static bool read_settings(mp_config *config, const json_t *settings, mp_error *err)
{
    mp_embedder *embedder = &config->embedder;
    const char *url = mp_json_text(settings, "url");
    const char *key = NULL;
    *embedder = (mp_embedder){
        .target = {.backend = &mp_embedder_backend,
                   .api_key = "",
                   .timeout_ms = config->target.timeout_ms},
        .model = mp_json_text(settings, "model"),
        .dimensions = mp_json_int(settings, "dimensions"),
    };
    if (!url == !mp_json_flag(settings, "host"))
        return mp_fail(err, MP_INVALID_OPTION, "give either `url` or `host`");
    if (!read_text(settings, "api_key", &key, err) ||
        !read_text(settings, "query_prefix", &embedder->query_prefix, err) ||
        !read_text(settings, "document_prefix", &embedder->document_prefix, err) ||
        (url && !read_endpoint(config, settings, key, err)))
        return false;
    mp_embedder_identify(embedder, url, key);
    config->target.embedder = embedder;
    return true;
}

static bool configure_service(mp_config *config, const json_t *given, mp_error *err)
{
    json_t *settings =
        mp_fields_check(mp_embedder_fields, given, (mp_checking){.source = MP_FROM_SETTINGS}, err);
    return settings && (mp_json_push(config->owned, settings) || mp_no_memory(err)) &&
           read_settings(config, settings, err);
}

bool mp_embedder_configure(mp_config *config, mp_error *err)
{
    const json_t *given = json_object_get(config->options, "embedder");
    if (mp_json_is(given, "none") || config->target.backend->service)
        return true;
    bool is_named = mp_json_is(given, "local") || mp_json_is(given, "local-multilingual");
    if (given && !is_named && !json_is_object(given))
        return mp_fail(
            err, MP_INVALID_OPTION,
            "`embedder` must be \"local\", \"local-multilingual\", \"none\" or an object");
    if (!given)
        return mp_local_model_allow_stored(config, err);
    if (is_named || json_object_get(given, "local") ? mp_local_model_configure(config, given, err)
                                                    : configure_service(config, given, err))
        return true;
    if (err->code != MP_OUT_OF_MEMORY)
        mp_error_prefix(err, "in `embedder`: ");
    return false;
}

#include "policy/embedder.h"

#include "base/hash.h"
#include "base/text.h"
#include "policy/service.h"
#include "policy/url.h"
#include "search/vector.h"

static const mp_field fields[] = {
    {"url", .type = MP_STRING},
    {"host", .type = MP_BOOLEAN},
    {"model", MP_NAME, .required = true, .max = 200},
    {"api_key", .type = MP_ANY},
    {"dimensions", MP_INTEGER, .min = 1, .max = MP_MAX_DIMENSIONS},
    {"query_prefix", .type = MP_ANY},
    {"document_prefix", .type = MP_ANY},
    {0},
};

/* Any string, since a prefix may be empty and its spaces count. */
static bool read_text(const json_t *settings, const char *key, const char **text, mp_error *err)
{
    const json_t *value = json_object_get(settings, key);
    *text = value ? json_string_value(value) : "";
    return (*text && strlen(*text) == json_string_length(value)) ||
           mp_fail(err, MP_INVALID_OPTION, "`%s` must be a string", key);
}

static uint64_t hash_text(uint64_t seed, const char *text)
{
    return text ? mp_hash(seed, text, strlen(text) + 1) : seed;
}

static bool read_endpoint(mp_config *config, const char *url, const char *key, mp_error *err)
{
    static const char route[] = "/embeddings";
    size_t size = 0;
    url = mp_url_trim(url, &size);
    if (size >= strlen(route) && mp_text_starts_with(url + size - strlen(route), route))
        size -= strlen(route);
    return mp_service_configure_extra(config, &config->embedder.target, url, size, key, err);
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
        (url && !read_endpoint(config, url, key, err)))
        return false;
    uint64_t recipe = hash_text((uint64_t)embedder->dimensions, embedder->document_prefix);
    embedder->recipe = (int64_t)(recipe >> 1);
    embedder->identity = hash_text(hash_text(hash_text(recipe, embedder->model), url), key);
    config->target.embedder = embedder;
    return true;
}

bool mp_embedder_configure(mp_config *config, mp_error *err)
{
    const json_t *given = json_object_get(config->options, "embedder");
    if (!given || config->target.backend->service)
        return true;
    json_t *settings =
        mp_fields_check(fields, given, (mp_checking){.source = MP_FROM_SETTINGS}, err);
    if (settings && (mp_json_push(config->kept, settings) || mp_no_memory(err)) &&
        read_settings(config, settings, err))
        return true;
    if (err->code != MP_OUT_OF_MEMORY)
        mp_error_prefix(err, "in `embedder`: ");
    return false;
}

#include "policy/models/embedder.h"

#include "policy/models/endpoint.h"
#include "policy/models/local_model.h"
#include "policy/tables.gen.h"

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
    if (!mp_endpoint_read_text(settings, "api_key", &key, err) ||
        !mp_endpoint_read_text(settings, "query_prefix", &embedder->query_prefix, err) ||
        !mp_endpoint_read_text(settings, "document_prefix", &embedder->document_prefix, err) ||
        (url &&
         !mp_endpoint_configure(config,
                                (mp_endpoint){&embedder->target, "/embeddings",
                                              &mp_azure_embedder_backend, &embedder->api_version},
                                settings, err)))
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

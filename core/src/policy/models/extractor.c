#include "policy/models/extractor.h"

#include "policy/models/endpoint.h"
#include "policy/tables.gen.h"

static bool read_settings(mp_config *config, const json_t *given, mp_error *err)
{
    mp_extractor *extractor = &config->extractor;
    json_t *settings =
        mp_fields_check(mp_extractor_fields, given, (mp_checking){.source = MP_FROM_SETTINGS}, err);
    if (!settings || (!mp_json_push(config->owned, settings) && !mp_no_memory(err)))
        return false;
    bool is_host = mp_json_flag(settings, "host");
    extractor->model = mp_json_text(settings, "model");
    extractor->instructions = mp_json_text(settings, "instructions");
    if (is_host == (json_object_get(settings, "url") != NULL))
        return mp_fail(err, MP_INVALID_OPTION, "give either `url` or a function");
    if (!is_host && !extractor->model)
        return mp_fail(err, MP_INVALID_OPTION, "give the `model` to ask at that `url`");
    mp_endpoint endpoint = {&extractor->target, "/chat/completions", &mp_azure_extractor_backend,
                            &extractor->api_version};
    return is_host || mp_endpoint_configure(config, endpoint, settings, err);
}

bool mp_extractor_configure(mp_config *config, mp_error *err)
{
    enum { USUAL_TIMEOUT_MS = 120000 }; /* A model on a laptop needs a minute. */
    const json_t *given = json_object_get(config->options, "extractor");
    config->extractor.target = (mp_target){.backend = &mp_extractor_backend, .api_key = ""};
    config->target.extractor = &config->extractor;
    if (given && !read_settings(config, given, err)) {
        if (err->code != MP_OUT_OF_MEMORY)
            mp_error_prefix(err, "in `extractor`: ");
        return false;
    }
    int64_t own = (int64_t)json_number_value(json_object_get(given, "timeout_ms"));
    config->extractor.target.timeout_ms = own ? own
                                          : json_object_get(config->options, "timeout_ms")
                                              ? config->target.timeout_ms
                                              : USUAL_TIMEOUT_MS;
    return true;
}

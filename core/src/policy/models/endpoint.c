#include "policy/models/endpoint.h"

#include "base/text.h"
#include "policy/service.h"

bool mp_endpoint_read_text(const json_t *settings, const char *key, const char **text,
                           mp_error *err)
{
    const json_t *value = json_object_get(settings, key);
    *text = value ? json_string_value(value) : "";
    return (*text && strlen(*text) == json_string_length(value)) ||
           mp_fail(err, MP_INVALID_OPTION, "`%s` must be a string", key);
}

bool mp_endpoint_configure(mp_config *config, mp_endpoint endpoint, const json_t *settings,
                           mp_error *err)
{
    size_t size = 0;
    size_t route_size = strlen(endpoint.route);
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
        *endpoint.api_version = json_string_value(version);
        endpoint.target->backend = endpoint.azure;
        for (size -= query_size; size && url[size - 1] == '/';)
            size--;
    }
    if (size >= route_size && mp_text_starts_with(url + size - route_size, endpoint.route))
        size -= route_size;
    const char *key = NULL;
    mp_plain_http http =
        mp_json_flag(settings, "allow_http") ? MP_HTTP_ALLOWED : MP_HTTP_NOT_ALLOWED;
    return mp_endpoint_read_text(settings, "api_key", &key, err) &&
           mp_service_configure_extra(config, endpoint.target, url, size, http, key, err);
}

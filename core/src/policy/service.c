#include "policy/service.h"

#include <stdlib.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/text.h"
#include "policy/environment.h"
#include "policy/url.h"

/* Keeps a copy for as long as the client lives. NULL only for NULL, or with `*ok` cleared. */
static const char *keep(mp_config *config, const char *text, size_t size, bool *ok)
{
    json_t *copy = text ? json_stringn_nocheck(text, size) : NULL;
    if (text && !mp_json_push(config->owned, copy)) {
        *ok = false;
        return NULL;
    }
    return json_string_value(copy);
}

/* The first of these variables that is set and not empty. */
static const char *either_variable(const char *name, const char *other_name)
{
    const char *value = mp_getenv(name);
    return value ? value : mp_getenv(other_name);
}

/* As fetch() does it: trims HTTP's white space, and accepts Latin-1 with no control but a tab. */
static const char *header_value(const char *text, size_t *size)
{
    const char *end = text + *size;
    while (text < end && *text && strchr(" \t\r\n", *text))
        text++;
    while (end > text && end[-1] && strchr(" \t\r\n", end[-1]))
        end--;
    for (const char *at = text; at < end;) {
        int32_t c = mp_text_next(&at, end);
        if ((c < 0x20 && c != '\t') || c == 0x7F || c > 0xFF)
            return NULL;
    }
    *size = (size_t)(end - text);
    return text;
}

static bool keep_key(mp_config *config, mp_target *target, const char *key, size_t size,
                     const char *source, mp_error *err)
{
    key = header_value(key, &size);
    if (!key)
        return mp_fail(err, MP_UNSENDABLE_KEY,
                       "%s holds a line break, or another character that a header cannot carry; "
                       "copy the key again",
                       source);
    bool ok = true;
    target->api_key = keep(config, key, size, &ok);
    return ok || mp_no_memory(err);
}

static bool read_key(mp_config *config, const json_t *given, mp_error *err)
{
    const mp_service *service = config->target.backend->service;
    const json_t *option = json_object_get(given, "api_key");
    const char *source = option ? "`api_key`" : service->key_variable;
    const char *key = option ? json_string_value(option) : getenv(service->key_variable);
    size_t size = option ? json_string_length(option) : strlen(key ? key : "");
    if (!key || mp_text_is_blank(key, size))
        return option ? mp_fail(err, MP_MISSING_KEY,
                                "`api_key` is given but holds no key; pass one, or leave it out to "
                                "use %s",
                                service->key_variable)
                      : mp_fail(err, MP_MISSING_KEY, "%s needs a key; set %s, or pass `api_key`",
                                service->title, service->key_variable);
    if (service->is_placeholder && strlen(key) == size && service->is_placeholder(key))
        return mp_fail(err, MP_PLACEHOLDER_KEY,
                       "%s is a placeholder from an example; put your own key there", source);
    return keep_key(config, &config->target, key, size, source, err);
}

static bool read_route(mp_config *config, bool is_direct, mp_route *route)
{
    const char *proxy = either_variable("https_proxy", "HTTPS_PROXY");
    const char *ca_file = mp_json_text(config->options, "ca_file");
    const struct {
        const char **field;
        const char *value;
    } parts[] = {
        {&route->proxy, proxy ? proxy : either_variable("all_proxy", "ALL_PROXY")},
        {&route->no_proxy, either_variable("no_proxy", "NO_PROXY")},
        {&route->ca_file, ca_file ? ca_file : either_variable("SSL_CERT_FILE", "CURL_CA_BUNDLE")},
        {&route->extra_ca_file, ca_file ? NULL : mp_getenv("NODE_EXTRA_CA_CERTS")},
    };
    bool ok = true;
    for (size_t i = 0; i < MP_COUNT(parts); i++) {
        const char *value = parts[i].value;
        *parts[i].field = keep(config, value, value ? strlen(value) : 0, &ok);
    }
    if (is_direct)
        route->proxy = NULL;
    return ok;
}

static bool read_base_url(mp_config *config, mp_error *err)
{
    const mp_service *service = config->target.backend->service;
    const json_t *option = json_object_get(config->options, "base_url");
    const char *text = option ? json_string_value(option) : mp_getenv(service->url_variable);
    if (option && (!text || strlen(text) != json_string_length(option)))
        return mp_fail(err, MP_INVALID_OPTION, "`base_url` must be a string");
    size_t size = 0;
    text = mp_url_trim(text ? text : service->base_url, &size);
    mp_buf_add(&config->location, text, size);
    if (config->location.failed)
        return mp_no_memory(err);
    bool is_direct = false;
    config->target.base_url = config->target.location = config->location.data;
    return mp_url_check(config->location.data, option ? "`base_url`" : service->url_variable,
                        MP_HTTP_REFUSED, &is_direct, err) &&
           (read_route(config, is_direct, &config->target.route) || mp_no_memory(err));
}

static bool is_header_name(const char *name)
{
    static const char token[] = MP_ALPHANUMERIC "!#$%&'*+-.^_`|~";
    return *name && !name[strspn(name, token)];
}

/* The credential is the library's to send, and the framing of a message is the driver's. */
static bool is_reserved(const char *name)
{
    static const char *const reserved[] = {
        "x-api-key", "authorization", "host", "content-length", "transfer-encoding", "connection",
    };
    for (size_t i = 0; i < MP_COUNT(reserved); i++) {
        if (strcasecmp(name, reserved[i]) == 0)
            return true;
    }
    return false;
}

static bool set_header(json_t *headers, const char *name, json_t *value)
{
    for (void *it = json_object_iter(headers); it; it = json_object_iter_next(headers, it)) {
        if (strcasecmp(json_object_iter_key(it), name) == 0)
            return json_object_iter_set_new(headers, it, value) == 0;
    }
    return mp_json_put(headers, name, value);
}

static bool add_own_headers(json_t *headers, json_t *own, mp_error *err)
{
    const char *name = NULL;
    json_t *value = NULL;
    int position = 0;
    if (own && !json_is_object(own))
        return mp_fail(err, MP_INVALID_OPTION, "`headers` must be an object of names and values");
    json_object_foreach (own, name, value) {
        size_t size = json_string_length(value);
        const char *text =
            json_is_string(value) ? header_value(json_string_value(value), &size) : NULL;
        position++;
        if (!is_header_name(name) || !text)
            return mp_fail(err, MP_INVALID_OPTION, "in `headers`, entry %d has %s", position,
                           text ? "a name that HTTP does not allow"
                                : "a value that is not one line of Latin-1 text");
        if (!is_reserved(name) && !set_header(headers, name, json_stringn(text, size)))
            return mp_no_memory(err);
    }
    return true;
}

static bool make_headers(mp_target *target, json_t *own, mp_error *err)
{
    const mp_service *service = target->backend->service;
    target->headers = json_pack("{s:s,s:s,s:s,s:s+}", "Accept", "application/json", "Content-Type",
                                "application/json", "User-Agent", "mempin/" MP_VERSION,
                                service->key_header, service->key_prefix, target->api_key);
    if (!target->headers)
        return mp_no_memory(err);
    if (!*target->api_key)
        json_object_del(target->headers, service->key_header);
    return add_own_headers(target->headers, own, err);
}

static bool read_transport(mp_config *config, mp_error *err)
{
    static const mp_field fields[] = {
        {"timeout_ms", MP_INTEGER, .min = 1, .max = INT32_MAX, .fallback = MP_DEFAULT_TIMEOUT_MS},
        {"fetch", .type = MP_BOOLEAN},
        {0},
    };
    json_t *given =
        json_pack("{s:O?,s:O?}", "timeout_ms", json_object_get(config->options, "timeout_ms"),
                  "fetch", json_object_get(config->options, "fetch"));
    json_t *checked =
        given ? mp_fields_check(fields, given, (mp_checking){.source = MP_FROM_SETTINGS}, err)
              : NULL;
    bool ok = checked || (!given && mp_no_memory(err));
    config->target.timeout_ms = mp_json_int(checked, "timeout_ms");
    config->uses_host_fetch = mp_json_flag(checked, "fetch");
    json_decref(checked);
    json_decref(given);
    return ok;
}

bool mp_service_configure(mp_config *config, const json_t *given, mp_error *err)
{
    config->owned = json_array();
    if (config->target.backend->is_database_server &&
        !read_route(config, true, &config->target.route))
        return mp_no_memory(err);
    if (!config->target.backend->service)
        return read_transport(config, err);
    /* A service has no accounts, so two accounts' domains of one name would become one. */
    if (strcmp(config->target.account, MP_DEFAULT_ACCOUNT) != 0)
        return mp_fail(err, MP_INVALID_OPTION,
                       "%s has no `account`; give each account a key or domains of its own",
                       config->target.backend->service->title);
    return read_key(config, given, err) && read_base_url(config, err) &&
           read_transport(config, err) &&
           make_headers(&config->target, json_object_get(config->options, "headers"), err);
}

bool mp_service_configure_extra(mp_config *config, mp_target *target, const char *base_url,
                                size_t size, mp_plain_http http, const char *key, mp_error *err)
{
    bool is_direct = false;
    bool ok = true;
    target->base_url = keep(config, base_url, size, &ok);
    return (ok || mp_no_memory(err)) &&
           mp_url_check(target->base_url, "`url`", http, &is_direct, err) &&
           (read_route(config, is_direct, &target->route) || mp_no_memory(err)) &&
           keep_key(config, target, key, strlen(key), "`api_key`", err) &&
           make_headers(target, NULL, err);
}

#include "policy/config.h"

#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "policy/also_read.h"
#include "policy/environment.h"
#include "policy/location.h"
#include "policy/memory.h"
#include "policy/models/embedder.h"
#include "policy/models/extractor.h"
#include "policy/service.h"
#include "policy/tables.gen.h"
#include "policy/tools.h"

/* The place of an option's value among its choices, of which the first is the default. */
static size_t chosen(const mp_config *config, const char *key)
{
    const char *const *choices = mp_fields_find(mp_option_fields, key)->choices;
    for (size_t i = 0; choices[i]; i++) {
        if (mp_json_is(json_object_get(config->options, key), choices[i]))
            return i;
    }
    return 0;
}

static const mp_backend *backend_named(const char *name)
{
    const mp_backend *const *backend = mp_backends;
    while (name && backend[1] && strcmp(name, (*backend)->name) != 0)
        backend++;
    return *backend;
}

/* The WebAssembly build knows the own stores by name alone. */
static bool check_backend_is_built(const mp_backend *backend, mp_error *err)
{
    return backend->driver || backend->service ||
           mp_fail(err, MP_UNSUPPORTED,
                   "the %s backend needs mempin's native library, which is not available here; "
                   "keep the store behind `mempin serve`, and reach it with the mnemoverse "
                   "`backend`, its `base_url` and one of its keys",
                   backend->name);
}

static bool read_vault_key(mp_config *config, const json_t *given, mp_error *err)
{
    const char *key = json_object_get(given, "vault_key") ? NULL : mp_getenv("MEMPIN_VAULT_KEY");
    if (key && !mp_json_put(config->options, "vault_key", json_string_nocheck(key)))
        return mp_no_memory(err);
    config->target.vault_key = mp_json_text(config->options, "vault_key");
    return true;
}

static bool read_limits(mp_config *config, mp_error *err)
{
    enum { SUPERMEMORY_CAP = 2000 };
    mp_target *target = &config->target;
    bool can_count = target->backend->features & MP_FEATURE_COUNTING;
    target->max_memories = mp_json_int(config->options, "max_memories");
    if (target->max_memories && !can_count)
        return mp_fail(err, MP_INVALID_OPTION,
                       "the %s backend cannot count a domain's memories; leave `max_memories` out",
                       target->backend->name);
    if (!target->max_memories && can_count && config->toolset == MP_TOOLSET_SUPERMEMORY)
        target->max_memories = SUPERMEMORY_CAP;
    target->max_bytes = mp_json_int(config->options, "max_bytes");
    if (target->max_bytes && !(target->backend->features & MP_FEATURE_OWN))
        return mp_fail(err, MP_INVALID_OPTION,
                       "the %s backend cannot count a domain's bytes; leave `max_bytes` out",
                       target->backend->name);
    target->retention = mp_json_int(config->options, "retain_days") * MP_DAY;
    if (target->retention && !(target->backend->features & MP_FEATURE_OWN))
        return mp_fail(err, MP_UNSUPPORTED,
                       "the %s backend cannot let turns expire; leave `retain_days` out",
                       target->backend->name);
    if (json_object_get(config->options, "level") && json_object_get(config->options, "max_tokens"))
        return mp_fail(err, MP_INVALID_OPTION, "give either `level` or `max_tokens`");
    return mp_metadata_check(json_object_get(config->options, "metadata"), MP_INVALID_OPTION, err);
}

static bool read_fact_options(mp_config *config, mp_error *err)
{
    enum { USUAL = 1500 };
    mp_target *target = &config->target;
    const json_t *given = json_object_get(config->options, "profile_chars");
    bool is_own = target->backend->features & MP_FEATURE_OWN;
    target->profile_chars = given ? json_integer_value(given) : is_own ? USUAL : 0;
    if (!is_own && json_object_get(config->options, "extractor"))
        return mp_fail(err, MP_UNSUPPORTED,
                       "the %s backend keeps no turns to extract facts from; leave `extractor` out",
                       target->backend->name);
    return is_own || !target->profile_chars ||
           mp_fail(err, MP_UNSUPPORTED, "the %s backend has no profile; leave `profile_chars` out",
                   target->backend->name);
}

static bool read_zone(mp_config *config, mp_error *err)
{
    const json_t *offsets = json_object_get(config->options, "zone_offsets");
    const char *name = mp_json_text(config->options, "time_zone");
    bool ok = offsets ? mp_zone_from_offsets(offsets, &config->zone, err)
                      : !name || mp_zone_load(name, &config->zone, err);
    config->target.zone = config->zone;
    return ok;
}

/* The variable's other values ask for text in events alone, or nowhere. */
static bool traces_content(const json_t *given)
{
    const char *asked = getenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT");
    if (json_object_get(given, "trace_content") || !asked)
        return mp_json_flag(given, "trace_content");
    return strcasecmp(asked, "true") == 0 || strcasecmp(asked, "span_only") == 0 ||
           strcasecmp(asked, "span_and_event") == 0;
}

static void read_plain_options(mp_config *config)
{
    const json_t *given = config->options;
    const char *account = mp_json_text(given, "account");
    config->pin = mp_json_text(given, "domain");
    config->toolset = (mp_toolset)chosen(config, "toolset");
    config->room_approval = !json_is_false(json_object_get(given, "room_approval"));
    config->json_output = mp_json_is(json_object_get(given, "model_output"), "json");
    config->traces_content = traces_content(given);
    config->limit = mp_json_int(given, "limit");
    config->deadline_ms = mp_json_int(given, "deadline_ms");
    config->target.backend = backend_named(mp_json_text(given, "backend"));
    config->target.options = given;
    config->target.account = account ? account : MP_DEFAULT_ACCOUNT;
    config->target.is_pinned = config->pin != NULL;
    config->target.redacts = !json_is_false(json_object_get(given, "redact"));
    config->target.all_domains = mp_json_flag(given, "all_domains");
}

/* As with `domain`, it is a tenant's id gone missing, and all such tenants would become one. */
static bool check_account(const json_t *given, mp_error *err)
{
    return !json_is_null(json_object_get(given, "account")) ||
           mp_fail(err, MP_INVALID_OPTION,
                   "`account` is given but has no value; pass the tenant's id, or no `account` at "
                   "all");
}

static bool check_pin_length(const mp_config *config, mp_error *err)
{
    if (!config->pin || mp_text_length(config->pin, strlen(config->pin)) <= MP_TOOL_DOMAIN_LENGTH)
        return true;
    for (const mp_tool *tool = mp_tools; tool < mp_tools + mp_tool_count; tool++) {
        const mp_field *domain = mp_fields_find(tool->input, "domain");
        if (mp_offer_has(&config->offer, tool) && domain && domain->max > 0)
            return mp_fail(err, MP_INVALID_DOMAIN,
                           "`domain` is over %s's limit of %d characters; use a hash of the id",
                           tool->name, MP_TOOL_DOMAIN_LENGTH);
    }
    return true;
}

bool mp_config_load(mp_config *config, const char *text, size_t size, mp_error *err)
{
    mp_checking how = {.source = MP_FROM_SETTINGS};
    json_t *given = mp_json_parse(text, size, &how.repaired, MP_INVALID_OPTION, err);
    *config =
        (mp_config){.options = given ? mp_fields_check(mp_option_fields, given, how, err) : NULL};
    if (config->options)
        read_plain_options(config);
    config->has_own_deadline = json_is_number(json_object_get(given, "deadline_ms"));
    bool ok = config->options && check_account(given, err) &&
              check_backend_is_built(config->target.backend, err) && mp_tools_choose(config, err) &&
              mp_service_configure(config, given, err) && mp_location_choose(config, err) &&
              read_vault_key(config, given, err) && read_limits(config, err) &&
              mp_embedder_configure(config, err) && read_fact_options(config, err) &&
              mp_extractor_configure(config, err) && check_pin_length(config, err) &&
              read_zone(config, err) && mp_also_read_configure(config, how.repaired, err);
    if (ok && config->target.backend->driver && strcmp(config->target.location, MP_IN_MEMORY) == 0)
        config->identity = mp_id_new();
    json_decref(given);
    return ok;
}

void mp_config_free(mp_config *config)
{
    json_decref(config->options);
    json_decref(config->owned);
    json_decref(config->target.headers);
    json_decref(config->embedder.target.headers);
    json_decref(config->extractor.target.headers);
    json_decref(config->hub.headers);
    mp_zone_free(config->zone);
    mp_buf_free(&config->location);
    mp_buf_free(&config->temporary_folder);
}

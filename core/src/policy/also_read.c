#include "policy/also_read.h"

#include "base/fields.h"

enum { MAX_DOMAINS = 16 };

static bool add_domain(const mp_config *config, json_t *domains, json_t *given, bool repaired,
                       mp_error *err)
{
    static const mp_field fields[] = {{"also_read", .type = MP_DOMAIN}, {0}};
    if (json_is_null(given) || mp_json_is_blank(given))
        return mp_fail(err, MP_INVALID_DOMAIN,
                       "`also_read` has an entry with no value; pass a domain's name, or leave "
                       "that entry out");
    json_t *entry = json_pack("{s:O}", "also_read", given);
    mp_checking how = {.source = MP_FROM_SETTINGS, .repaired = repaired};
    json_t *checked = entry || mp_no_memory(err) ? mp_fields_check(fields, entry, how, err) : NULL;
    json_t *domain = json_object_get(checked, "also_read");
    bool ok = domain && (mp_json_is(domain, config->pin) || mp_json_contains(domains, domain) ||
                         json_array_append(domains, domain) == 0 || mp_no_memory(err));
    json_decref(checked);
    json_decref(entry);
    return ok;
}

static bool check_use(const mp_config *config, const json_t *given, mp_error *err)
{
    const mp_backend *backend = config->target.backend;
    if (!json_is_array(given))
        return mp_fail(err, MP_INVALID_OPTION, "`also_read` must be an array of domains");
    if (json_array_size(given) > MAX_DOMAINS)
        return mp_fail(err, MP_INVALID_OPTION, "`also_read` is over the limit of %d domains",
                       MAX_DOMAINS);
    if (!config->pin)
        return mp_fail(err, MP_INVALID_OPTION,
                       "`also_read` adds to a pinned client's searches; set `domain` too");
    return backend->features & MP_FEATURE_OWN ||
           mp_fail(err, MP_UNSUPPORTED,
                   "the %s backend cannot rank several domains together; leave `also_read` out, "
                   "and search each with a client of its own",
                   backend->name);
}

bool mp_also_read_configure(mp_config *config, bool repaired, mp_error *err)
{
    const json_t *given = json_object_get(config->options, "also_read");
    if (!given || (json_is_array(given) && !json_array_size(given)))
        return true;
    json_t *domains = json_array();
    bool ok = (domains || mp_no_memory(err)) && check_use(config, given, err);
    for (size_t i = 0; ok && i < json_array_size(given); i++)
        ok = add_domain(config, domains, json_array_get(given, i), repaired, err);
    ok = ok && (json_object_set(config->options, "also_read", domains) == 0 || mp_no_memory(err));
    config->target.also_read = ok && json_array_size(domains) ? domains : NULL;
    json_decref(domains);
    return ok;
}

#include "policy/pin.h"

#include <stdio.h>

#include "base/text.h"

bool mp_pin_holds(const mp_config *config, const mp_operation *operation)
{
    const mp_backend *backend = config->target.backend;
    uint64_t confined =
        backend->confines | (mp_domain_is_room(config->pin) ? backend->confines_to_rooms : 0);
    return !config->pin ||
           (operation->scope == MP_SCOPE_DOMAIN && confined & MP_OP_BIT(operation->op));
}

void mp_pin_strip(const mp_config *config, json_t *args)
{
    if (config->pin)
        json_object_del(args, "domain");
}

static bool names_another(const json_t *domain, const char *pin)
{
    char digits[32];
    if (json_is_string(domain))
        return !mp_json_is(domain, pin) && !mp_json_is_blank(domain);
    if (json_is_integer(domain))
        (void)snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(domain));
    else
        (void)snprintf(digits, sizeof digits, "%.17g", json_real_value(domain));
    return domain && !json_is_null(domain) && (!json_is_number(domain) || strcmp(digits, pin) != 0);
}

bool mp_pin_require(const mp_config *config, json_t *args, mp_error *err)
{
    if (config->pin && names_another(json_object_get(args, "domain"), config->pin))
        return mp_fail(err, MP_INVALID_DOMAIN,
                       "`domain` is not the pinned one, so nothing was done; leave it out, or use "
                       "a client for that domain");
    mp_pin_strip(config, args);
    return true;
}

bool mp_pin_confine_model(const mp_config *config, mp_op op, json_t *args, mp_error *err)
{
    const mp_target *target = &config->target;
    if (config->pin || target->all_domains || target->backend->features & MP_FEATURE_OPEN_DOMAINS)
        return true;
    if (names_another(json_object_get(args, "domain"), MP_DEFAULT_DOMAIN))
        return mp_fail(
            err, MP_FORBIDDEN,
            "only the domain general is open; leave `domain` out, or ask the user to set "
            "`domain` or `all_domains` (--domain, --all-domains)");
    /* The others work on that domain unless they name one. */
    return op != MP_OP_STATS || mp_json_put_text(args, "domain", MP_DEFAULT_DOMAIN) ||
           mp_no_memory(err);
}

bool mp_pin_apply(const mp_config *config, json_t *args)
{
    return mp_json_put_text(args, "domain", config->pin);
}

bool mp_pin_check_domain(const mp_config *config, const char *domain, mp_error *err)
{
    if (config->pin)
        return strcmp(domain, config->pin) == 0 ||
               mp_fail(err, MP_FORBIDDEN,
                       "access is confined to one domain, and `domain` names another; name that "
                       "one, or none");
    return mp_domain_is_room(domain) || !mp_domain_may_be_room(domain) ||
           mp_fail(err, MP_INVALID_DOMAIN,
                   "`domain` is an invalid room address; give it exactly as it is listed");
}

bool mp_domain_may_be_room(const char *domain)
{
    const char *end = domain + strlen(domain);
    for (const char *next = domain; domain < end; domain = next) {
        int32_t c = mp_text_next(&next, end);
        if (!mp_is_space(c) && !mp_is_format(c))
            break;
    }
    for (const char *prefix = MP_ROOM_PREFIX; *prefix; prefix++, domain++) {
        bool is_upper = *domain >= 'A' && *domain <= 'Z';
        if ((is_upper ? *domain - 'A' + 'a' : *domain) != *prefix)
            return false;
    }
    return true;
}

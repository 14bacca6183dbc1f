#include "policy/pin.h"

#include "base/text.h"

bool mp_pin_holds(const mp_config *config, mp_op op)
{
    bool is_room_routed = op == MP_OP_FEEDBACK || op == MP_OP_GRAPH;
    return !config->pin || (config->target.backend->confines & MP_OP_BIT(op)) ||
           (is_room_routed && mp_domain_is_room(config->pin));
}

void mp_pin_strip(const mp_config *config, json_t *args)
{
    if (config->pin)
        json_object_del(args, "domain");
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

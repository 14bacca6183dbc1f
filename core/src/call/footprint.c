/* Goes by a request's arguments before they are checked. One that is at fault touches nothing. */
#include <stdio.h>

#include "base/hash.h"
#include "call/flow.h"

/* An id with no domain may be in any, so it has a queue of its own, where its wait holds up no
 * other. */
static uint64_t key_of(const mp_config *config, const json_t *args)
{
    const json_t *given = json_object_get(args, "domain");
    const json_t *ids = json_object_get(args, "ids");
    const char *id = ids ? json_string_value(json_array_get(ids, 0)) : mp_json_text(args, "id");
    const char *account = config->target.account;
    const char *domain = config->pin ? config->pin : json_string_value(given);
    char digits[24];
    if (!domain) {
        (void)snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(given));
        domain = json_is_integer(given) ? digits : id ? id : MP_DEFAULT_DOMAIN;
    }
    return mp_hash(mp_hash(0, account, strlen(account)), domain, strlen(domain));
}

mp_footprint mp_call_footprint(const mp_call *call)
{
    const mp_tool *tool = mp_tool_find(json_object_get(call->request, "tool"));
    const mp_operation *operation =
        mp_operation_find(tool ? tool->operation : mp_json_text(call->request, "op"));
    const json_t *args = json_object_get(call->request, "args");
    const json_t *domain = json_object_get(args, "domain");
    mp_footprint footprint = {.key = key_of(call->config, args)};
    if (!operation)
        return footprint;
    /* These start with a long read or a wait for a model, and no capture may queue behind that. */
    footprint.writes = operation->effect != MP_EFFECT_READ && operation->op != MP_OP_EXTRACT &&
                       operation->op != MP_OP_REINDEX && !mp_call_is_follow_up(call);
    footprint.may_be_in_one = operation->scope == MP_SCOPE_DOMAIN;
    footprint.only_adds =
        footprint.writes && (operation->op == MP_OP_WRITE || operation->op == MP_OP_PUT ||
                             operation->op == MP_OP_APPEND_ITEMS);
    /* Each of a list's items may name a domain of its own. */
    footprint.is_in_domain =
        footprint.may_be_in_one &&
        (call->config->pin || ((json_is_string(domain) || json_is_integer(domain)) &&
                               !json_object_get(args, "items") && operation->op != MP_OP_IMPORT));
    return footprint;
}

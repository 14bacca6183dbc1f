#include "policy/tools.h"

#include "base/text.h"
#include "policy/operations.h"
#include "policy/pin.h"
#include "tools/print.h"

static bool check_allowed(const mp_config *config, const mp_tool *tool, mp_error *err)
{
    const mp_operation *operation = mp_operation_find(tool->operation);
    const mp_backend *backend = config->target.backend;
    bool is_per_domain = tool->class == MP_CLASS_DOMAIN || tool->class == MP_CLASS_ROOM_ROUTED;
    bool is_supported = operation && backend->steps[operation->op] && tool->answer;
    if (config->pin && (!is_per_domain || (is_supported && !mp_pin_holds(config, operation))))
        return mp_fail(err, MP_TOOL_NOT_ALLOWED_WITH_DOMAIN,
                       "%s would reach outside the pinned `domain`; take it out of `tools`",
                       tool->name);
    if (!is_supported || tool->class == MP_UNCLASSIFIED)
        return mp_fail(err, MP_UNSUPPORTED, "the %s backend cannot run %s; take it out of `tools`",
                       backend->name, tool->name);
    return true;
}

static unsigned whole_toolset(const mp_config *config)
{
    unsigned tools = 0;
    for (size_t i = 0; i < mp_tool_count; i++)
        tools |= mp_tools[i].toolset == config->toolset ? MP_BIT(i) : 0;
    return tools;
}

static const mp_tool *find_in_toolset(const mp_config *config, const json_t *name,
                                      const char *option, mp_error *err)
{
    const mp_offer toolset = {.tools = whole_toolset(config)};
    const mp_tool *tool = mp_tool_find(name);
    if (mp_offer_has(&toolset, tool))
        return tool;
    mp_buf names = {0};
    mp_offer_names(&toolset, &names);
    mp_error_set(err, MP_UNKNOWN_TOOL, "`%s` names %s, which is not among this toolset's: %s",
                 option, tool ? tool->name : "an unknown tool", mp_buf_text(&names));
    mp_buf_free(&names);
    return NULL;
}

static void choose_all(mp_config *config)
{
    mp_error ignored;
    for (size_t i = 0; i < mp_tool_count; i++) {
        const mp_tool *tool = &mp_tools[i];
        if (tool->toolset == config->toolset && !tool->only_by_name &&
            check_allowed(config, tool, &ignored))
            config->offer.tools |= MP_BIT(i);
    }
}

static bool choose_named(mp_config *config, const json_t *names, mp_error *err)
{
    if (!json_is_array(names))
        return mp_fail(err, MP_INVALID_OPTION, "`tools` must be \"all\" or an array of names");
    if (!json_array_size(names))
        return mp_fail(err, MP_EMPTY_TOOLS, "`tools` is empty; name a tool, or leave it out");
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (mp_json_is(json_array_get(names, i), "all")) {
            choose_all(config);
            continue;
        }
        const mp_tool *tool = find_in_toolset(config, json_array_get(names, i), "tools", err);
        if (!tool || !check_allowed(config, tool, err))
            return false;
        config->offer.tools |= MP_BIT(tool - mp_tools);
    }
    return true;
}

static bool check_descriptions(const mp_config *config, json_t *descriptions, mp_error *err)
{
    enum { LONGEST = 1024 }; /* Some frameworks refuse more. */
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (descriptions, key, value) {
        json_t *name = json_string(key);
        bool ok =
            name ? find_in_toolset(config, name, "descriptions", err) != NULL : mp_no_memory(err);
        json_decref(name);
        if (!ok)
            return false;
        const char *text = json_string_value(value);
        size_t size = json_string_length(value);
        if (!json_is_null(value) &&
            (!text || strlen(text) != size || mp_text_is_blank(text, size) ||
             mp_text_length(text, size) > LONGEST))
            return mp_fail(err, MP_INVALID_OPTION,
                           "in `descriptions`, %s must be text of 1 to %d characters", key,
                           LONGEST);
    }
    return true;
}

bool mp_tools_choose(mp_config *config, mp_error *err)
{
    const json_t *names = json_object_get(config->options, "tools");
    json_t *descriptions = json_object_get(config->options, "descriptions");
    if (!config->pin && config->toolset != MP_TOOLSET_MEMORY)
        return mp_fail(err, MP_INVALID_DOMAIN,
                       "this toolset has no way to say whose memory it is; set `domain`");
    config->offer = (mp_offer){
        .features = config->target.backend->features,
        .is_pinned = config->pin != NULL,
        .descriptions = descriptions,
    };
    if (!names || mp_json_is(names, "all"))
        choose_all(config);
    else if (!choose_named(config, names, err))
        return false;
    return check_descriptions(config, descriptions, err);
}

static bool needs_approval_in(const mp_config *config, const mp_tool *tool, const char *domain)
{
    if (!config->room_approval || !mp_offer_has(&config->offer, tool))
        return false;
    if (tool->class == MP_CLASS_ROOM_ADMIN)
        return true;
    if (config->pin || !mp_fields_find(tool->input, "domain"))
        domain = config->pin;
    return tool->class == MP_CLASS_DOMAIN && tool->effect != MP_READS && domain &&
           mp_domain_may_be_room(domain);
}

bool mp_tool_needs_approval(const mp_config *config, const mp_tool *tool, const json_t *args)
{
    return needs_approval_in(config, tool, mp_json_text(args, "domain"));
}

bool mp_tool_may_need_approval(const mp_config *config, const mp_tool *tool)
{
    return needs_approval_in(config, tool, MP_ROOM_PREFIX);
}

static bool refuse_unoffered(const mp_config *config, mp_error *err)
{
    mp_buf names = {0};
    mp_offer_names(&config->offer, &names);
    mp_error_set(err, MP_UNKNOWN_TOOL, "there is no such tool here; use one of: %s",
                 mp_buf_text(&names));
    mp_buf_free(&names);
    return false;
}

/* A model gets less at a time than code does, since it all goes into its context. */
static bool bound_answer(const mp_config *config, const mp_tool *tool, json_t *args)
{
    if (mp_operation_find(tool->operation)->op == MP_OP_RECENT)
        return mp_json_put(args, "max_chars", json_integer(MP_ANSWER_LENGTH));
    if (tool->shows_superseded && !mp_json_put(args, "include_superseded", json_true()))
        return false;
    if (tool->hits && !config->limit && !json_object_get(args, "limit"))
        return mp_json_put(args, "limit", json_integer(tool->hits));
    return true;
}

json_t *mp_tool_admit(const mp_config *config, const mp_tool *tool, json_t *args, bool repaired,
                      bool approved, mp_error *err)
{
    if (!mp_offer_has(&config->offer, tool)) {
        refuse_unoffered(config, err);
        return NULL;
    }
    mp_pin_strip(config, args);
    mp_checking how = {MP_FROM_MODEL, config->offer.features, repaired, config->zone};
    json_t *checked = mp_fields_check(tool->input, args, how, err);
    if (!checked)
        return NULL;
    if (!approved && mp_tool_needs_approval(config, tool, checked))
        mp_error_set(err, MP_APPROVAL_REQUIRED,
                     "this changes a room that others can see, so it needs the user's approval, "
                     "and it has none");
    else if (bound_answer(config, tool, checked) || mp_no_memory(err))
        return checked;
    json_decref(checked);
    return NULL;
}

/* Questions that the options alone can answer. */
#include "call/flow.h"
#include "policy/tools.h"

static json_t *list_tools(const mp_config *config)
{
    json_t *names = json_array();
    for (const mp_tool *tool = mp_tools; tool < mp_tools + mp_tool_count; tool++) {
        if (mp_tool_may_need_approval(config, tool) &&
            !mp_json_push(names, json_string(tool->name))) {
            json_decref(names);
            return NULL;
        }
    }
    return json_pack("{s:o,s:o}", "tools", mp_offer_definitions(&config->offer),
                     "may_need_approval", names);
}

/* Arguments that cannot be read need no approval, since the call itself will refuse them. */
static json_t *test_approval(const mp_config *config, const json_t *question)
{
    mp_error ignored;
    const mp_tool *tool = mp_tool_find(json_object_get(question, "tool"));
    json_t *args = mp_tool_arguments(question, NULL, &ignored);
    bool needed = mp_tool_needs_approval(config, tool, args);
    json_decref(args);
    return json_pack("{s:b}", "needs_approval", needed);
}

static json_t *answer(const mp_config *config, const json_t *question, mp_error *err)
{
    const json_t *topic = json_object_get(question, "ask");
    json_t *result = NULL;
    mp_no_memory(err);
    if (mp_json_is(topic, "tools"))
        result = list_tools(config);
    else if (mp_json_is(topic, "instructions"))
        result = json_pack("{s:o}", "instructions", mp_offer_instructions(&config->offer));
    else if (mp_json_is(topic, "needs_approval"))
        result = test_approval(config, question);
    else
        mp_error_set(err, MP_INVALID_REQUEST,
                     "`ask` must be one of: tools, instructions, needs_approval");
    return result;
}

void mp_ask(const mp_config *config, const char *question, size_t size, mp_buf *out)
{
    mp_error err;
    json_t *parsed = mp_json_parse(question, size, NULL, MP_INVALID_REQUEST, &err);
    json_t *result = parsed ? answer(config, parsed, &err) : NULL;
    mp_write_outcome(out, result, &err);
    json_decref(result);
    json_decref(parsed);
}

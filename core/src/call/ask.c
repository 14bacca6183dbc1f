/* Questions that the options alone can answer. */
#include "call/flow.h"
#include "call/listing.h"
#include "policy/operations.h"
#include "policy/pin.h"
#include "policy/service.h"
#include "policy/tools.h"
#include "tools/prompts.h"
#include "tools/provider.h"

/* Arguments that cannot be read need no approval, since the call itself will refuse them. */
static json_t *test_approval(const mp_config *config, const json_t *question)
{
    mp_error err = {0};
    const mp_tool *tool = mp_tool_find(json_object_get(question, "tool"));
    json_t *args = mp_tool_arguments(question, NULL, &err);
    if (!args && err.code == MP_OUT_OF_MEMORY)
        return NULL;
    bool needed = mp_tool_needs_approval(config, tool, args);
    json_decref(args);
    return json_pack("{s:b}", "needs_approval", needed);
}

/* A name that no tool has reads nothing, and so has no effect either. */
static json_t *describe_effect(const json_t *question)
{
    static const char *const effects[] = {
        [MP_EFFECT_READ] = "read",
        [MP_EFFECT_CREATE] = "create",
        [MP_EFFECT_CHANGE] = "change",
        [MP_EFFECT_DESTROY] = "destroy",
    };
    const mp_tool *tool = mp_tool_find(json_object_get(question, "tool"));
    return json_pack("{s:s}", "effect",
                     effects[tool ? mp_operation_find(tool->operation)->effect : MP_EFFECT_READ]);
}

static json_t *list_catalog(const mp_config *config)
{
    static const char *const classes[] = {
        [MP_CLASS_DOMAIN] = "domain",
        [MP_CLASS_ROOM_ROUTED] = "room-routed",
        [MP_CLASS_ACCOUNT] = "account",
        [MP_CLASS_ROOM_ADMIN] = "room-admin",
    };
    json_t *catalog = json_object();
    for (mp_class kind = MP_CLASS_DOMAIN; kind <= MP_CLASS_ROOM_ADMIN; kind++) {
        for (const mp_tool *tool = mp_tools; tool < mp_tools + mp_tool_count; tool++) {
            if (tool->toolset == config->toolset && tool->class == kind &&
                !mp_json_put(catalog, tool->name, json_string(classes[kind]))) {
                json_decref(catalog);
                return NULL;
            }
        }
    }
    return json_pack("{s:o}", "classes", catalog);
}

/* A model that is offered no way to read the memory is not given its profile either. */
static json_t *describe_profile(const mp_config *config)
{
    bool reads = false;
    for (const mp_tool *tool = mp_tools; tool < mp_tools + mp_tool_count; tool++) {
        mp_op op = mp_operation_find(tool->operation)->op;
        reads |= mp_offer_has(&config->offer, tool) && (op == MP_OP_SEARCH || op == MP_OP_RECENT);
    }
    return json_pack("{s:b}", "has_profile",
                     reads && config->pin && !mp_domain_is_room(config->pin) &&
                         config->target.profile_chars);
}

static json_t *describe_service(const mp_service *service)
{
    if (!service)
        return json_object();
    return json_pack("{s:s,s:i}", "base_url", service->base_url, "timeout_ms",
                     MP_DEFAULT_TIMEOUT_MS);
}

/* The working folder's name need not be UTF-8, as JSON must. */
static json_t *path_as_text(const char *path)
{
    json_t *text = json_string(path);
    if (text)
        return text;
    mp_buf ascii = {0};
    for (; *path; path++)
        mp_buf_printf(&ascii, "%c", (unsigned char)*path < 0x80 ? *path : '?');
    text = mp_json_from_buf(&ascii);
    mp_buf_free(&ascii);
    return text;
}

/* What a log may show of a client. Only a file's location is given, since a URL can hold a key. */
static json_t *describe_client(const mp_config *config)
{
    const mp_target *target = &config->target;
    bool is_file = target->backend->driver && !target->backend->is_database_server;
    json_t *result = json_pack("{s:s}", "backend", target->backend->name);
    bool ok = result && (!is_file || mp_json_put(result, "path", path_as_text(target->location))) &&
              mp_json_put_text(result, "account", mp_json_text(config->options, "account")) &&
              mp_json_put_text(result, "domain", config->pin);
    return mp_json_keep_if(ok, result);
}

/* An adapter serves whoever is chatting, so with no domain all of its users would share one. */
static bool check_adapter(const mp_operation *operation, const mp_task *task, mp_error *err)
{
    bool is_for_chat =
        strcmp(operation->name, "context") == 0 || strcmp(operation->name, "capture") == 0;
    return !is_for_chat || mp_json_text(task->args, "domain") ||
           mp_fail(err, MP_INVALID_DOMAIN,
                   "recall and capture need a `domain`, or all users would share one memory; give "
                   "the user's id, or \"general\" if there is only one user");
}

static json_t *test_admission(const mp_config *config, const json_t *question, mp_error *err)
{
    static const mp_field fields[] = {
        {"ask", .type = MP_STRING},
        {"op", MP_STRING, .required = true},
        {"args", MP_OBJECT, .required = true},
        {"deadline_ms", MP_INTEGER, .min = 1, .max = INT32_MAX},
        {"as_options", .type = MP_BOOLEAN},
        {0},
    };
    json_t *request = mp_fields_check(fields, question, (mp_checking){.source = MP_FROM_CODE}, err);
    const mp_operation *operation =
        request ? mp_operation_require(mp_json_text(request, "op"), err) : NULL;
    mp_task task = {0};
    bool ok = operation && mp_operation_admit(config, operation, json_object_get(request, "args"),
                                              false, &task, err);
    if (mp_json_flag(question, "as_options")) {
        ok = ok && check_adapter(operation, &task, err);
        if (err->code == MP_INVALID_ARGUMENT)
            err->code = MP_INVALID_OPTION;
    }
    mp_task_clear(&task);
    json_decref(request);
    return ok ? json_object() : NULL;
}

static json_t *test_domain(const mp_config *config, const json_t *question, mp_error *err)
{
    static const mp_field fields[] = {
        {"ask", .type = MP_STRING},
        {"domain", MP_DOMAIN, .required = true},
        {0},
    };
    json_t *asked = mp_fields_check(fields, question, (mp_checking){.source = MP_FROM_CODE}, err);
    bool ok = asked && mp_pin_check_domain(config, mp_json_text(asked, "domain"), err);
    json_decref(asked);
    return ok ? json_object() : NULL;
}

static json_t *under(const char *key, json_t *value)
{
    return value ? json_pack("{s:o}", key, value) : NULL;
}

static json_t *word_approval(const mp_config *config, const json_t *question, mp_error *err)
{
    bool repaired = false;
    const mp_tool *tool = mp_tool_find(json_object_get(question, "tool"));
    json_t *given = json_object_get(question, "args") ? mp_tool_arguments(question, &repaired, err)
                                                      : json_object();
    json_t *args = given ? mp_tool_admit(config, tool, given, repaired, true, err) : NULL;
    json_t *result = args ? under("message", mp_approval_message(tool, args, config->pin)) : NULL;
    if (args)
        mp_no_memory(err);
    json_decref(args);
    json_decref(given);
    return result;
}

static json_t *speak_for_provider(const mp_config *config, const json_t *question, mp_error *err)
{
    const json_t *topic = json_object_get(question, "ask");
    const json_t *call = json_object_get(question, "call");
    const mp_provider *provider = mp_provider_find(json_object_get(question, "format"), err);
    if (!provider)
        return NULL;
    if (mp_json_is(topic, "provider_call"))
        return mp_provider_read_call(provider, call, err);
    if (mp_json_is(topic, "provider_message"))
        return under("message",
                     mp_provider_message(provider, call, json_object_get(question, "result"), err));
    json_t *definitions = mp_offer_definitions(&config->offer);
    json_t *tools = mp_provider_tools(provider, definitions, mp_json_flag(question, "strict"), err);
    json_decref(definitions);
    return under("tools", tools);
}

static json_t *answer(const mp_config *config, const json_t *question, mp_error *err)
{
    const json_t *topic = json_object_get(question, "ask");
    json_t *result = NULL;
    mp_no_memory(err);
    if (mp_json_is(topic, "instructions"))
        result = json_pack("{s:o}", "instructions", mp_offer_instructions(&config->offer));
    else if (mp_json_is(topic, "prompts"))
        result = under("prompts", mp_offer_prompts(&config->offer));
    else if (mp_json_is(topic, "prompt"))
        result = mp_offer_prompt(&config->offer, json_object_get(question, "name"), err);
    else if (mp_json_is(topic, "needs_approval"))
        result = test_approval(config, question);
    else if (mp_json_is(topic, "approval"))
        result = word_approval(config, question, err);
    else if (mp_json_is(topic, "admit"))
        result = test_admission(config, question, err);
    else if (mp_json_is(topic, "admit_domain"))
        result = test_domain(config, question, err);
    else if (mp_json_is(topic, "classes"))
        result = list_catalog(config);
    else if (mp_json_is(topic, "effect"))
        result = describe_effect(question);
    else if (mp_json_is(topic, "copy"))
        result = mp_copy_plan(config, question, err);
    else if (mp_json_is(topic, "client"))
        result = describe_client(config);
    else if (mp_json_is(topic, "has_profile"))
        result = describe_profile(config);
    else if (mp_json_is(topic, "service"))
        result = describe_service(config->target.backend->service);
    else if (mp_json_is(topic, "provider_tools") || mp_json_is(topic, "provider_call") ||
             mp_json_is(topic, "provider_message"))
        result = speak_for_provider(config, question, err);
    else
        mp_error_set(err, MP_INVALID_REQUEST, "`ask` names no question");
    return result;
}

void mp_ask(const mp_config *config, const char *question, size_t size, mp_buf *out)
{
    mp_error err;
    json_t *parsed = mp_json_parse(question, size, NULL, MP_INVALID_REQUEST, &err);
    if (mp_json_is(json_object_get(parsed, "ask"), "tools")) {
        mp_write_tool_listing(config, out);
    } else {
        json_t *result = parsed ? answer(config, parsed, &err) : NULL;
        mp_write_outcome(out, result, &err);
        json_decref(result);
    }
    json_decref(parsed);
}

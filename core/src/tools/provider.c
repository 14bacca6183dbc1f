#include "tools/provider.h"

#include <string.h>

typedef struct {
    json_t *name;
    json_t *description;
    json_t *schema;
    bool strict;
} tool;

typedef struct {
    json_t *id; /* Gemini's may be NULL. */
    json_t *name;
    json_t *text;
    bool failed;
} outcome;

struct mp_provider {
    const char *format;
    bool (*make_strict)(json_t *schema);
    json_t *(*define)(const tool *t);
    json_t *(*answer)(const outcome *o);
    const char *group;  /* The key of one object that holds all the definitions. */
    const char *inside; /* The key under which a call may keep its name and arguments. */
    const char *id_key;
    const char *args_key;
};

static void drop_keywords(json_t *schema, const char *const *keywords)
{
    const char *name = NULL;
    json_t *property = NULL;
    json_object_foreach (json_object_get(schema, "properties"), name, property) {
        for (const char *const *keyword = keywords; *keyword; keyword++)
            json_object_del(property, *keyword);
    }
}

static bool is_listed(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (mp_json_is(json_array_get(names, i), name))
            return true;
    }
    return false;
}

static bool allow_null(json_t *property)
{
    json_t *choices = json_object_get(property, "enum");
    return mp_json_put(property, "type",
                       json_pack("[O,s]", json_object_get(property, "type"), "null")) &&
           (!choices || mp_json_push(choices, json_null()));
}

/* Every property becomes required, and an optional one takes null, which tools read as absent. */
static bool strict_for_openai(json_t *schema)
{
    const char *name = NULL;
    json_t *property = NULL;
    json_t *all = json_array();
    bool ok = true;
    json_object_foreach (json_object_get(schema, "properties"), name, property) {
        ok = ok && mp_json_push(all, json_string(name)) &&
             (is_listed(json_object_get(schema, "required"), name) || allow_null(property));
    }
    drop_keywords(schema, (const char *const[]){"maxLength", NULL});
    return mp_json_put(schema, "required", all) && ok &&
           mp_json_put(schema, "additionalProperties", json_false());
}

static bool is_number(const json_t *property)
{
    const json_t *type = json_object_get(property, "type");
    return mp_json_is(type, "integer") || mp_json_is(type, "number");
}

/* A request may have 24 optional arguments and 16 that take null, over all of its tools. Making
 * the numbers the second kind keeps within both, and leaves some of each for the application's. */
static bool strict_for_anthropic(json_t *schema)
{
    const char *name = NULL;
    json_t *property = NULL;
    if (!json_object_get(schema, "required") && !mp_json_put(schema, "required", json_array()))
        return false;
    json_t *required = json_object_get(schema, "required");
    json_object_foreach (json_object_get(schema, "properties"), name, property) {
        if (is_number(property) && !is_listed(required, name) &&
            !(allow_null(property) && mp_json_push(required, json_string(name))))
            return false;
    }
    drop_keywords(schema,
                  (const char *const[]){"minimum", "maximum", "maxLength", "maxItems", NULL});
    return mp_json_put(schema, "additionalProperties", json_false());
}

static json_t *define_for_chat(const tool *t)
{
    return json_pack("{s:s,s:{s:O,s:O,s:O,s:b}}", "type", "function", "function", "name", t->name,
                     "description", t->description, "parameters", t->schema, "strict", t->strict);
}

/* `strict` is always given, since this API reads its absence as true. */
static json_t *define_for_responses(const tool *t)
{
    return json_pack("{s:s,s:O,s:O,s:O,s:b}", "type", "function", "name", t->name, "description",
                     t->description, "parameters", t->schema, "strict", t->strict);
}

static json_t *define_for_anthropic(const tool *t)
{
    return json_pack("{s:O,s:O,s:O,s:O*}", "name", t->name, "description", t->description,
                     "input_schema", t->schema, "strict", t->strict ? json_true() : NULL);
}

static json_t *define_for_gemini(const tool *t)
{
    return json_pack("{s:O,s:O,s:O}", "name", t->name, "description", t->description,
                     "parametersJsonSchema", t->schema);
}

static json_t *answer_for_chat(const outcome *o)
{
    return json_pack("{s:s,s:O,s:O}", "role", "tool", "tool_call_id", o->id, "content", o->text);
}

static json_t *answer_for_responses(const outcome *o)
{
    return json_pack("{s:s,s:O,s:O}", "type", "function_call_output", "call_id", o->id, "output",
                     o->text);
}

static json_t *answer_for_anthropic(const outcome *o)
{
    return json_pack("{s:s,s:O,s:O,s:b}", "type", "tool_result", "tool_use_id", o->id, "content",
                     o->text, "is_error", o->failed);
}

static json_t *answer_for_gemini(const outcome *o)
{
    return json_pack("{s:{s:O*,s:O,s:{s:O}}}", "functionResponse", "id", o->id, "name", o->name,
                     "response", o->failed ? "error" : "output", o->text);
}

static const mp_provider providers[] = {
    {"openai_chat", strict_for_openai, define_for_chat, answer_for_chat, .inside = "function",
     .id_key = "id", .args_key = "arguments"},
    {"openai_responses", strict_for_openai, define_for_responses, answer_for_responses,
     .id_key = "call_id", .args_key = "arguments"},
    {"anthropic", strict_for_anthropic, define_for_anthropic, answer_for_anthropic, .id_key = "id",
     .args_key = "input"},
    {"gemini", NULL, define_for_gemini, answer_for_gemini, .group = "functionDeclarations",
     .inside = "functionCall", .id_key = "id", .args_key = "args"},
};

const mp_provider *mp_provider_find(const json_t *format, mp_error *err)
{
    for (size_t i = 0; i < MP_COUNT(providers); i++) {
        if (mp_json_is(format, providers[i].format))
            return &providers[i];
    }
    mp_error_set(err, MP_INVALID_ARGUMENT,
                 "`format` must be one of: openai_chat, openai_responses, anthropic, gemini");
    return NULL;
}

static json_t *made(json_t *value, mp_error *err)
{
    if (!value)
        mp_no_memory(err);
    return value;
}

json_t *mp_provider_tools(const mp_provider *provider, json_t *definitions, bool strict,
                          mp_error *err)
{
    if (strict && !provider->make_strict) {
        mp_error_set(err, MP_INVALID_ARGUMENT, "%s has no strict mode; leave `strict` out",
                     provider->format);
        return NULL;
    }
    json_t *tools = definitions ? json_array() : NULL;
    for (size_t i = 0; tools && i < json_array_size(definitions); i++) {
        const json_t *from = json_array_get(definitions, i);
        tool t = {json_object_get(from, "name"), json_object_get(from, "description"),
                  json_object_get(from, "inputSchema"), strict};
        if ((strict && !provider->make_strict(t.schema)) ||
            !mp_json_push(tools, provider->define(&t))) {
            json_decref(tools);
            tools = NULL;
        }
    }
    return made(provider->group ? json_pack("[{s:o}]", provider->group, tools) : tools, err);
}

/* Gemini's call comes alone or in its part, whose key the SDK for Python spells in snake case. */
static const json_t *body_of(const mp_provider *provider, const json_t *call)
{
    const json_t *body = provider->inside ? json_object_get(call, provider->inside) : NULL;
    if (!json_is_object(body) && provider->group)
        body = json_object_get(call, "function_call");
    return json_is_object(body) ? body : call;
}

static bool identify(const mp_provider *provider, const json_t *call, outcome *o, mp_error *err)
{
    const json_t *body = body_of(provider, call);
    json_t *id = json_object_get(provider->group ? body : call, provider->id_key);
    o->id = json_is_string(id) ? id : NULL;
    o->name = json_object_get(body, "name");
    if (json_is_string(o->name) && (o->id || provider->group))
        return true;
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "this is not one tool call in the %s format; pass each call of the reply alone",
                   provider->format);
}

json_t *mp_provider_read_call(const mp_provider *provider, const json_t *call, mp_error *err)
{
    outcome o;
    if (!identify(provider, call, &o, err))
        return NULL;
    json_t *args = json_object_get(body_of(provider, call), provider->args_key);
    return made(json_pack("{s:O,s:o}", "tool", o.name, "args",
                          args && !json_is_null(args) ? json_incref(args) : json_object()),
                err);
}

json_t *mp_provider_message(const mp_provider *provider, const json_t *call, const json_t *result,
                            mp_error *err)
{
    outcome o = {
        .text = json_object_get(json_array_get(json_object_get(result, "content"), 0), "text"),
        .failed = mp_json_flag(result, "isError"),
    };
    if (!json_is_string(o.text)) {
        mp_error_set(err, MP_INVALID_ARGUMENT, "`result` must be what a tool call gave");
        return NULL;
    }
    return identify(provider, call, &o, err) ? made(provider->answer(&o), err) : NULL;
}

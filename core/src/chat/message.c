#include "chat/message.h"

static const json_t *content_of(const json_t *message)
{
    static const char *const keys[] = {"text", "content", "parts"};
    for (size_t i = 0; i < MP_COUNT(keys); i++) {
        const json_t *content = json_object_get(message, keys[i]);
        if (json_is_string(content) || json_is_array(content))
            return content;
    }
    return NULL;
}

/* The list ends with NULL. */
static bool is_among(const json_t *value, const char *const *texts)
{
    while (*texts && !mp_json_is(value, *texts))
        texts++;
    return *texts != NULL;
}
#define IS_ONE_OF(value, ...) is_among(value, (const char *const[]){__VA_ARGS__, NULL})

static bool has_tool_calls(const json_t *message)
{
    return json_array_size(json_object_get(message, "tool_calls")) > 0;
}

bool mp_message_check(const json_t *message, mp_error *err)
{
    const json_t *id = json_object_get(message, "id");
    bool has_body = content_of(message) || has_tool_calls(message) ||
                    json_is_null(json_object_get(message, "content"));
    if (!mp_json_text(message, "role") || !has_body)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "each of `messages` needs a `role`, and a `text` or a `content`");
    return !id || json_is_null(id) || json_is_string(id) || json_is_integer(id) ||
           mp_fail(err, MP_INVALID_ARGUMENT, "a message's `id` must be a string or an integer");
}

/* NULL for a part that is no text, or a model's thought. */
static const json_t *text_of_part(const json_t *part)
{
    const json_t *type = json_object_get(part, "type");
    if (json_is_string(part))
        return part;
    bool is_text = type ? IS_ONE_OF(type, "text", "input_text", "output_text")
                        : !mp_json_flag(part, "thought");
    return is_text && mp_json_text(part, "text") ? json_object_get(part, "text") : NULL;
}

/* A provider that runs a tool itself goes on to answer in the same message. */
static bool is_tool_traffic(const json_t *part)
{
    return IS_ONE_OF(json_object_get(part, "type"), "tool_use", "tool-call", "tool_call",
                     "tool_result") &&
           !mp_json_flag(part, "providerExecuted");
}

mp_role mp_message_role(const json_t *message)
{
    const json_t *role = json_object_get(message, "role");
    const json_t *parts = content_of(message);
    bool has_traffic = has_tool_calls(message);
    bool has_text = json_is_string(parts);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        has_traffic |= is_tool_traffic(json_array_get(parts, i));
        has_text |= text_of_part(json_array_get(parts, i)) != NULL;
    }
    if (IS_ONE_OF(role, "user", "human"))
        return has_traffic && !has_text ? MP_ROLE_TOOL : MP_ROLE_USER;
    if (IS_ONE_OF(role, "assistant", "ai", "model"))
        return has_traffic ? MP_ROLE_TOOL : MP_ROLE_ANSWER;
    return IS_ONE_OF(role, "tool", "function") ? MP_ROLE_TOOL : MP_ROLE_OTHER;
}

void mp_message_add_text(mp_buf *out, const json_t *message)
{
    const json_t *content = content_of(message);
    size_t count = 0;
    if (json_is_string(content))
        mp_buf_add(out, json_string_value(content), json_string_length(content));
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *text = text_of_part(json_array_get(content, i));
        if (!text)
            continue;
        mp_buf_puts(out, count++ ? "\n" : "");
        mp_buf_add(out, json_string_value(text), json_string_length(text));
    }
}

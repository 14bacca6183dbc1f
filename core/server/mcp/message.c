#include "server/mcp/message.h"

#include <stdarg.h>
#include <stdlib.h>

#include "server/parse.h"

/* What is parsed here holds up every other client, so arguments are left to the library. */
enum { MAX_PARSED = 1024 * 1024 };

/* The functions on spans only find where values end. jansson judges whether they are JSON. */
typedef struct {
    const char *at, *end;
} span;

static size_t size_of(span text)
{
    return (size_t)(text.end - text.at);
}

static bool is_one_of(char c, const char *characters)
{
    return c && strchr(characters, c);
}

static void skip_space(span *rest)
{
    while (size_of(*rest) && is_one_of(*rest->at, " \t\r\n"))
        rest->at++;
}

static bool take(span *rest, char c)
{
    skip_space(rest);
    bool is_next = size_of(*rest) && *rest->at == c;
    rest->at += is_next;
    return is_next;
}

static span take_value(span *rest)
{
    skip_space(rest);
    span value = {rest->at, rest->at};
    bool is_in_string = false;
    for (size_t depth = 0; value.end < rest->end; value.end++) {
        char c = *value.end;
        if (is_in_string) {
            value.end += c == '\\' && value.end + 1 < rest->end;
            is_in_string = c != '"';
        } else if (!depth && is_one_of(c, ",:]} \t\r\n")) {
            break;
        } else {
            is_in_string = c == '"';
            depth += c == '[' || c == '{';
            depth -= c == ']' || c == '}';
        }
    }
    rest->at = value.end;
    return value;
}

/* Empty if there is none. */
static span find_member(span rest, const char *quoted_name)
{
    for (char before = '{'; take(&rest, before); before = ',') {
        span name = take_value(&rest);
        if (!take(&rest, ':'))
            break;
        span value = take_value(&rest);
        if (size_of(name) == strlen(quoted_name) && !memcmp(name.at, quoted_name, size_of(name)))
            return value;
    }
    return (span){rest.end, rest.end};
}

static json_t *parse(const char *text, size_t size)
{
    mp_json_reading reading = {.max_depth = SRV_MAX_DEPTH, .refuses_repeated_keys = true};
    return mp_json_read(text, size, &reading);
}

/* Some of what models write is refused, such as a huge number. A parse error has no id, so the
 * client would wait on where the model should have had an answer. */
static json_t *read_message(span text, size_t *parsed)
{
    span arguments = find_member(find_member(text, "\"params\""), "\"arguments\"");
    bool has_arguments = size_of(arguments) && *arguments.at == '{';
    *parsed += size_of(text) - (has_arguments ? size_of(arguments) : 0);
    if (*parsed > MAX_PARSED)
        return NULL;
    if (!has_arguments)
        return parse(text.at, size_of(text));

    srv_buffer envelope = {0};
    json_t *message = NULL;
    if (buffer_add(&envelope, text.at, (size_t)(arguments.at - text.at)) &&
        buffer_add(&envelope, "{}", strlen("{}")) &&
        buffer_add(&envelope, arguments.end, (size_t)(text.end - arguments.end)))
        message = parse(buffer_data(&envelope), envelope.size);
    buffer_free(&envelope);
    if (json_object_set_new(json_object_get(message, "params"), "arguments",
                            json_stringn(arguments.at, size_of(arguments))) == 0)
        return message;
    json_decref(message);
    return NULL;
}

static bool read_batch(span rest, json_t *batch)
{
    size_t parsed = 0;
    if (!take(&rest, ']')) {
        do {
            if (json_array_append_new(batch, read_message(take_value(&rest), &parsed)) != 0)
                return false;
            if (json_array_size(batch) > MCP_MAX_BATCH)
                return true;
        } while (take(&rest, ','));
        if (!take(&rest, ']'))
            return false;
    }
    skip_space(&rest);
    return !size_of(rest);
}

json_t *mcp_read(const char *text, size_t size)
{
    span rest = {text, text + size};
    while (size_of(rest) && is_one_of(rest.end[-1], " \t\r\n"))
        rest.end--;
    if (!take(&rest, '['))
        return read_message(rest, &(size_t){0});
    json_t *batch = json_array();
    if (read_batch(rest, batch))
        return batch;
    json_decref(batch);
    return NULL;
}

bool mcp_write(srv_buffer *out, const char *before, const json_t *message, const char *after)
{
    size_t size = out->size;
    char *text = text_from(message);
    bool is_whole = text && buffer_add(out, before, strlen(before)) &&
                    buffer_add(out, text, strlen(text)) && buffer_add(out, after, strlen(after));
    free(text);
    if (!is_whole)
        out->size = size;
    return is_whole;
}

json_t *mcp_id_of(const json_t *message)
{
    json_t *id = json_object_get(message, "id");
    return json_is_string(id) || json_is_integer(id) ? id : NULL;
}

const char *mcp_name_in(const json_t *object, const char *key)
{
    const char *text = text_of(object, key);
    return text && strlen(text) == json_string_length(json_object_get(object, key)) ? text : NULL;
}

mcp_kind mcp_kind_of(const json_t *message)
{
    const json_t *params = json_object_get(message, "params");
    if (!same_text(mcp_name_in(message, "jsonrpc"), "2.0"))
        return MCP_MALFORMED;
    if (!json_object_get(message, "method") &&
        !json_object_get(message, "result") != !json_object_get(message, "error"))
        return MCP_RESPONSE;
    if (!text_of(message, "method") || (params && !json_is_object(params) && !json_is_null(params)))
        return MCP_MALFORMED;
    if (!json_object_get(message, "id"))
        return MCP_NOTIFICATION;
    return mcp_id_of(message) ? MCP_REQUEST : MCP_MALFORMED;
}

size_t mcp_weight_of(const json_t *value)
{
    enum { NODE = 128 };
    size_t weight = NODE + json_string_length(value);
    const char *key = NULL;
    json_t *member = NULL;
    for (size_t i = 0; i < json_array_size(value); i++)
        weight += mcp_weight_of(json_array_get(value, i));
    json_object_foreach ((json_t *)value, key, member)
        weight += strlen(key) + mcp_weight_of(member);
    return weight;
}

json_t *mcp_result(const json_t *id, json_t *result)
{
    return json_pack("{sssOso}", "jsonrpc", "2.0", "id", id, "result", result);
}

json_t *mcp_error(const json_t *id, mcp_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *message = json_vsprintf(format, arguments);
    va_end(arguments);
    return json_pack("{sssO?s{siso}}", "jsonrpc", "2.0", "id", id, "error", "code", (int)code,
                     "message", message);
}

json_t *mcp_parse_error(void)
{
    return mcp_error(
        NULL, MCP_PARSE_ERROR,
        "the message must be valid JSON in UTF-8, and at most 1 MiB besides its `arguments`");
}

#include "tools/sanitize.h"

#include <string.h>

#include "base/ascii.h"
#include "base/text.h"

typedef struct {
    const char *key;
    size_t max_length;
    bool is_token;
} rule;

static const rule rules[] = {
    {"room_id", 200, true},    {"address", 200, true},        {"room_address", 200, true},
    {"role", 200, true},       {"scope", 200, true},          {"code", 200, true},
    {"expires_at", 40, true},  {"join_url", 400, true},       {"name", 200, false},
    {"author", 256, false},    {"writer", 256, false},        {"via", 200, false},
    {"alias", 200, false},     {"concepts", 200, false},      {"reason", 400, false},
    {"context", 10000, false}, {"share_message", 800, false}, {"speaker", 256, false},
    {"label", 256, false},     {"heading", 256, false},
};

static const rule *rule_for(const char *key)
{
    for (size_t i = 0; i < MP_COUNT(rules); i++) {
        if (strcmp(key, rules[i].key) == 0)
            return &rules[i];
    }
    return NULL;
}

static bool is_gap(const rule *how, int32_t c)
{
    if (!how->is_token)
        return c < 0 || mp_is_control(c) || mp_is_space(c);
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    return !is_letter && !(c > 0 && c < 0x80 && strchr(MP_DIGITS "_.@:+/-", c));
}

static json_t *sanitize_string(const json_t *string, const rule *how)
{
    const char *at = json_string_value(string);
    const char *end = at + json_string_length(string);
    mp_buf text = {0};
    bool owes_space = false;
    for (size_t length = 0; at < end && length + owes_space < how->max_length;) {
        const char *start = at;
        int32_t c = mp_text_next(&at, end);
        if (is_gap(how, c)) {
            owes_space = length > 0;
        } else if (!mp_is_format(c)) {
            mp_buf_puts(&text, owes_space ? " " : "");
            mp_buf_add(&text, start, (size_t)(at - start));
            length += 1 + (size_t)owes_space;
            owes_space = false;
        }
    }
    json_t *sanitized = mp_json_from_buf(&text);
    mp_buf_free(&text);
    return sanitized;
}

static json_t *sanitize(json_t *value, const rule *how)
{
    if (json_is_string(value) && how)
        return sanitize_string(value, how);
    if (!json_is_array(value) && !json_is_object(value))
        return json_incref(value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    bool ok = copy != NULL;
    for (size_t i = 0; ok && i < json_array_size(value); i++)
        ok = mp_json_push(copy, sanitize(json_array_get(value, i), how));
    for (void *it = json_object_iter(value); ok && it; it = json_object_iter_next(value, it)) {
        const char *key = json_object_iter_key(it);
        ok = mp_json_put(copy, key, sanitize(json_object_iter_value(it), rule_for(key)));
    }
    return mp_json_keep_if(ok, copy);
}

json_t *mp_sanitized(const json_t *value)
{
    return sanitize((json_t *)value, NULL);
}

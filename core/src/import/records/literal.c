#include "import/records/literal.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "import/records/keys.h"

bool mp_literal_is_missing(const char *text, size_t size)
{
    static const char *const words[] = {"",    "null", "none", "nil", "nan", "nat",      "na",
                                        "n/a", "#n/a", "<na>", "\\n", "-",   "undefined"};
    text = mp_text_trim(text, &size);
    for (size_t i = 0; i < MP_COUNT(words); i++) {
        if (size == strlen(words[i]) && strncasecmp(text, words[i], size) == 0)
            return true;
    }
    return false;
}

/* `at` is just inside the opening quote. Returns what follows the closing one. */
static const char *add_python_string(mp_buf *json, const char *at, const char *end)
{
    char quote = at[-1];
    mp_buf_puts(json, "\"");
    for (; at < end && *at != quote; at++) {
        if (*at != '\\' || at + 1 == end)
            mp_buf_add(json, *at == '"' ? "\\\"" : at, *at == '"' ? 2 : 1);
        else if (*++at == 'x')
            mp_buf_puts(json, "\\u00");
        else
            mp_buf_add(json, *at == '\'' ? at : at - 1, *at == '\'' ? 1 : 2);
    }
    mp_buf_puts(json, at < end ? "\"" : "");
    return at + (at < end);
}

static void add_python(mp_buf *json, const char *at, const char *end)
{
    static const char *const words[][2] = {
        {"True", "true"}, {"False", "false"}, {"None", "null"}, {"nan", "null"}};
    while (at < end) {
        size_t i = 0;
        while (i < MP_COUNT(words) && !mp_text_starts_with(at, words[i][0]))
            i++;
        if (i < MP_COUNT(words)) {
            mp_buf_puts(json, words[i][1]);
            at += strlen(words[i][0]);
        } else if (*at == '\'' || *at == '"') {
            at = add_python_string(json, at + 1, end);
        } else {
            mp_buf_add(json, at++, 1);
        }
    }
}

bool mp_literal_read(const char *text, size_t size, json_t **value, mp_error *err)
{
    mp_error fault = {0};
    mp_buf json = {0};
    *value = mp_json_parse(text, size, NULL, MP_INVALID_ARGUMENT, &fault);
    if (!*value && fault.code != MP_OUT_OF_MEMORY && (*text == '{' || *text == '[')) {
        add_python(&json, text, text + size);
        *value = mp_json_parse(mp_buf_text(&json), json.size, NULL, MP_INVALID_ARGUMENT, &fault);
    }
    bool ok = *value || (!json.failed && fault.code != MP_OUT_OF_MEMORY);
    mp_buf_free(&json);
    return ok || mp_no_memory(err);
}

bool mp_literal_read_metadata(json_t *given, json_t **metadata, mp_error *err)
{
    size_t size = json_string_length(given);
    const char *text = size ? mp_text_trim(json_string_value(given), &size) : NULL;
    *metadata = json_is_object(given) ? json_incref(given) : NULL;
    if (*metadata || mp_key_is_unset(given) || json_is_false(given) ||
        (text && mp_literal_is_missing(text, size)))
        return true;
    json_t *inner = NULL;
    if (text && !mp_literal_read(text, size, &inner, err))
        return false;
    if (inner) {
        /* It may have been written as text twice. */
        bool ok = mp_literal_read_metadata(inner, metadata, err);
        json_decref(inner);
        return ok;
    }
    /* An owner inside would go unseen. */
    if (text ? *text == '{' : json_is_object(json_array_get(given, 0)))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "metadata must be an object, or the JSON text of one; correct or remove it");
    *metadata = json_pack("{s:O}", "value", given);
    return *metadata || mp_no_memory(err);
}

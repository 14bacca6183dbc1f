#include "import/notes/front_matter.h"

#include <string.h>

#include "import/notes/entries.h"

static bool is_delimiter(mp_span line)
{
    line = mp_span_trim(line);
    return line.size == 3 && memcmp(line.start, "---", 3) == 0;
}

static json_t *unquoted(mp_span value)
{
    value = mp_span_trim(value);
    size_t quotes = value.size > 1 && (*value.start == '"' || *value.start == '\'') &&
                    value.start[value.size - 1] == *value.start;
    return json_stringn(value.start + quotes, value.size - 2 * quotes);
}

static json_t *value_of(mp_span value)
{
    if (!value.size)
        return json_array();
    if (*value.start != '[' || value.start[value.size - 1] != ']')
        return unquoted(value);
    json_t *list = json_array();
    for (const char *at = value.start + 1, *end = value.start + value.size - 1; list && at < end;) {
        const char *comma = memchr(at, ',', (size_t)(end - at));
        comma = comma ? comma : end;
        if (!mp_json_push(list, unquoted((mp_span){at, (size_t)(comma - at)}))) {
            json_decref(list);
            list = NULL;
        }
        at = comma + 1;
    }
    return list;
}

/* Sets `*is_yaml` to false for a line that cannot be: a note may also open with a rule. */
static bool read_line(json_t *fields, json_t **last, mp_span raw, bool *is_yaml)
{
    mp_span line = mp_span_trim(raw);
    const char *colon = memchr(line.start, ':', line.size);
    if (line.size > 1 && line.start[0] == '-' && line.start[1] == ' ') {
        *is_yaml = *last != NULL;
        return !json_is_array(*last) ||
               mp_json_push(*last, unquoted((mp_span){line.start + 1, line.size - 1}));
    }
    if (!line.size || line.start > raw.start || *line.start == '#')
        return true;
    *is_yaml = colon != NULL;
    if (!colon)
        return true;
    size_t key_size = (size_t)(colon - line.start);
    *last = value_of(mp_span_trim((mp_span){colon + 1, line.size - key_size - 1}));
    return json_object_setn_new(fields, line.start, key_size, *last) == 0;
}

json_t *mp_front_matter_take(mp_span *text, int64_t *line)
{
    json_t *fields = json_object();
    json_t *last = NULL;
    mp_span rest = *text;
    bool is_yaml = rest.size && is_delimiter(mp_take_line(&rest));
    for (int64_t lines = 2; fields && is_yaml && rest.size; lines++) {
        mp_span next = mp_take_line(&rest);
        if (is_delimiter(next) && last) {
            *text = rest;
            *line += lines;
            return fields;
        }
        if (!read_line(fields, &last, next, &is_yaml)) {
            json_decref(fields);
            return NULL;
        }
    }
    json_object_clear(fields);
    return fields;
}

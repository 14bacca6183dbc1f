#include "base/json.h"

#include <string.h>

#include "base/text.h"
#include "json/text.h"

bool mp_json_fits(size_t size, mp_error *err)
{
    return size <= MP_JSON_MAX_SIZE ||
           mp_fail(err, MP_TOO_LARGE, "the JSON is over the limit of 32 MiB; send it in parts");
}

json_t *mp_json_parse(const char *text, size_t size, bool *repaired, mp_code code, mp_error *err)
{
    mp_json_reading reading = {.max_depth = MP_JSON_MAX_DEPTH};
    if (!mp_json_fits(size, err))
        return NULL;
    if (!text || !size) {
        mp_error_set(err, code, "not valid JSON: it is empty");
        return NULL;
    }
    json_t *value = mp_json_read(text, size, &reading);
    if (reading.fault == MP_JSON_NO_MEMORY)
        mp_no_memory(err);
    else if (reading.fault == MP_JSON_TOO_DEEP)
        mp_error_set(err, MP_TOO_LARGE, "the JSON is nested over the limit of 64 levels");
    else if (!value)
        mp_error_set(err, code, "not valid JSON at byte %zu: %s", reading.position,
                     mp_json_fault_text(reading.fault));
    if (repaired && reading.is_mended)
        *repaired = true;
    return value;
}

static bool append(void *out, const char *bytes, size_t size)
{
    mp_buf_add(out, bytes, size);
    return !((mp_buf *)out)->failed;
}

void mp_json_dump(mp_buf *out, const json_t *value)
{
    if (!mp_json_write(value, append, out))
        out->failed = true;
}

static bool count(void *total, const char *bytes, size_t size)
{
    (void)bytes;
    *(size_t *)total += size;
    return true;
}

size_t mp_json_size(const json_t *value)
{
    size_t total = 0;
    mp_json_write(value, count, &total);
    return total;
}

json_t *mp_json_shallow_copy(json_t *container)
{
    bool is_array = json_is_array(container);
    json_t *copy = is_array ? json_array() : json_object();
    return mp_json_keep_if(
        (is_array ? json_array_extend : json_object_update)(copy, container) == 0, copy);
}

bool mp_json_add_missing(json_t *to, json_t *from)
{
    bool ok = to && from;
    for (void *it = json_object_iter(from); ok && it; it = json_object_iter_next(from, it)) {
        const char *key = json_object_iter_key(it);
        ok = json_object_get(to, key) || mp_json_carry(to, key, from, key);
    }
    return ok;
}

mp_time mp_json_time(const json_t *object, const char *key, mp_time fallback)
{
    const char *text = mp_json_text(object, key);
    mp_time time = 0;
    return text && mp_time_parse(text, &time, NULL) ? time : fallback;
}

bool mp_json_is(const json_t *value, const char *text)
{
    return json_is_string(value) && json_string_length(value) == strlen(text) &&
           strcmp(json_string_value(value), text) == 0;
}

bool mp_json_is_blank(const json_t *value)
{
    return json_is_string(value) &&
           mp_text_is_blank(json_string_value(value), json_string_length(value));
}

bool mp_json_contains(const json_t *array, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (json_equal(json_array_get(array, i), value))
            return true;
    }
    return false;
}

bool mp_json_agree_on(const json_t *a, const json_t *b, const char *key)
{
    const json_t *value = json_object_get(a, key);
    return value ? json_equal(value, json_object_get(b, key)) : !json_object_get(b, key);
}

json_t *mp_json_from_buf(const mp_buf *buf)
{
    return buf->failed ? NULL : json_stringn(mp_buf_text(buf), buf->size);
}

mp_span mp_json_span(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return (mp_span){json_is_string(value) ? json_string_value(value) : "",
                     json_string_length(value)};
}

/* jansson, with the library's limits on the way in and short helpers on the way out. */
#ifndef MP_JSON_H
#define MP_JSON_H

#include <jansson.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

enum { MP_JSON_MAX_SIZE = 32 << 20 };

/* Fails with `too_large` for a size that mp_json_parse() would refuse. */
bool mp_json_fits(size_t size, mp_error *err);

/* Parses any JSON value. Fails with `too_large`, or with `code` and a message that never quotes
 * the text, which may hold a key. Half a surrogate pair becomes U+FFFD and sets `*repaired`
 * (which may be NULL), so that names can be refused rather than merged by the repair. */
json_t *mp_json_parse(const char *text, size_t size, bool *repaired, mp_code code, mp_error *err);

/* Appends compact JSON. A NULL value fails the buffer, as it stands for a failed allocation. */
void mp_json_dump(mp_buf *out, const json_t *value);

/* Of that text, or 0 for NULL. */
size_t mp_json_size(const json_t *value);

/* These two consume `value`, and fail if it or its container is NULL. */
static inline bool mp_json_put(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new_nocheck(object, key, value) == 0;
}

static inline bool mp_json_push(json_t *array, json_t *value)
{
    return json_array_append_new(array, value) == 0;
}

/* These two stand in for json_pack()'s "s?" and "s*", which take a failed allocation for NULL. */
static inline json_t *mp_json_text_or_null(const char *text)
{
    return text ? json_string(text) : json_null();
}

static inline bool mp_json_put_text(json_t *object, const char *key, const char *text)
{
    return !text || mp_json_put(object, key, json_string(text));
}

/* Shares `from[key]` as `to[as]`, if it is there. */
static inline bool mp_json_carry(json_t *to, const char *as, const json_t *from, const char *key)
{
    json_t *value = json_object_get(from, key);
    return !value || mp_json_put(to, as, json_incref(value));
}

/* The same with a copy, for a value that other threads read: see policy/config.h. */
static inline bool mp_json_copy(json_t *to, const char *as, const json_t *from, const char *key)
{
    const json_t *value = json_object_get(from, key);
    return !value || mp_json_put(to, as, json_deep_copy(value));
}

/* These two stand in for json_copy() and json_object_update_missing(), which hide a failed
 * allocation by leaving members out. */
json_t *mp_json_shallow_copy(json_t *container);
bool mp_json_add_missing(json_t *to, json_t *from);

/* Ends the building of `value`: gives it if `ok`, and otherwise releases it and gives NULL. */
static inline json_t *mp_json_keep_if(bool ok, json_t *value)
{
    if (ok)
        return value;
    json_decref(value);
    return NULL;
}

/* NULL for an empty array. */
static inline json_t *mp_json_last(const json_t *array)
{
    return json_array_get(array, json_array_size(array) - 1);
}

/* NULL when absent or not a string. */
static inline const char *mp_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Empty when absent or not a string. */
mp_span mp_json_span(const json_t *object, const char *key);

/* 0 when absent or not an integer. */
static inline int64_t mp_json_int(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline bool mp_json_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* `fallback` when absent or not an ISO 8601 time. */
mp_time mp_json_time(const json_t *object, const char *key, mp_time fallback);

/* Whether `value` is exactly this string: a NUL inside it cannot fake a match. */
bool mp_json_is(const json_t *value, const char *text);

/* Whether it is a string that is empty or all white space. */
bool mp_json_is_blank(const json_t *value);

/* Whether an item of `array` equals `value`. */
bool mp_json_contains(const json_t *array, const json_t *value);

/* Whether two objects have equal values for `key`, or both lack it. */
bool mp_json_agree_on(const json_t *a, const json_t *b, const char *key);

/* The buffer's text as a JSON string, or NULL if the buffer has failed. */
json_t *mp_json_from_buf(const mp_buf *buf);

#endif

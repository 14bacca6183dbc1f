#include "backends/own/filtering/match.h"

#include <string.h>

#include "backends/backend.h"
#include "base/text.h"
#include "search/index/facets.h"

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* Exactly, though a double cannot hold every integer. */
static int compare_numbers(const json_t *a, const json_t *b)
{
    if (json_is_integer(a) && json_is_integer(b))
        return ORDER_OF(json_integer_value(a), json_integer_value(b));
    if (json_is_integer(b))
        return -compare_numbers(b, a);
    double real = json_real_value(b);
    int order = ORDER_OF(json_number_value(a), real);
    if (order || json_is_real(a))
        return order;
    return real >= 0x1p63 ? -1 : ORDER_OF(json_integer_value(a), (json_int_t)real);
}

static int compare_texts(const json_t *a, const json_t *b)
{
    size_t a_size = json_string_length(a);
    size_t b_size = json_string_length(b);
    int order =
        memcmp(json_string_value(a), json_string_value(b), a_size < b_size ? a_size : b_size);
    return order ? order : ORDER_OF(a_size, b_size);
}

/* As json_equal(), except that 1 equals 1.0. */
static bool are_equal(json_t *a, json_t *b)
{
    if (json_is_number(a) && json_is_number(b))
        return compare_numbers(a, b) == 0;
    if (!b || json_typeof(a) != json_typeof(b) || json_array_size(a) != json_array_size(b) ||
        json_object_size(a) != json_object_size(b))
        return false;
    for (size_t i = 0; i < json_array_size(a); i++) {
        if (!are_equal(json_array_get(a, i), json_array_get(b, i)))
            return false;
    }
    for (void *it = json_object_iter(a); it; it = json_object_iter_next(a, it)) {
        if (!are_equal(json_object_iter_value(it),
                       json_object_getn(b, json_object_iter_key(it), json_object_iter_key_len(it))))
            return false;
    }
    return !json_is_string(a) || compare_texts(a, b) == 0;
}

static bool is_among(json_t *value, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (are_equal(value, json_array_get(list, i)))
            return true;
    }
    return false;
}

static bool is_within(const json_t *value, const char *name, const json_t *bound)
{
    mp_time time = 0;
    if (name[0] != '$')
        return mp_value_as_time(value, &time) &&
               (strcmp(name, "since") == 0 ? time >= json_integer_value(bound)
                                           : time <= json_integer_value(bound));
    if (json_is_string(bound) ? !json_is_string(value) : !json_is_number(value))
        return false;
    int order = json_is_string(bound) ? compare_texts(value, bound) : compare_numbers(value, bound);
    return order ? (order > 0) == (name[1] == 'g') : name[3] == 'e';
}

/* What is missing counts as null. */
static json_t *value_at(json_t *value, const json_t *path)
{
    for (size_t i = 0; i < json_array_size(path); i++) {
        const json_t *step = json_array_get(path, i);
        value = json_is_string(step)
                    ? json_object_getn(value, json_string_value(step), json_string_length(step))
                    : json_array_get(value, (size_t)json_integer_value(step));
    }
    return value ? value : json_null();
}

static bool holds(const json_t *condition, json_t *metadata)
{
    json_t *value = value_at(metadata, json_object_get(condition, "path"));
    json_t *range = json_object_get(condition, "range");
    if (json_object_get(condition, "in"))
        return is_among(value, json_object_get(condition, "in"));
    if (json_object_get(condition, "nin"))
        return !is_among(value, json_object_get(condition, "nin"));
    if (json_object_get(condition, "size"))
        return (int64_t)json_array_size(value) == mp_json_int(condition, "size");
    for (void *it = json_object_iter(range); it; it = json_object_iter_next(range, it)) {
        if (!is_within(value, json_object_iter_key(it), json_object_iter_value(it)))
            return false;
    }
    return range || json_is_object(value);
}

static bool agrees_on(const char *key, const json_t *args, const json_t *memory)
{
    const json_t *wanted = json_object_get(args, key);
    return !wanted || json_equal(wanted, json_object_get(memory, key));
}

bool mp_filters_match(const json_t *args, const json_t *memory)
{
    const json_t *conditions = json_object_get(args, "where");
    const json_t *hidden = json_object_get(args, "hidden");
    const char *prefix = mp_json_text(args, "ref_prefix");
    const char *ref = mp_json_text(memory, "ref");
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        if (!holds(json_array_get(conditions, i), json_object_get(memory, "metadata")))
            return false;
    }
    return agrees_on("thread", args, memory) && agrees_on("speaker", args, memory) &&
           agrees_on("kind", args, memory) &&
           (!prefix || (ref && mp_text_starts_with(ref, prefix))) &&
           (!hidden || json_is_true(hidden) == mp_memory_is_hidden(memory));
}

#include "policy/where.h"

#include <string.h>

#include "base/ascii.h"

#define OPERATORS "$eq, $ne, $gt, $gte, $lt, $lte, $in or $nin"

enum { MAX_SIZE = 1 << 16, MAX_LISTED = 1000, MAX_CONDITIONS = 256 };

typedef struct {
    json_t *conditions;
    json_t *path;
    bool is_strict;
    mp_error *err;
} reader;

/* Takes over `test`. */
static bool add(const reader *r, const char *name, json_t *test)
{
    json_t *condition = json_pack("{s:o,s:o}", "path", json_deep_copy(r->path), name, test);
    if (!mp_json_push(r->conditions, condition))
        return mp_no_memory(r->err);
    return json_array_size(r->conditions) <= MAX_CONDITIONS ||
           mp_fail(r->err, MP_INVALID_ARGUMENT, "`where` is over the limit of %d conditions",
                   MAX_CONDITIONS);
}

static bool refuse_as_missing(const reader *r, const char *what, const char *advice)
{
    return mp_fail(r->err, MP_INVALID_ARGUMENT,
                   "`where` holds %s, which may be a value gone missing, so nothing was "
                   "forgotten; %s",
                   what, advice);
}

static bool is_operator(void *member)
{
    return json_object_iter_key(member)[0] == '$';
}

static bool is_named(void *member, const char *name)
{
    return json_object_iter_key_len(member) == strlen(name) &&
           strcmp(json_object_iter_key(member), name) == 0;
}

/* A key may be anything, so only what looks like an operator is repeated. */
static bool refuse_operator(const reader *r, const char *key)
{
    size_t size = 1 + strspn(key + 1, MP_LETTERS "_");
    return mp_fail(r->err, MP_INVALID_ARGUMENT,
                   "`where` has the unknown operator `%s`; give each key a value, or an object of "
                   "the operators " OPERATORS ". All keys must match",
                   size <= 20 && !key[size] ? key : "$...");
}

static bool add_list(const reader *r, const char *name, json_t *list)
{
    if (!json_is_array(list))
        return mp_fail(r->err, MP_INVALID_ARGUMENT, "`%s` in `where` takes an array", name);
    if (json_array_size(list) > MAX_LISTED)
        return mp_fail(r->err, MP_INVALID_ARGUMENT, "`%s` in `where` is over the limit of %d items",
                       name, MAX_LISTED);
    if (r->is_strict && !json_array_size(list) && strcmp(name, "$nin") == 0)
        return refuse_as_missing(r, "an empty `$nin`", "list what to keep, or use `erase`");
    return add(r, name + 1, json_incref(list));
}

/* A date stands for its whole day, as it does in `since` and `until`. */
static bool narrow_period(json_t *range, const char *name, mp_time first, bool is_date)
{
    mp_time last = is_date ? first + MP_DAY - 1 : first;
    bool is_strict = !name[3];
    bool is_lower = name[1] == 'g';
    const char *key = is_lower ? "since" : "until";
    mp_time limit = is_lower ? (is_strict ? last + 1 : first) : (is_strict ? first - 1 : last);
    const json_t *known = json_object_get(range, key);
    return (known && is_lower == (json_integer_value(known) > limit)) ||
           mp_json_put(range, key, json_integer(limit));
}

static bool add_bound(const reader *r, json_t *range, const char *name, json_t *bound)
{
    const char *text = json_string_value(bound);
    mp_time time = 0;
    bool is_date = false;
    if (!text && !json_is_number(bound))
        return mp_fail(r->err, MP_INVALID_ARGUMENT,
                       "`%s` in `where` takes a number, a string or an ISO 8601 time", name);
    bool is_time =
        text && strlen(text) == json_string_length(bound) && mp_time_parse(text, &time, &is_date);
    return (is_time ? narrow_period(range, name, time, is_date)
                    : mp_json_put(range, name, json_incref(bound))) ||
           mp_no_memory(r->err);
}

static bool read_operator(const reader *r, void *member, json_t *range)
{
    const char *name = json_object_iter_key(member);
    json_t *operand = json_object_iter_value(member);
    bool is_equality = is_named(member, "$eq");
    if (is_equality || is_named(member, "$ne"))
        return add(r, is_equality ? "in" : "nin", json_pack("[O]", operand));
    if (is_named(member, "$in") || is_named(member, "$nin"))
        return add_list(r, name, operand);
    if (is_named(member, "$gt") || is_named(member, "$gte") || is_named(member, "$lt") ||
        is_named(member, "$lte"))
        return add_bound(r, range, name, operand);
    if (is_operator(member))
        return refuse_operator(r, name);
    return mp_fail(r->err, MP_INVALID_ARGUMENT,
                   "an object in `where` mixes operators with keys; give it one or the other");
}

static bool read_operators(const reader *r, json_t *tests)
{
    json_t *range = json_object();
    bool ok = range || mp_no_memory(r->err);
    for (void *it = json_object_iter(tests); ok && it; it = json_object_iter_next(tests, it))
        ok = read_operator(r, it, range);
    ok = ok && (!json_object_size(range) || add(r, "range", json_incref(range)));
    json_decref(range);
    return ok;
}

static void *first_operator(json_t *object)
{
    void *it = json_object_iter(object);
    while (it && !is_operator(it))
        it = json_object_iter_next(object, it);
    return it;
}

static bool read_pattern(const reader *r, json_t *pattern);

/* Takes over `step`. */
static bool read_at(const reader *r, json_t *step, json_t *pattern)
{
    bool ok = (mp_json_push(r->path, step) || mp_no_memory(r->err)) && read_pattern(r, pattern);
    return ok && json_array_remove(r->path, json_array_size(r->path) - 1) == 0;
}

static bool read_members(const reader *r, json_t *object)
{
    bool ok = true;
    for (void *it = json_object_iter(object); ok && it; it = json_object_iter_next(object, it))
        ok =
            read_at(r, json_stringn_nocheck(json_object_iter_key(it), json_object_iter_key_len(it)),
                    json_object_iter_value(it));
    return ok;
}

static bool holds_object(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (holds_object(json_array_get(value, i)))
            return true;
    }
    return json_is_object(value);
}

static bool read_pattern(const reader *r, json_t *pattern)
{
    if (r->is_strict && json_is_null(pattern))
        return refuse_as_missing(r, "a null", "for memories without that key, say {\"$eq\": null}");
    if (r->is_strict && json_is_object(pattern) && !json_object_size(pattern))
        return refuse_as_missing(r, "an empty object", "give it a key or an operator");
    if (!holds_object(pattern))
        return add(r, "in", json_pack("[O]", pattern));
    if (first_operator(pattern))
        return read_operators(r, pattern);
    if (json_is_object(pattern))
        return add(r, "is_object", json_true()) && read_members(r, pattern);
    bool ok = add(r, "size", json_integer((json_int_t)json_array_size(pattern)));
    for (size_t i = 0; ok && i < json_array_size(pattern); i++)
        ok = read_at(r, json_integer((json_int_t)i), json_array_get(pattern, i));
    return ok;
}

static bool read_top(const reader *r, json_t *where)
{
    void *misplaced = first_operator(where);
    if (mp_json_size(where) > MAX_SIZE)
        return mp_fail(r->err, MP_INVALID_ARGUMENT, "`where` is over the limit of 64 KiB");
    if (!misplaced)
        return read_members(r, where);
    const char *name = json_object_iter_key(misplaced);
    if (!strstr(OPERATORS, name))
        return refuse_operator(r, name);
    return mp_fail(r->err, MP_INVALID_ARGUMENT,
                   "an operator in `where` goes under a key, as in {\"rank\": {\"$gt\": 3}}");
}

json_t *mp_where_read(json_t *where, bool is_strict, mp_error *err)
{
    reader r = {json_array(), json_array(), is_strict, err};
    bool ok = ((r.conditions && r.path) || mp_no_memory(err)) && read_top(&r, where);
    json_decref(r.path);
    if (ok)
        return r.conditions;
    json_decref(r.conditions);
    return NULL;
}

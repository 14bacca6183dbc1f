/* Small things that every part of the program uses. */
#ifndef SRV_MEMBERS_H
#define SRV_MEMBERS_H

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Either may be NULL, which equals nothing. */
static inline bool same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* NULL unless the member is a string. */
static inline const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline long long count_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline bool is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* In these three, `names` ends in NULL, or is NULL. */
static inline bool is_among(const char *text, const char *const *names)
{
    while (names && *names && !same_text(text, *names))
        names++;
    return names && *names;
}

/* The first key that is not among `names`, or NULL. */
static inline const char *key_outside(json_t *object, const char *const *names)
{
    for (void *it = json_object_iter(object); it; it = json_object_iter_next(object, it)) {
        if (!is_among(json_object_iter_key(it), names))
            return json_object_iter_key(it);
    }
    return NULL;
}

/* Sets in `to` those of `names` that `from` has. False if memory ran out, or `to` is NULL. */
static inline bool copy_members(json_t *to, const json_t *from, const char *const *names)
{
    for (; names && *names; names++) {
        json_t *value = json_object_get(from, *names);
        if (value && json_object_set(to, *names, value) != 0)
            return false;
    }
    return to != NULL;
}

#endif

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

/* The first key that is not among `names`, or NULL. `names` ends in NULL, or is NULL. */
static inline const char *key_outside(json_t *object, const char *const *names)
{
    for (void *it = json_object_iter(object); it; it = json_object_iter_next(object, it)) {
        const char *const *name = names;
        while (name && *name && !same_text(*name, json_object_iter_key(it)))
            name++;
        if (!name || !*name)
            return json_object_iter_key(it);
    }
    return NULL;
}

#endif

/* What the keys of other programs' files mean. */
#ifndef MP_KEYS_H
#define MP_KEYS_H

#include "base/json.h"

/* A memory's fields come first, each with the same number as the row that has its own name. */
typedef enum {
    MP_KEY_ID,
    MP_KEY_CONTENT,
    MP_KEY_DOMAIN,
    MP_KEY_TIMESTAMP,
    MP_KEY_SPEAKER,
    MP_KEY_AUTHOR,
    MP_KEY_CONCEPTS,
    MP_KEY_LABEL,
    MP_KEY_METADATA,
    MP_KEY_REF,
    MP_KEY_FIELDS,
    MP_KEY_PERSON = MP_KEY_FIELDS, /* Names a user, though less surely than an id does. */
    MP_KEY_SCOPE,                  /* Names the agent, app or run that a memory belongs to. */
    MP_KEY_AS_METADATA,            /* Goes into metadata, under one spelling. */
} mp_key_meaning;

typedef struct {
    const char *name;
    mp_key_meaning meaning;
    bool fallback; /* Fills its field only if no other key does. */
} mp_key;

enum { MP_KEY_ROWS = 61 };
extern const mp_key mp_keys[];

/* Whether `key` is `name`, apart from case and separators: createdAt, "Created At". */
bool mp_key_is(const char *key, size_t size, const char *name);

/* The member of `object` that is spelt so, or NULL. */
json_t *mp_key_get(const json_t *object, const char *name);

/* The same, if it is text. */
static inline const char *mp_key_text(const json_t *object, const char *name)
{
    return json_string_value(mp_key_get(object, name));
}

/* Whether that member is the text `word`, spelt so too. */
bool mp_key_says(const json_t *object, const char *name, const char *word);

/* NULL for a key that means nothing here. */
const mp_key *mp_key_find(const char *key, size_t size);

/* Whether the key says whose a memory is. `key` may be NULL. */
bool mp_key_names_owner(const mp_key *key);

/* Whether a key has no value to speak of: absent, null, "" or []. */
bool mp_key_is_unset(const json_t *value);

/* Fails, for two keys that mean the same and differ in value. */
bool mp_key_clash(const char *first, const char *second, mp_error *err);

#endif

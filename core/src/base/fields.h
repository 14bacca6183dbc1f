/* The shape of a JSON object, as data. Options, operations and tools are all checked against
 * such a table, and tools' schemas are derived from it. */
#ifndef MP_FIELDS_H
#define MP_FIELDS_H

#include "base/zone.h"

typedef enum {
    MP_STRING,       /* Not blank, and without NUL. */
    MP_ANY_TEXT,     /* The same, but it may be blank. */
    MP_WORDS,        /* Text that is searched for and not kept, so a NUL is just a gap. */
    MP_NAME,         /* Compared byte for byte, so never repaired. An integer means its digits. */
    MP_DOMAIN,       /* A name for which null is a mistake rather than "left out". */
    MP_THREAD,       /* A name of any length: see mp_thread_name(). */
    MP_TIME,         /* Comes out in UTC. A bare date is the start of its day... */
    MP_TIME_END,     /* ...or here, the end... */
    MP_DATE_OR_TIME, /* ...or here, stays as it is. */
    MP_INTEGER,
    MP_NUMBER,
    MP_BOOLEAN,
    MP_STRINGS,
    MP_OBJECT,
    MP_ARRAY,
    MP_ANY,
} mp_type;

/* A table ends with a field that has no name. */
typedef struct mp_field {
    const char *name;
    mp_type type;
    bool required;
    bool refuses_null; /* And a blank text: neither counts as left out. */
    bool nullable;     /* In a schema. */
    double min, max; /* A number's range. Otherwise `max` counts characters or items; 0 is none. */
    int item_max;    /* Characters in each of MP_STRINGS. */
    int fallback;    /* An integer's default, or 0. */
    unsigned needs;  /* Features without which the field does not exist. */
    const char *as;  /* Its key in the checked object, if that differs. */
    const char *const *choices;
    const struct mp_field *items; /* The schema of an MP_ARRAY's objects. */
    const char *description;
} mp_field;

typedef enum {
    MP_FROM_SETTINGS, /* Types are exact, and unknown keys are refused. */
    MP_FROM_CODE,     /* "4" passes for 4 and "" for nothing, but unknown keys are refused. */
    MP_FROM_MODEL,    /* The same, and unknown keys are ignored. */
} mp_origin;

typedef struct {
    mp_origin source;
    unsigned features;
    bool repaired;       /* As mp_json_parse() set it. */
    const mp_zone *zone; /* Of dates, and of times with no offset. */
} mp_checking;

enum { MP_MAX_DOMAIN_SIZE = 1024 };

/* Returns a new object that holds the given fields in their one canonical form. */
json_t *mp_fields_check(const mp_field *fields, const json_t *given, mp_checking how,
                        mp_error *err);

/* The same without a copy, for the many records of an import. No field may have an `as`. */
bool mp_fields_check_in_place(const mp_field *fields, json_t *given, mp_checking how,
                              mp_error *err);

/* What a thread is stored under: its id, or a hash of one that is too long or is blank. */
json_t *mp_thread_name(const char *id);

const mp_field *mp_fields_find(const mp_field *fields, const char *name);

static inline bool mp_field_exists(const mp_field *field, unsigned features)
{
    return (field->needs & ~features) == 0;
}

#endif

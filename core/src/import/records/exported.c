#include "import/records/exported.h"

#include <string.h>

#include "backends/backend.h"
#include "base/id.h"

static const char *const fields[] = {"kind",       "thread",    "hidden",   "updated_at",
                                     "expires_at", "date_only", "standing", "source"};

static bool is_uuid(const json_t *value)
{
    mp_id id;
    return mp_id_parse(json_string_value(value), &id);
}

/* Every line of an export has all of these. */
static bool has_every_part(const json_t *record)
{
    const json_t *kind = json_object_get(record, "kind");
    return (mp_json_is(kind, "fact") || mp_json_is(kind, "turn") || mp_json_is(kind, "document")) &&
           mp_json_text(record, "domain") && mp_json_text(record, "content") &&
           mp_json_text(record, "timestamp");
}

static bool fits(const json_t *record, const char *key, const json_t *value)
{
    for (size_t i = 0; i < MP_COUNT(fields); i++) {
        if (strcmp(key, fields[i]) == 0)
            return has_every_part(record);
    }
    return (strcmp(key, "superseded_by") == 0 && is_uuid(value)) ||
           (strcmp(key, "feedback") == 0 && json_object_get(json_array_get(value, 0), "valence")) ||
           (strcmp(key, "writer") == 0 && mp_domain_is_room(mp_json_text(record, "domain")));
}

bool mp_is_exported_field(const json_t *record, const char *key, const json_t *value)
{
    return fits(record, key, value) && is_uuid(json_object_get(record, "id"));
}

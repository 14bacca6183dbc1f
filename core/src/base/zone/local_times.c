#include "base/zone/local_times.h"

#include <string.h>

static bool names_time(const char *key)
{
    size_t size = strlen(key);
    return strcmp(key, "timestamp") == 0 || strcmp(key, "occurredAt") == 0 ||
           (size > 3 && strcmp(key + size - 3, "_at") == 0);
}

static json_t *local_member(const mp_zone *zone, const json_t *object, const char *key,
                            json_t *value)
{
    const char *text = json_string_value(value);
    mp_time time = 0;
    bool is_date = false;
    if (strcmp(key, "metadata") == 0) /* The caller's own, whatever its keys. */
        return json_incref(value);
    if (!text || !names_time(key) || !mp_time_parse(text, &time, &is_date) || is_date)
        return mp_with_local_times(zone, value);
    if (strcmp(key, "timestamp") == 0 && mp_json_flag(object, "date_only"))
        return json_stringn(text, MP_DATE_SIZE);
    return zone ? json_string(mp_zone_format(zone, time).text) : json_incref(value);
}

json_t *mp_with_local_times(const mp_zone *zone, const json_t *value)
{
    json_t *source = (json_t *)value;
    if (!json_is_array(value) && !json_is_object(value))
        return json_incref(source);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    bool ok = copy != NULL;
    for (size_t i = 0; ok && i < json_array_size(value); i++)
        ok = mp_json_push(copy, mp_with_local_times(zone, json_array_get(value, i)));
    for (void *it = json_object_iter(source); ok && it; it = json_object_iter_next(source, it)) {
        const char *key = json_object_iter_key(it);
        ok = mp_json_put(copy, key, local_member(zone, value, key, json_object_iter_value(it)));
    }
    return mp_json_keep_if(ok, copy);
}

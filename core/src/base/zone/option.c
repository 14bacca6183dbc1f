/* The option `time_zone`, in each of its forms. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/zone/table.h"

/* +05:30, +0530 or +5. East is positive. */
static bool read_offset(const char *text, mp_time *offset)
{
    enum { MOST_HOURS = 18 };
    if (*text != '+' && *text != '-')
        return false;
    int sign = *text++ == '-' ? -1 : 1;
    size_t digits = strspn(text, MP_DIGITS);
    if (digits < 1 || digits > 4)
        return false;
    long number = strtol(text, NULL, 10);
    long hours = digits > 2 ? number / 100 : number;
    long minutes = digits > 2 ? number % 100 : 0;
    text += digits;
    if (digits <= 2 && *text == ':' && strspn(text + 1, MP_DIGITS) == 2) {
        minutes = strtol(text + 1, NULL, 10);
        text += strlen(":00");
    }
    *offset = sign * (hours * MP_HOUR + minutes * MP_MINUTE);
    return !*text && hours <= MOST_HOURS && minutes < 60;
}

/* With no dot and no leading slash, it cannot lead out of the folder. What else lies there, such
 * as `localtime` and `right/`, starts with a small letter. */
static bool is_name(const char *text)
{
    enum { LONGEST = 64 };
    size_t size = strspn(text, MP_ALPHANUMERIC "/_+-");
    return strspn(text, MP_UPPER) && size <= LONGEST && !text[size];
}

bool mp_zone_load(const char *name, mp_zone **zone, mp_error *err)
{
    bool is_from_utc = strncasecmp(name, "UTC", 3) == 0 || strncasecmp(name, "GMT", 3) == 0;
    const char *rest = is_from_utc ? name + 3 : name;
    mp_time offset = 0;
    *zone = NULL;
    if ((is_from_utc && !*rest) || strcmp(name, "Z") == 0 || strcmp(name, "Etc/UTC") == 0)
        return true;
    if (read_offset(rest, &offset)) {
        *zone = mp_zone_new(0, offset, err);
        return *zone != NULL;
    }
    if (strcmp(name, "system") == 0)
        return mp_zone_load_system(zone, err);
    return is_name(name) ? mp_zone_load_named(name, zone, err) : mp_zone_fail_as_unknown(err);
}

bool mp_zone_fail_as_unknown(mp_error *err)
{
    return mp_fail(err, MP_INVALID_OPTION,
                   "`time_zone` names no zone that is known here; give an IANA name with its "
                   "capitals, such as America/New_York, or an offset, such as +05:30");
}

bool mp_zone_from_offsets(const json_t *offsets, mp_zone **zone, mp_error *err)
{
    size_t count = json_array_size(offsets);
    *zone = mp_zone_new(count / 2 + 1, 0, err);
    if (!*zone)
        return false;
    bool ok = count % 2 == 1;
    for (size_t i = 0; ok && i < count; i++)
        ok = json_is_integer(json_array_get(offsets, i));
    for (size_t i = 0; ok && i < count; i += 2)
        ok = mp_zone_add_transition(
            *zone, i ? json_integer_value(json_array_get(offsets, i - 1)) : INT64_MIN,
            json_integer_value(json_array_get(offsets, i)));
    return ok || mp_fail(err, MP_INVALID_OPTION,
                         "`zone_offsets` must be an offset, and then pairs of a later time and "
                         "the offset from then on, all in whole seconds");
}

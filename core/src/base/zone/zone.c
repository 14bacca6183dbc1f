/* Between instants and wall times. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/zone/table.h"

mp_zone *mp_zone_new(size_t most, mp_time offset, mp_error *err)
{
    mp_zone *zone = malloc(sizeof *zone + most * sizeof *zone->transitions);
    if (zone)
        *zone = (mp_zone){.rule = {.standard = offset, .daylight = offset}};
    else
        mp_no_memory(err);
    return zone;
}

bool mp_zone_add_transition(mp_zone *zone, int64_t from, int64_t offset)
{
    if (offset <= -MP_OFFSET_LIMIT / MP_SECOND || offset >= MP_OFFSET_LIMIT / MP_SECOND)
        return false;
    mp_transition next = {MP_TIME_MIN, offset * MP_SECOND};
    if (from > MP_TIME_MIN / MP_SECOND)
        next.from = from > MP_TIME_MAX / MP_SECOND ? MP_TIME_MAX : from * MP_SECOND;
    if (zone->count && next.from < zone->transitions[zone->count - 1].from)
        return false;
    zone->transitions[zone->count++] = next;
    zone->rule.standard = zone->rule.daylight = next.offset;
    return true;
}

void mp_zone_free(mp_zone *zone)
{
    free(zone);
}

/* How far its clocks are ahead of UTC. */
static mp_time offset_at(const mp_zone *zone, mp_time instant)
{
    if (!zone)
        return 0;
    instant = mp_time_clamp(instant);
    size_t passed = 0;
    for (size_t end = zone->count; passed < end;) {
        size_t middle = passed + (end - passed) / 2;
        if (zone->transitions[middle].from <= instant)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed == zone->count)
        return mp_zone_rule_offset(&zone->rule, instant);
    return zone->transitions[passed - 1].offset;
}

mp_time mp_zone_wall(const mp_zone *zone, mp_time instant)
{
    return mp_time_clamp(mp_time_clamp(instant) + offset_at(zone, instant));
}

mp_time mp_zone_instant(const mp_zone *zone, mp_time wall)
{
    mp_time before = offset_at(zone, wall - MP_OFFSET_LIMIT);
    mp_time after = offset_at(zone, wall - before);
    return mp_time_clamp(wall - (offset_at(zone, wall - after) == after ? after : before));
}

mp_time mp_zone_end_of_day(const mp_zone *zone, mp_time instant)
{
    mp_time next = mp_time_midnight(mp_zone_wall(zone, instant)) + MP_DAY;
    return next > MP_TIME_MAX ? MP_TIME_MAX : mp_time_clamp(mp_zone_instant(zone, next) - 1);
}

bool mp_zone_parse_time(const mp_zone *zone, const char *text, mp_time *time, bool *date_only)
{
    if (!mp_time_parse(text, time, date_only))
        return false;
    if (!strpbrk(text + MP_DATE_SIZE, "Zz+-"))
        *time = mp_zone_instant(zone, *time);
    return true;
}

mp_time_text mp_zone_format(const mp_zone *zone, mp_time instant)
{
    /* ISO 8601 has no seconds in an offset, as some zones had until 1972. */
    int minutes = (int)((mp_zone_wall(zone, instant) - mp_time_clamp(instant)) / MP_MINUTE);
    mp_time_text out = mp_time_format(mp_time_clamp(instant) + minutes * MP_MINUTE);
    if (minutes)
        (void)snprintf(strchr(out.text, 'Z'), sizeof "+00:00", "%c%02u:%02u",
                       minutes < 0 ? '-' : '+', (unsigned)abs(minutes) / 60 % 24,
                       (unsigned)abs(minutes) % 60);
    return out;
}

#include "base/zone/rule.h"

#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/zone.h"

static bool take_number(const char **at, int least, int most, int *number)
{
    size_t digits = strspn(*at, MP_DIGITS);
    if (digits < 1 || digits > 3)
        return false;
    *number = (int)strtol(*at, NULL, 10);
    *at += digits;
    return *number >= least && *number <= most;
}

/* CET, or <+0545>. */
static bool skip_abbreviation(const char **at)
{
    bool is_quoted = mp_take(at, '<');
    size_t size = strspn(*at, is_quoted ? MP_ALPHANUMERIC "+-" : MP_LETTERS);
    *at += size;
    return size >= 3 && (!is_quoted || mp_take(at, '>'));
}

static bool take_duration(const char **at, mp_time *duration)
{
    enum { MOST_HOURS = 167 };
    int sign = !mp_take(at, '+') && mp_take(at, '-') ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    bool ok = take_number(at, 0, MOST_HOURS, &hours) &&
              (!mp_take(at, ':') || take_number(at, 0, 59, &minutes)) &&
              (!mp_take(at, ':') || take_number(at, 0, 59, &seconds));
    *duration = sign * (hours * MP_HOUR + minutes * MP_MINUTE + seconds * MP_SECOND);
    return ok;
}

/* POSIX counts westwards. */
static bool take_offset(const char **at, mp_time *offset)
{
    bool ok = take_duration(at, offset);
    *offset = -*offset;
    return ok;
}

static bool take_day(const char **at, mp_clock_change *change)
{
    if (mp_take(at, 'M')) {
        change->counted = MP_BY_WEEKDAY;
        return take_number(at, 1, 12, &change->month) && mp_take(at, '.') &&
               take_number(at, 1, 5, &change->week) && mp_take(at, '.') &&
               take_number(at, 0, 6, &change->day);
    }
    bool skips_leap_day = mp_take(at, 'J');
    change->counted = skips_leap_day ? MP_BY_DAY_OF_COMMON_YEAR : MP_BY_DAY_OF_YEAR;
    return take_number(at, skips_leap_day, 365, &change->day);
}

static bool take_change(const char **at, mp_clock_change *change)
{
    change->time = 2 * MP_HOUR;
    return mp_take(at, ',') && take_day(at, change) &&
           (!mp_take(at, '/') || take_duration(at, &change->time));
}

static bool take_daylight_time(const char **at, mp_zone_rule *rule)
{
    rule->daylight = rule->standard + MP_HOUR;
    return skip_abbreviation(at) && (**at == ',' || take_offset(at, &rule->daylight)) &&
           take_change(at, &rule->start) && take_change(at, &rule->end);
}

bool mp_zone_rule_parse(const char *text, mp_zone_rule *rule)
{
    *rule = (mp_zone_rule){0};
    if (!skip_abbreviation(&text) || !take_offset(&text, &rule->standard))
        return false;
    rule->daylight = rule->standard;
    return (!*text || take_daylight_time(&text, rule)) && !*text &&
           llabs(rule->standard) < MP_OFFSET_LIMIT && llabs(rule->daylight) < MP_OFFSET_LIMIT;
}

/* As a wall time. */
static mp_time change_in(const mp_clock_change *change, int year)
{
    enum { FIRST_OF_MARCH = 60 };
    int month = 1;
    int days = change->day;
    if (change->counted == MP_BY_WEEKDAY) {
        month = change->month;
        int first = mp_time_weekday(mp_time_from_month(year, month)) + 1;
        days = (change->day - first + 7) % 7 + 7 * (change->week - 1);
        days -= days >= mp_days_in_month(year, month) ? 7 : 0;
    } else if (change->counted == MP_BY_DAY_OF_COMMON_YEAR) {
        month = days < FIRST_OF_MARCH ? 1 : 3;
        days -= days < FIRST_OF_MARCH ? 1 : FIRST_OF_MARCH;
    }
    return mp_time_from_month(year, month) + days * MP_DAY + change->time;
}

mp_time mp_zone_rule_offset(const mp_zone_rule *rule, mp_time instant)
{
    if (rule->standard == rule->daylight)
        return rule->standard;
    int year = mp_time_date(instant + rule->standard).year;
    mp_time start = change_in(&rule->start, year) - rule->standard;
    mp_time end = change_in(&rule->end, year) - rule->daylight;
    bool is_daylight =
        start < end ? instant >= start && instant < end : instant >= start || instant < end;
    return is_daylight ? rule->daylight : rule->standard;
}

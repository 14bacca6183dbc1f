/* A POSIX TZ rule, such as "CET-1CEST,M3.5.0,M10.5.0/3", with the extensions of RFC 8536. */
#ifndef MP_ZONE_RULE_H
#define MP_ZONE_RULE_H

#include "base/time.h"

/* When in each year the clocks change. */
typedef struct {
    enum { MP_BY_WEEKDAY, MP_BY_DAY_OF_YEAR, MP_BY_DAY_OF_COMMON_YEAR } counted;
    int month;
    int week;     /* 5 is the last. */
    int day;      /* Of the week, from 0 for Sunday, or of the year. */
    mp_time time; /* On the clocks before they change. It may be days off midnight, either way. */
} mp_clock_change;

/* With no daylight time, both offsets are the same. */
typedef struct {
    mp_time standard;
    mp_time daylight;
    mp_clock_change start;
    mp_clock_change end;
} mp_zone_rule;

bool mp_zone_rule_parse(const char *text, mp_zone_rule *rule);
mp_time mp_zone_rule_offset(const mp_zone_rule *rule, mp_time instant);

#endif

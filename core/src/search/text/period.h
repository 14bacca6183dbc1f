/* The days, months and years that a text names. All are in wall time: see base/zone.h. */
#ifndef MP_PERIOD_H
#define MP_PERIOD_H

#include "base/time.h"
#include "search/text/languages.h"

/* A reader is given this many words, and then an empty one. */
enum { MP_PERIODS_MAX = 4, MP_DATE_WORDS = 7 };

typedef enum {
    MP_BY_CALENDAR, /* "March 8" */
    MP_BY_NOW,      /* "Next week", "last Friday" */
    MP_BY_DAYS,     /* "Tomorrow": as many days from now in every zone. */
    MP_UP_TO_NOW,   /* "The past three days", or as far from now on. */
} mp_reckoning;

/* A part that was not named is 0: "in June" is every year's June. */
typedef struct {
    int year;
    int month;
    int day;
    mp_time start; /* In place of those, when `end` is later: the days from one to the other. */
    mp_time end;
    mp_reckoning reckoning;
} mp_period;

typedef struct {
    mp_period items[MP_PERIODS_MAX];
    size_t count;
} mp_periods;

/* A place in a text. Past either end of it, words are "". */
typedef struct {
    mp_time now;
    mp_languages languages;
    const char *before;
    const char *words[MP_DATE_WORDS + 1];
} mp_phrase;

/* Reads the date that starts there, and returns how many words it takes, or 0. */
size_t mp_period_read(mp_period *period, const mp_phrase *at);

/* Its start, and the start of what follows it. `year` is for one that names none. False if the
 * calendar has no such day. */
bool mp_period_bounds(mp_period period, int year, mp_time *start, mp_time *end);

/* How long `earliest` is after the end of a period that starts by `latest`, at the least: 0 when
 * the span between them touches a period, and INT64_MAX when it precedes them all. */
mp_time mp_periods_lag(const mp_periods *periods, mp_time earliest, mp_time latest);

#endif

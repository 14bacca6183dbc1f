/* The days, months and years that a question names. All are in UTC. */
#ifndef MP_PERIOD_H
#define MP_PERIOD_H

#include "base/time.h"
#include "search/text/tokenizer.h"

enum { MP_PERIODS_MAX = 4, MP_DATE_WORDS = 5 };

/* A part that was not named is 0: "in June" is every year's June. */
typedef struct {
    int year;
    int month;
    int day;
    mp_time start; /* In place of those, when `end` is later: the days from one to the other. */
    mp_time end;
} mp_period;

typedef struct {
    mp_period items[MP_PERIODS_MAX];
    size_t count;
} mp_periods;

/* Notes the date that starts at `words[0]`, if any, and returns how many words it takes.
 * `before` is the previous word. Past either end of the text, words are "". */
size_t mp_periods_read(mp_periods *periods, mp_time now, const char *before,
                       const char *const words[MP_DATE_WORDS]);

/* How long `earliest` is after the end of a period that starts by `latest`, at the least: 0 when
 * the span between them touches a period, and INT64_MAX when it precedes them all. */
mp_time mp_periods_lag(const mp_periods *periods, mp_time earliest, mp_time latest);

#endif

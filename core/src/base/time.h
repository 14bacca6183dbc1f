/* Instants, as microseconds since 1970 in UTC, for the years 1 to 9999. */
#ifndef MP_TIME_H
#define MP_TIME_H

#include <stdbool.h>
#include <stdint.h>

typedef int64_t mp_time;

#define MP_MILLISECOND INT64_C(1000)
#define MP_SECOND (1000 * MP_MILLISECOND)
#define MP_MINUTE (60 * MP_SECOND)
#define MP_HOUR (60 * MP_MINUTE)
#define MP_DAY (24 * MP_HOUR)
#define MP_TIME_MIN (-62135596800 * MP_SECOND)
#define MP_TIME_MAX (253402300800 * MP_SECOND - 1)

/* Of 2026-03-02. */
enum { MP_DATE_SIZE = 10 };

typedef struct {
    char text[40];
} mp_time_text;

typedef struct {
    int year;
    int month;
    int day;
} mp_date;

static inline mp_time mp_time_clamp(mp_time time)
{
    return time < MP_TIME_MIN ? MP_TIME_MIN : time > MP_TIME_MAX ? MP_TIME_MAX : time;
}

static inline mp_time mp_time_midnight(mp_time time)
{
    time = mp_time_clamp(time);
    return time - (time - MP_TIME_MIN) % MP_DAY;
}

/* From 0 for Monday, which the first day of year 1 was. */
static inline int mp_time_weekday(mp_time time)
{
    return (int)((mp_time_clamp(time) - MP_TIME_MIN) / MP_DAY % 7);
}

/* The wall clock, to the millisecond, which is all that a JavaScript Date can carry back. */
mp_time mp_time_now(void);

/* A clock that never jumps, in microseconds, for deadlines. */
int64_t mp_time_monotonic(void);

int mp_days_in_month(int year, int month);
mp_date mp_time_date(mp_time time);

/* The start of a month, which may be any number of months before or after those of its year. */
mp_time mp_time_from_month(int year, int month);

/* The start of a day. False if the calendar has no such day. */
bool mp_time_from_date(int year, int month, int day, mp_time *time);

/* ISO 8601: a date, then optionally a time after T or a space, then optionally Z or an offset.
 * `date_only` may be NULL. */
bool mp_time_parse(const char *text, mp_time *time, bool *date_only);

/* 2026-03-02T08:15:00Z, with three or six digits of fraction where it has one. */
mp_time_text mp_time_format(mp_time time);

#endif

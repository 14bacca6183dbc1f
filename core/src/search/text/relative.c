#include "search/text/relative.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "search/text/words.h"

typedef enum { NO_UNIT, DAYS, WEEKS, MONTHS, YEARS } unit;

typedef struct {
    mp_time start;
    int year;
    int month;
    int weekday; /* 0 for Monday. */
} calendar_day;

static calendar_day day_of(mp_time time)
{
    /* The first day of year 1 was a Monday. */
    int64_t days = (time - MP_TIME_MIN) / MP_DAY;
    mp_time_text date = mp_time_format(time);
    return (calendar_day){MP_TIME_MIN + days * MP_DAY, (int)strtol(date.text, NULL, 10),
                          (int)strtol(date.text + strlen("2024-"), NULL, 10), (int)(days % 7)};
}

/* The place, from 1, of the first entry that lists `word`. Otherwise 0. */
static int place_in(const char *word, const char *const *entries, size_t count)
{
    for (size_t i = 0; *word && i < count; i++) {
        if (mp_word_in(word, entries[i]))
            return (int)i + 1;
    }
    return 0;
}

static unit unit_in(const char *word)
{
    static const char *const units[] = {"day days", "week weeks", "month months", "year years"};
    return (unit)place_in(word, units, MP_COUNT(units));
}

static int weekday_in(const char *word)
{
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    return place_in(word, days, MP_COUNT(days)) - 1;
}

static int count_in(const char *word)
{
    static const char *const counts[] = {"a one", "two couple", "three few", "four",
                                         "five",  "six",        "seven",     "eight",
                                         "nine",  "ten",        "eleven",    "twelve"};
    size_t digits = strspn(word, "0123456789");
    if (digits && digits <= 3 && !word[digits])
        return (int)strtol(word, NULL, 10);
    return place_in(word, counts, MP_COUNT(counts));
}

static mp_period days_from(calendar_day today, int back, int length)
{
    mp_time start = today.start - back * MP_DAY;
    return (mp_period){.start = start, .end = start + length * MP_DAY};
}

/* The calendar's day, week, month or year that is `count` before today's. */
static mp_period whole(calendar_day today, unit kind, int count)
{
    int months = today.year * 12 + today.month - 1 - count;
    switch (kind) {
    case WEEKS:
        return days_from(today, today.weekday + 7 * count, 7);
    case MONTHS:
        return (mp_period){.year = months / 12, .month = months % 12 + 1};
    case YEARS:
        return (mp_period){.year = today.year - count};
    default:
        return days_from(today, count, 1);
    }
}

/* "Two weeks ago", "a couple of days ago". */
static size_t read_ago(mp_period *date, calendar_day today, const char *const *words)
{
    size_t at = strcmp(words[1], "of") == 0 ? 2 : 1;
    if (strcmp(words[at + 1], "ago") != 0)
        return 0;
    int count = count_in(words[0]);
    unit kind = unit_in(words[at]);
    if (!count || !kind)
        return 0;
    *date = kind == WEEKS ? days_from(today, 7 * count + 3, 7) : whole(today, kind, count);
    return at + 2;
}

/* What follows "the past": "week", "three days". It runs up to now. */
static size_t read_stretch(mp_period *date, calendar_day today, const char *const *words)
{
    static const int lengths[] = {[DAYS] = 1, [WEEKS] = 7, [MONTHS] = 31, [YEARS] = 366};
    int count = count_in(words[0]);
    size_t at = count != 0;
    int days = lengths[unit_in(words[at])] * (count ? count : 1);
    *date = days_from(today, days, days + 1);
    return days ? at + 1 : 0;
}

/* The word after "this", with `back` 0, or after "last", with 1. */
static size_t read_named(mp_period *date, calendar_day today, int back, const char *word)
{
    enum { SATURDAY = 5 };
    int weekday = weekday_in(word);
    if (weekday >= 0 && back)
        *date = days_from(today, (today.weekday - weekday + 6) % 7 + 1, 1);
    else if (weekday >= 0)
        *date = days_from(today, today.weekday - weekday, 1);
    else if (mp_word_in(word, "week month year"))
        *date = whole(today, unit_in(word), back);
    else if (strcmp(word, "weekend") == 0)
        *date = days_from(today, today.weekday - SATURDAY + 7 * back, 2);
    else if (mp_word_in(word, "morning afternoon evening night"))
        *date = whole(today, DAYS, back);
    else
        return 0;
    return 1;
}

static size_t read_phrase(mp_period *date, calendar_day today, const char *before,
                          const char *const *words)
{
    if (mp_word_in(words[0], "today tonight yesterday")) {
        *date = whole(today, DAYS, words[0][0] == 'y');
        return 1;
    }
    if (strcmp(words[0], "day") == 0) {
        *date = whole(today, DAYS, 2);
        return strcmp(words[1], "before") == 0 && strcmp(words[2], "yesterday") == 0 ? 3 : 0;
    }
    if (!mp_word_in(words[0], "this last past"))
        return read_ago(date, today, words);
    bool is_this = strcmp(words[0], "this") == 0;
    bool is_stretch = words[0][0] == 'p' || strcmp(before, "the") == 0 || count_in(words[1]);
    size_t taken = is_stretch && !is_this ? read_stretch(date, today, words + 1)
                                          : read_named(date, today, !is_this, words[1]);
    /* "The last week of May" does not count from today. */
    return taken && !mp_word_in(words[taken + 1], "of before") ? taken + 1 : 0;
}

size_t mp_relative_read(mp_period *date, mp_time now, const char *before,
                        const char *const words[MP_DATE_WORDS])
{
    bool may_be_one = mp_word_in(words[0], "today tonight yesterday day this last past") ||
                      strcmp(words[2], "ago") == 0 || strcmp(words[3], "ago") == 0;
    return may_be_one ? read_phrase(date, day_of(now), before, words) : 0;
}

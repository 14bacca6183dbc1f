#include "search/text/period.h"

#include <string.h>

#include "search/text/relative.h"
#include "search/text/words.h"

/* The number that is the whole word, or all of it but "st" or the like if that is allowed. */
static int number_in(const char *word, size_t most_digits, bool may_be_ordinal)
{
    int number = 0;
    size_t digits = 0;
    for (; digits < most_digits && word[digits] >= '0' && word[digits] <= '9'; digits++)
        number = number * 10 + (word[digits] - '0');
    const char *rest = word + digits;
    return !*rest || (may_be_ordinal && mp_word_in(rest, "st nd rd th")) ? number : 0;
}

static int year_in(const char *word)
{
    int year = number_in(word, 4, false);
    return year >= 1900 && year < 2200 ? year : 0;
}

static int day_in(const char *word)
{
    int day = number_in(word, 2, true);
    return day <= 31 ? day : 0;
}

/* Words after which a lone "March" or "2024" is a date. */
static bool leads_to_date(const char *word)
{
    return mp_word_in(word, "in during of from since for early mid late last this on around "
                            "spring summer autumn fall winter");
}

/* 2024-03-08, 2024-03, or 2024. */
static size_t read_from_year(mp_period *date, const char *before, const char *const *words)
{
    date->year = year_in(words[0]);
    int month = number_in(words[1], 2, false);
    if (month < 1 || month > 12)
        return leads_to_date(before);
    date->month = month;
    /* The time of day may be attached, as in 2024-03-08T09:30. */
    char day[3] = "";
    if (strlen(words[2]) > 3 && words[2][2] == 't')
        memcpy(day, words[2], 2);
    date->day = day_in(*day ? day : words[2]);
    return date->day ? 3 : 2;
}

/* March 8, 2024, with or without the day and the year. */
static size_t read_from_month(mp_period *date, const char *before, const char *const *words)
{
    date->month = mp_word_month(words[0]);
    date->day = day_in(words[1]);
    size_t taken = date->day ? 2 : 1;
    taken += strcmp(words[taken], "of") == 0 && year_in(words[taken + 1]);
    date->year = year_in(words[taken]);
    taken += date->year != 0;
    return taken > 1 ? taken : leads_to_date(before);
}

/* 8 March or the 8th of March, with or without the year. */
static size_t read_from_day(mp_period *date, const char *const *words)
{
    size_t month_at = strcmp(words[1], "of") == 0 ? 2 : 1;
    *date = (mp_period){.year = year_in(words[month_at + 1]),
                        .month = mp_word_month(words[month_at]),
                        .day = day_in(words[0])};
    return date->month ? month_at + 1 + (date->year != 0) : 0;
}

size_t mp_periods_read(mp_periods *periods, mp_time now, const char *before,
                       const char *const words[MP_DATE_WORDS])
{
    mp_period date = {0};
    size_t taken = 0;
    if (year_in(words[0]))
        taken = read_from_year(&date, before, words);
    else if (mp_word_month(words[0]))
        taken = read_from_month(&date, before, words);
    else if (day_in(words[0]))
        taken = read_from_day(&date, words);
    if (!taken)
        taken = mp_relative_read(&date, now, before, words);
    if (taken && periods->count < MP_PERIODS_MAX)
        periods->items[periods->count++] = date;
    return taken;
}

/* The start of a period in some year, and the start of what follows it. */
static bool bounds(mp_period date, int year, mp_time *start, mp_time *end)
{
    if (!mp_time_from_date(year, date.month ? date.month : 1, date.day ? date.day : 1, start))
        return false;
    *end = *start + MP_DAY;
    if (date.day)
        return true;
    bool ends_year = !date.month || date.month == 12;
    return mp_time_from_date(year + ends_year, ends_year ? 1 : date.month + 1, 1, end);
}

static mp_time lag_after(mp_period date, mp_time earliest, mp_time latest)
{
    const mp_time mean_year = 31556952 * MP_SECOND;
    if (date.start < date.end)
        return date.start > latest ? INT64_MAX : earliest < date.end ? 0 : earliest - date.end + 1;
    /* Without a year, the last time that it came round. The estimate is off by one at most. */
    int first = date.year ? date.year : (int)((latest - MP_TIME_MIN) / mean_year) - 1;
    for (int year = date.year ? first : first + 3; year >= first; year--) {
        mp_time start = 0;
        mp_time end = 0;
        if (bounds(date, year, &start, &end) && start <= latest)
            return earliest < end ? 0 : earliest - end + 1;
    }
    return INT64_MAX;
}

mp_time mp_periods_lag(const mp_periods *periods, mp_time earliest, mp_time latest)
{
    mp_time least = INT64_MAX;
    if (earliest < MP_TIME_MIN || earliest > latest || latest > MP_TIME_MAX)
        return least;
    for (size_t i = 0; i < periods->count; i++) {
        mp_time lag = lag_after(periods->items[i], earliest, latest);
        least = lag < least ? lag : least;
    }
    return least;
}

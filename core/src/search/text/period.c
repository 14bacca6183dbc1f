#include "search/text/period.h"

#include <string.h>

#include "search/text/date_words.h"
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
    return !*rest || (may_be_ordinal && mp_word_in(rest, "st nd rd th er o")) ? number : 0;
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

static int month_in(const mp_phrase *at, size_t place)
{
    int month = mp_word_month(at->words[place]) - 1;
    for (const mp_date_words *in = NULL; month < 0 && (in = mp_date_words_next(in, at->languages));)
        mp_phrase_find(in->months, at->words + place, &month);
    return month + 1;
}

static bool is_of(const char *word)
{
    return mp_word_in(word, "of de");
}

/* Words after which a lone "March" or "2024" is a date. */
static bool leads_to_date(const mp_phrase *at)
{
    return mp_word_in(at->before, "in during of from since for early mid late last this on around "
                                  "spring summer autumn fall winter") ||
           (at->languages != MP_IN(MP_ENGLISH) &&
            mp_word_in(at->before, "im seit en depuis desde em nel a i w в"));
}

/* 2024-03-08, 2024-03, or 2024. */
static size_t read_from_year(mp_period *date, const mp_phrase *at)
{
    const char *const *words = at->words;
    date->year = year_in(words[0]);
    int month = number_in(words[1], 2, false);
    if (month < 1 || month > 12)
        return leads_to_date(at);
    date->month = month;
    /* The time of day may be attached, as in 2024-03-08T09:30. */
    char day[3] = "";
    if (strlen(words[2]) > 3 && words[2][2] == 't')
        memcpy(day, words[2], 2);
    date->day = day_in(*day ? day : words[2]);
    return date->day ? 3 : 2;
}

/* Gives the place after the year, if one is at `place`. */
static size_t read_year(mp_period *date, const mp_phrase *at, size_t place)
{
    size_t year_at = place + is_of(at->words[place]);
    date->year = year_in(at->words[year_at]);
    return date->year ? year_at + 1 : place;
}

/* March 8, 2024, with or without the day and the year. */
static size_t read_from_month(mp_period *date, const mp_phrase *at)
{
    date->month = month_in(at, 0);
    date->day = day_in(at->words[1]);
    size_t taken = read_year(date, at, date->day ? 2 : 1);
    return taken > 1 ? taken : leads_to_date(at);
}

/* 8 March or the 8th of March, with or without the year. */
static size_t read_from_day(mp_period *date, const mp_phrase *at)
{
    size_t month_at = is_of(at->words[1]) ? 2 : 1;
    date->month = month_in(at, month_at);
    date->day = day_in(at->words[0]);
    return date->month ? read_year(date, at, month_at + 1) : 0;
}

size_t mp_period_read(mp_period *period, const mp_phrase *at)
{
    size_t taken = 0;
    *period = (mp_period){0};
    if (year_in(at->words[0]))
        taken = read_from_year(period, at);
    else if (day_in(at->words[0]))
        taken = read_from_day(period, at);
    else if (month_in(at, 0))
        taken = read_from_month(period, at);
    return taken ? taken : mp_relative_read(period, at);
}

bool mp_period_bounds(mp_period period, int year, mp_time *start, mp_time *end)
{
    *start = period.start;
    *end = period.end;
    if (period.start < period.end)
        return true;
    year = period.year ? period.year : year;
    if (!mp_time_from_date(year, period.month ? period.month : 1, period.day ? period.day : 1,
                           start))
        return false;
    *end = *start + MP_DAY;
    if (period.day)
        return true;
    bool ends_year = !period.month || period.month == 12;
    return mp_time_from_date(year + ends_year, ends_year ? 1 : period.month + 1, 1, end);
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
        if (mp_period_bounds(date, year, &start, &end) && start <= latest)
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

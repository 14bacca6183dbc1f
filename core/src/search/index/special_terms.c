#include "search/index/special_terms.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "search/text/relative.h"

mp_special_term mp_language_term(mp_language language)
{
    return (mp_special_term){{MP_LANGUAGE_SIGN[0], (char)('A' + language)}};
}

/* The endings of nouns in all the languages that compound, so that none has to be known. */
static size_t size_without_ending(const char *word, size_t size)
{
    enum { SHORTEST = 4 };
    static const char *const endings[] = {"erna", "arna", "orna", "erne", "ern", "ene", "en", "er",
                                          "es",   "et",   "ar",   "or",   "e",   "n",   "s",  "a"};
    for (size_t i = 0; i < MP_COUNT(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (size >= SHORTEST + ending && memcmp(word + size - ending, endings[i], ending) == 0)
            return size_without_ending(word, size - ending);
    }
    return size;
}

mp_special_term mp_tail_term(const char *word)
{
    mp_special_term term = {"~"};
    size_t size = size_without_ending(word, strlen(word));
    for (size_t i = 0; i < size && i + 1 < MP_WORD_MAX; i++)
        term.text[i + 1] = word[size - 1 - i];
    return term;
}

mp_special_term mp_told_term(mp_told kind, mp_time time)
{
    mp_special_term term = {""};
    mp_time unit = kind == MP_TOLD_INSTANT ? 15 * MP_MINUTE : MP_DAY;
    (void)snprintf(term.text, sizeof term.text, MP_TOLD_SIGN "%c%08" PRIx64, kind,
                   (uint64_t)((mp_time_clamp(time) - MP_TIME_MIN) / unit));
    return term;
}

/* A period with no year is taken in the year that puts it nearest to `now`. */
static bool find_bounds(mp_period period, mp_time now, mp_time *start, mp_time *end)
{
    const mp_time half_a_year = 183 * MP_DAY;
    int year = mp_time_date(now).year;
    if (!mp_period_bounds(period, year, start, end))
        return false;
    int shift = (*end < now - half_a_year) - (*start > now + half_a_year);
    return mp_period_bounds(period, year + shift, start, end);
}

static size_t describe(mp_period period, mp_time now, bool is_date, mp_special_term terms[2])
{
    mp_time start = 0;
    mp_time end = 0;
    if (period.reckoning == MP_UP_TO_NOW || !find_bounds(period, now, &start, &end))
        return 0;
    mp_time days = (end - start) / MP_DAY;
    mp_time ahead = start - mp_time_midnight(now);
    if (period.reckoning == MP_BY_DAYS && !is_date) {
        terms[0] = mp_told_term(MP_TOLD_INSTANT, now + ahead);
        return ahead != 0;
    }
    mp_told kind = days <= 2 ? MP_TOLD_DAY : days <= 7 ? MP_TOLD_WEEK : MP_TOLD_MONTH;
    terms[0] = mp_told_term(kind, days <= 2 ? start : start + (end - start) / 2);
    terms[1] = mp_told_term(kind, start + MP_DAY);
    return days > 31 ? 0 : days == 2 ? 2 : 1;
}

size_t mp_told_terms_read(const mp_phrase *at, bool is_date, mp_special_term terms[2],
                          size_t *count)
{
    mp_period period;
    size_t taken = mp_period_read(&period, at);
    *count = taken ? describe(period, at->now, is_date, terms) : 0;
    int weekday = taken ? -1 : mp_weekday_read(at);
    if (weekday < 0)
        return taken;
    /* "On Friday" is the last one or the next, and only the verb would tell. */
    int ahead = (weekday - mp_time_weekday(at->now) + 7) % 7;
    terms[0] = mp_told_term(MP_TOLD_DAY, at->now + ahead * MP_DAY);
    terms[1] = mp_told_term(MP_TOLD_DAY, at->now + (ahead - 7) * MP_DAY);
    *count = ahead ? 2 : 1;
    return 1;
}

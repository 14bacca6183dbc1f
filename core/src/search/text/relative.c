#include "search/text/relative.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/ascii.h"
#include "search/text/date_words.h"
#include "search/text/words.h"

/* The groups of `units`. */
typedef enum { DAYS, WEEKS, MONTHS, YEARS, WEEKEND, PART_OF_DAY } unit;

/* One language's try at a phrase. A copy reads on from the same place. */
typedef struct {
    const mp_phrase *at;
    const mp_date_words *in;
    size_t taken;
} reader;

/* Gives the group of the phrase that it has moved past, or -1. */
static int take(reader *r, const char *list)
{
    int group = -1;
    r->taken += mp_phrase_find(list, r->at->words + r->taken, &group);
    return group;
}

static int take_count(reader *r)
{
    const char *word = r->at->words[r->taken];
    size_t digits = strspn(word, MP_DIGITS);
    if (!digits || digits > 3 || word[digits])
        return take(r, r->in->counts) + 1;
    r->taken++;
    return (int)strtol(word, NULL, 10);
}

static bool is_english(const reader *r)
{
    return r->in->languages == MP_IN(MP_ENGLISH);
}

static mp_period days_from(const reader *r, int ahead, int length, mp_reckoning reckoning)
{
    mp_time start = mp_time_midnight(r->at->now) + ahead * MP_DAY;
    return (mp_period){.start = start, .end = start + length * MP_DAY, .reckoning = reckoning};
}

/* The calendar's day, week, month or year that is `ahead` after today's. */
static mp_period whole(const reader *r, unit kind, int ahead)
{
    enum { SATURDAY = 5 };
    mp_date today = mp_time_date(r->at->now);
    int months = today.year * 12 + today.month - 1 + ahead;
    int monday = 7 * ahead - mp_time_weekday(r->at->now);
    switch (kind) {
    case WEEKS:
        return days_from(r, monday, 7, MP_BY_NOW);
    case WEEKEND:
        return days_from(r, monday + SATURDAY, 2, MP_BY_NOW);
    case MONTHS:
        return (mp_period){months / 12, months % 12 + 1, .reckoning = MP_BY_NOW};
    case YEARS:
        return (mp_period){today.year + ahead, .reckoning = MP_BY_NOW};
    default:
        return days_from(r, ahead, 1, MP_BY_DAYS);
    }
}

/* In German and Spanish, the word for tomorrow is also that for the morning. */
static size_t read_day(reader r, mp_period *period)
{
    enum { TODAY = 2 };
    int unused = 0;
    int day = take(&r, r.in->days);
    const char *const pair[] = {r.at->before, r.at->words[0], ""};
    if (day < 0 || mp_phrase_find(r.in->not_dates, pair, &unused))
        return 0;
    *period = whole(&r, DAYS, day - TODAY);
    return r.taken;
}

/* "Two weeks ago", "vor zwei Wochen", "in three days". Some languages leave out the "one". */
static size_t read_counted(reader r, mp_period *period)
{
    int sign = take(&r, r.in->ago_before) >= 0 ? -1 : take(&r, r.in->ahead_before) >= 0;
    int count = take_count(&r);
    int kind = take(&r, r.in->units);
    if (kind < 0 || kind > YEARS)
        return 0;
    if (!sign)
        sign = take(&r, r.in->ago_after) >= 0 ? -1 : take(&r, r.in->ahead_after) >= 0;
    if (!count && r.in->languages & (MP_IN(MP_RUSSIAN) | MP_IN(MP_POLISH) | MP_IN(MP_FINNISH)))
        count = 1;
    /* "How many hours are in a day" names none. */
    bool is_duration = sign > 0 && is_english(&r) && strcmp(r.at->words[1], "a") == 0 && count == 1;
    if (!sign || !count || is_duration)
        return 0;
    *period = kind == WEEKS ? days_from(&r, 7 * sign * count - 3, 7, MP_BY_NOW)
                            : whole(&r, (unit)kind, sign * count);
    return r.taken;
}

/* What follows "the past" or "the next": "week", "three days". */
static bool read_stretch(reader *r, int sign, mp_period *period)
{
    static const int lengths[] = {[DAYS] = 1, [WEEKS] = 7, [MONTHS] = 31, [YEARS] = 366};
    int count = take_count(r);
    int kind = take(r, r->in->units);
    if (kind < 0 || kind > YEARS)
        return false;
    int days = lengths[kind] * (count ? count : 1);
    *period = days_from(r, sign < 0 ? -days : 0, days + 1, MP_UP_TO_NOW);
    return true;
}

/* `sign` is -1 for last, 0 for this and 1 for next. */
static bool name_one(const reader *r, int sign, int kind, int weekday, mp_period *period)
{
    int ahead = weekday - mp_time_weekday(r->at->now);
    if (weekday >= 0)
        *period = days_from(r, sign ? sign * ((sign * ahead + 13) % 7 + 1) : ahead, 1, MP_BY_NOW);
    else if (kind > DAYS && (kind != PART_OF_DAY || sign <= 0))
        *period = whole(r, (unit)kind, sign);
    else
        return false;
    return true;
}

/* "Last week", "next Friday", "the past three days". */
static size_t read_which_first(reader r, mp_period *period)
{
    int sign = take(&r, r.in->which) - 1;
    if (sign < -1)
        return 0;
    reader ahead = r;
    bool has_article = is_english(&r) && strcmp(r.at->before, "the") == 0;
    bool is_stretch =
        sign && (take_count(&ahead) || has_article || strcmp(r.at->words[0], "past") == 0);
    /* "The next day" follows the day of a story, and not today. */
    if (has_article && sign > 0 && ahead.taken == r.taken)
        return 0;
    int weekday = is_stretch ? -1 : take(&r, r.in->weekdays);
    bool is_read =
        is_stretch ? read_stretch(&r, sign, period)
                   : name_one(&r, sign, weekday < 0 ? take(&r, r.in->units) : -1, weekday, period);
    /* Nor does "the last week of May" count from today. */
    return is_read && !mp_word_in(r.at->words[r.taken], "of before") ? r.taken : 0;
}

/* "La semaine dernière", "el lunes pasado". */
static size_t read_which_last(reader r, mp_period *period)
{
    const mp_languages romance =
        MP_IN(MP_FRENCH) | MP_IN(MP_SPANISH) | MP_IN(MP_PORTUGUESE) | MP_IN(MP_ITALIAN);
    int weekday = take(&r, r.in->weekdays);
    int kind = weekday < 0 ? take(&r, r.in->units) : -1;
    int sign = r.taken && r.in->languages & romance ? take(&r, r.in->which) - 1 : 0;
    return abs(sign) == 1 && name_one(&r, sign, kind, weekday, period) ? r.taken : 0;
}

size_t mp_relative_read(mp_period *period, const mp_phrase *at)
{
    static size_t (*const forms[])(reader, mp_period *) = {read_day, read_counted, read_which_first,
                                                           read_which_last};
    for (const mp_date_words *in = NULL; (in = mp_date_words_next(in, at->languages));) {
        for (size_t i = 0; i < MP_COUNT(forms); i++) {
            size_t taken = forms[i]((reader){at, in, 0}, period);
            if (taken)
                return taken;
        }
    }
    return 0;
}

int mp_weekday_read(const mp_phrase *at)
{
    int weekday = -1;
    for (const mp_date_words *in = NULL;
         weekday < 0 && (in = mp_date_words_next(in, at->languages));)
        mp_phrase_find(in->weekdays, at->words, &weekday);
    return weekday;
}

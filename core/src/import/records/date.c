#include "import/records/date.h"

#include <math.h>
#include <string.h>

#include "base/ascii.h"
#include "base/text.h"

enum { MAX_SIZE = 120, PARTS = 3 };
typedef enum { UNKNOWN, READ, DAY_OR_MONTH, SHORT_YEAR, DAY_NUMBER } outcome;
typedef enum { NO_HALF, BEFORE_NOON, AFTER_NOON } half_day;

typedef struct {
    int64_t value;
    int digits; /* 0 for a month's name. */
} number;

/* What has been found so far. The pieces may come in any order. */
typedef struct {
    const char *at;
    const char *end;
    mp_date_style *style;
    number parts[PARTS]; /* Year, month and day, in the order written. */
    int count;
    bool inside_date; /* A hyphen here joins two parts, and starts no offset. */
    bool has_clock;
    int64_t hour;
    mp_time past_hour;
    half_day half;
    bool has_zone;
    bool has_offset;
    mp_time offset;
} spelling;

static number take_number(spelling *s)
{
    number n = {0};
    for (; mp_is_digit(*s->at) && n.value < INT64_MAX / 10; n.digits++)
        n.value = n.value * 10 + (*s->at++ - '0');
    return n;
}

static mp_time take_fraction(spelling *s)
{
    mp_time fraction = 0;
    if (*s->at != '.' && *s->at != ',')
        return 0;
    s->at++;
    for (int64_t unit = MP_SECOND / 10; mp_is_digit(*s->at); unit /= 10)
        fraction += (*s->at++ - '0') * unit;
    return fraction;
}

static bool set_clock(spelling *s, int64_t hour, int64_t minute, int64_t second)
{
    if (s->has_clock || hour > 23 || minute > 59 || second > 60)
        return false;
    s->has_clock = true;
    s->hour = hour;
    s->past_hour = minute * MP_MINUTE + second * MP_SECOND;
    return true;
}

static bool take_clock(spelling *s, number hour)
{
    number minute = take_number(s);
    bool has_seconds = mp_take(&s->at, ':');
    number second = has_seconds ? take_number(s) : (number){.digits = 2};
    if (minute.digits != 2 || second.digits != 2 ||
        !set_clock(s, hour.value, minute.value, second.value))
        return false;
    s->past_hour += has_seconds ? take_fraction(s) : 0;
    return true;
}

static bool add_part(spelling *s, number part)
{
    if (s->count == PARTS || part.digits > 4)
        return false;
    s->parts[s->count++] = part;
    s->inside_date = s->count < PARTS;
    return true;
}

/* 20240315 */
static bool add_packed_date(spelling *s, int64_t digits)
{
    return digits >= 19000000 && digits < 22000000 && add_part(s, (number){digits / 10000, 4}) &&
           add_part(s, (number){digits / 100 % 100, 2}) && add_part(s, (number){digits % 100, 2});
}

/* 150405 */
static bool set_packed_clock(spelling *s, int64_t digits)
{
    return set_clock(s, digits / 10000, digits / 100 % 100, digits % 100);
}

static bool read_digits(spelling *s)
{
    number n = take_number(s);
    s->inside_date = false;
    if (mp_take(&s->at, ':'))
        return take_clock(s, n);
    if (n.digits == 8)
        return add_packed_date(s, n.value);
    if (s->count < PARTS)
        return add_part(s, n);
    if (n.digits <= 2) /* 3 PM */
        return *s->at && mp_is_letter(s->at[*s->at == ' ']) && set_clock(s, n.value, 0, 0);
    if (n.digits != 6 || !set_packed_clock(s, n.value))
        return false;
    s->past_hour += take_fraction(s);
    return true;
}

static bool read_offset(spelling *s)
{
    int sign = *s->at++ == '+' ? 1 : -1;
    number hours = take_number(s);
    number minutes = {.digits = 2};
    if (hours.digits == 4) {
        minutes.value = hours.value % 100;
        hours = (number){hours.value / 100, 2};
    } else if (mp_take(&s->at, ':')) {
        minutes = take_number(s);
    }
    /* One digit is an offset only after a zone, as in GMT+1; "3:00-5:00" is a range. */
    if (s->has_offset || s->offset || hours.digits > 2 || (hours.digits < 2 && !s->has_zone) ||
        hours.value > 23 || minutes.digits != 2 || minutes.value > 59)
        return false;
    s->has_offset = true;
    s->offset = sign * (hours.value * MP_HOUR + minutes.value * MP_MINUTE);
    return true;
}

/* The place in `names` of the one that `word` is, or starts with at least three letters of. */
static int find_name(const char *word, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (strlen(word) >= 3 ? mp_text_starts_with(names[i], word) : !strcmp(names[i], word))
            return i;
    }
    return -1;
}

static bool read_zone(spelling *s, const char *word)
{
    /* CST, IST and BST are left out: each names several zones. */
    static const struct {
        const char *name;
        int hours;
    } zones[] = {{"z", 0},    {"ut", 0},   {"utc", 0},  {"gmt", 0},  {"est", -5},
                 {"edt", -4}, {"cdt", -5}, {"mst", -7}, {"mdt", -6}, {"pst", -8},
                 {"pdt", -7}, {"cet", 1},  {"cest", 2}, {"jst", 9},  {"kst", 9}};
    if (s->has_zone)
        return false;
    s->has_zone = true;
    if (s->has_offset) /* The name only repeats it: +0100 CET. */
        return strlen(word) >= 3;
    for (size_t i = 0; i < MP_COUNT(zones); i++) {
        if (strcmp(word, zones[i].name) == 0) {
            s->offset = zones[i].hours * MP_HOUR;
            return true;
        }
    }
    return false;
}

static bool read_word(spelling *s)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const fillers[] = {
        "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "t",
        "at",     "on",      "of",        "st",       "nd",     "rd",       "th",     NULL};
    char word[12] = "";
    for (size_t size = 0; mp_is_letter(*s->at) && size < sizeof word - 1;) {
        word[size++] = (char)(*s->at++ | 0x20);
        if (size == 1)
            mp_take(&s->at, '.'); /* p.m. */
    }
    s->inside_date = false;
    if (strcmp(word, "am") == 0 || strcmp(word, "pm") == 0) {
        bool first = s->half == NO_HALF;
        s->half = word[0] == 'a' ? BEFORE_NOON : AFTER_NOON;
        return first && s->has_clock && s->hour <= 12 && (s->hour > 0 || word[0] == 'a');
    }
    int month = find_name(word, months);
    if (month >= 0)
        return add_part(s, (number){.value = month + 1});
    return find_name(word, fillers) >= 0 || read_zone(s, word);
}

static bool read_piece(spelling *s)
{
    char c = *s->at;
    if (mp_is_digit(c))
        return read_digits(s);
    if (mp_is_letter(c))
        return read_word(s);
    if ((c == '+' || c == '-') && s->has_clock && !s->inside_date && mp_is_digit(s->at[1]))
        return read_offset(s);
    if ((c == '(' || c == '[') && (s->has_offset || s->has_zone)) {
        s->at = s->end; /* The zone's name once more: (Central European Time), [Europe/Paris]. */
        return s->end[-1] == (c == '(' ? ')' : ']');
    }
    int32_t mark = mp_text_next(&s->at, s->end);
    return mp_is_space(mark) || mark == ',' || mark == '.' || mark == '/' || mark == '-' ||
           mark == U'年' || mark == U'月' || mark == U'日';
}

/* As POSIX reads two digits. */
static int64_t whole_year(number year)
{
    return year.digits == 4 ? year.value : year.value + (year.value < 69 ? 2000 : 1900);
}

static outcome find_day(const spelling *s, mp_time *time)
{
    if (s->count != PARTS)
        return UNKNOWN;
    mp_date_style *style = s->style;
    bool year_first = s->parts[0].digits == 4 || (style->order == MP_YEAR_FIRST &&
                                                  s->parts[0].digits && s->parts[2].digits != 4);
    number year = s->parts[year_first ? 0 : 2];
    number month = s->parts[year_first ? 1 : 0];
    number day = s->parts[year_first ? 2 : 1];
    if (year.digits != 4 && (year.digits != 2 || !style->order))
        return year.digits == 2 ? SHORT_YEAR : UNKNOWN;
    bool is_open = !year_first && month.digits && day.digits;
    mp_date_order order = style->order ? style->order : style->inferred;
    bool is_told = order == MP_DAY_FIRST || order == MP_MONTH_FIRST;
    bool day_first = is_told ? order == MP_DAY_FIRST : month.value > 12;
    if (!day.digits || (is_open && day_first)) {
        number other = day;
        day = month;
        month = other;
    }
    if (!day.digits ||
        !mp_time_from_date((int)whole_year(year), (int)month.value, (int)day.value, time))
        return UNKNOWN;
    if (is_open && day.value > 12)
        style->orders_seen |= 1U << (day_first ? MP_DAY_FIRST : MP_MONTH_FIRST);
    return is_open && !is_told && day.value <= 12 && day.value != month.value ? DAY_OR_MONTH : READ;
}

static outcome find_instant(const spelling *s, mp_given_date *date)
{
    outcome found = find_day(s, &date->time);
    int64_t hour = s->half == NO_HALF ? s->hour : s->hour % 12 + (s->half == AFTER_NOON ? 12 : 0);
    bool is_local = !s->has_zone && !s->has_offset;
    date->is_day = !s->has_clock && is_local;
    if (found != READ || date->is_day)
        return found;
    date->time += hour * MP_HOUR + s->past_hour - s->offset;
    if (is_local)
        date->time = mp_zone_instant(s->style->zone, date->time);
    return READ;
}

/* The size tells the unit for any time since 1973. A smaller number is more likely a year, a
 * counter or a spreadsheet's day than an instant. `fraction` is in millionths of the unit. */
static outcome read_epoch(int64_t count, int64_t fraction, mp_date_style *style,
                          mp_given_date *date)
{
    spelling packed = {.style = style};
    if (!fraction &&
        (add_packed_date(&packed, count) ||
         (add_packed_date(&packed, count / 1000000) && set_packed_clock(&packed, count % 1000000))))
        return find_instant(&packed, date);
    if (count < INT64_C(100000000))
        return count > 20000 && count < 80000 ? DAY_NUMBER : UNKNOWN;
    if (count < INT64_C(100000000000))
        date->time = count * MP_SECOND + fraction;
    else if (count < INT64_C(100000000000000))
        date->time = count * MP_MILLISECOND + fraction / 1000;
    else
        date->time = count < INT64_C(100000000000000000) ? count : count / 1000;
    return READ;
}

static outcome read_text(const char *text, size_t size, mp_date_style *style, mp_given_date *date)
{
    if (size > MAX_SIZE || strlen(text) != size)
        return UNKNOWN;
    if (mp_time_parse(text, &date->time, &date->is_day) &&
        (date->is_day || mp_zone_parse_time(style->zone, text, &date->time, &date->is_day)))
        return READ;
    text = mp_text_trim(text, &size);
    spelling s = {.at = text, .end = text + size, .style = style};
    number count = take_number(&s);
    mp_time fraction = take_fraction(&s);
    if (s.at == s.end)
        return read_epoch(count.value, fraction, style, date);
    for (s.at = text; s.at < s.end;) {
        if (!read_piece(&s))
            return UNKNOWN;
    }
    return find_instant(&s, date);
}

static outcome read_value(const json_t *value, mp_date_style *style, mp_given_date *date)
{
    if (json_is_string(value))
        return read_text(json_string_value(value), json_string_length(value), style, date);
    if (json_is_integer(value))
        return read_epoch(json_integer_value(value), 0, style, date);
    double real = json_real_value(value);
    if (real <= 0 || real >= 9e18)
        return UNKNOWN;
    return read_epoch((int64_t)real, llround((real - floor(real)) * 1e6), style, date);
}

static const char *explain(outcome found, const mp_date_style *style)
{
    switch (found) {
    case DAY_OR_MONTH:
        return "is ambiguous, as the day or the month could come first; name the `date_order` "
               "(--date-order dmy or mdy), or write it";
    case SHORT_YEAR:
        return "is ambiguous without a four-digit year; name the `date_order` (--date-order dmy, "
               "mdy or ymd), or write it";
    case DAY_NUMBER:
        return "is not a date, but may be a spreadsheet's number for one; format its column as "
               "dates and save it again, or write it";
    default:
        return style->order ? "is not a date that can be read in that `date_order`; write it"
                            : "is not a date that can be read; write it";
    }
}

static void refuse(const char *key, const json_t *value, const char *cause, mp_error *err)
{
    mp_buf shown = {0};
    mp_json_dump(&shown, value);
    mp_error_set(err, MP_INVALID_ARGUMENT,
                 "%.60s %.60s %s year first, as in 2024-03-15 or 2024-03-15T15:04:00Z", key,
                 mp_buf_text(&shown), cause);
    mp_buf_free(&shown);
}

bool mp_date_read(const char *key, const json_t *value, mp_date_style *style, mp_given_date *date,
                  mp_error *err)
{
    *date = (mp_given_date){0};
    outcome found = read_value(value, style, date);
    bool is_in_range = date->time >= MP_TIME_MIN && date->time <= MP_TIME_MAX;
    if (found == READ && is_in_range)
        return true;
    if (found == DAY_OR_MONTH && style->infers_order && is_in_range) {
        if (!style->doubt_line) {
            style->doubt_line = style->line;
            refuse(key, value, explain(found, style), &style->doubt);
        }
        return true;
    }
    date->is_ambiguous = found == DAY_OR_MONTH || found == SHORT_YEAR;
    refuse(key, value, explain(found, style), err);
    return false;
}

bool mp_date_style_settle(mp_date_style *style, mp_error *err)
{
    if (style->orders_seen == 1U << MP_DAY_FIRST)
        style->inferred = MP_DAY_FIRST;
    else if (style->orders_seen == 1U << MP_MONTH_FIRST)
        style->inferred = MP_MONTH_FIRST;
    if (style->inferred || !style->doubt_line)
        return true;
    *err = style->doubt;
    return false;
}

mp_date_order mp_date_order_named(const char *name)
{
    if (!name)
        return MP_ANY_ORDER;
    return *name == 'd' ? MP_DAY_FIRST : *name == 'm' ? MP_MONTH_FIRST : MP_YEAR_FIRST;
}

json_t *mp_date_json(mp_given_date date)
{
    mp_time_text iso = mp_time_format(date.time);
    return json_stringn(iso.text, date.is_day ? strlen("2024-03-15") : strlen(iso.text));
}

#include "base/time.h"

#include <time.h>

#include "base/ascii.h"

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * MP_SECOND + now.tv_nsec / 1000;
}

mp_time mp_time_now(void)
{
    return read_clock(CLOCK_REALTIME) / MP_MILLISECOND * MP_MILLISECOND;
}

int64_t mp_time_monotonic(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* The calendar is done here because timegm() and gmtime_r() take libc's time zone lock, which a
 * fork() on another thread can leave held. */
int mp_days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month - 1] + (month == 2 && leap);
}

static int64_t days_before_year(int year)
{
    int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400;
}

mp_date mp_time_date(mp_time time)
{
    int64_t days = (mp_time_clamp(time) - MP_TIME_MIN) / MP_DAY;
    mp_date date = {(int)(days / 366) + 1, .month = 1};
    while (days_before_year(date.year + 1) <= days)
        date.year++;
    days -= days_before_year(date.year);
    for (; date.month < 12 && days >= mp_days_in_month(date.year, date.month); date.month++)
        days -= mp_days_in_month(date.year, date.month);
    date.day = (int)days + 1;
    return date;
}

mp_time mp_time_from_month(int year, int month)
{
    int months = year * 12 + month - 1;
    if (months < 12)
        return MP_TIME_MIN;
    int64_t days = days_before_year(months / 12);
    for (int earlier = 1; earlier <= months % 12; earlier++)
        days += mp_days_in_month(months / 12, earlier);
    return MP_TIME_MIN + days * MP_DAY;
}

bool mp_time_from_date(int year, int month, int day, mp_time *time)
{
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 ||
        day > mp_days_in_month(year, month))
        return false;
    *time = mp_time_from_month(year, month) + (day - 1) * MP_DAY;
    return true;
}

static bool take_number(const char **at, int digits, int most, int *number)
{
    for (*number = 0; digits > 0; digits--, ++*at) {
        if (!mp_is_digit(**at))
            return false;
        *number = *number * 10 + (**at - '0');
    }
    return *number <= most;
}

static bool take_time_of_day(const char **at, mp_time *time)
{
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (!take_number(at, 2, 23, &hour) || !mp_take(at, ':') || !take_number(at, 2, 59, &minute))
        return false;
    bool has_seconds = mp_take(at, ':');
    if (has_seconds && !take_number(at, 2, 60, &second))
        return false;
    *time += hour * MP_HOUR + minute * MP_MINUTE + second * MP_SECOND;
    if (!has_seconds || !(mp_take(at, '.') || mp_take(at, ',')))
        return true;
    const char *fraction = *at;
    for (int64_t unit = MP_SECOND / 10; mp_is_digit(**at); unit /= 10, ++*at)
        *time += (**at - '0') * unit;
    return *at > fraction;
}

static bool take_offset(const char **at, mp_time *time)
{
    if (!**at || mp_take(at, 'Z') || mp_take(at, 'z'))
        return true;
    mp_take(at, ' '); /* As a model reads it, and may write it back. */
    int sign = mp_take(at, '+') ? 1 : -1;
    int hours = 0;
    int minutes = 0;
    if ((sign < 0 && !mp_take(at, '-')) || !take_number(at, 2, 23, &hours))
        return false;
    if ((mp_take(at, ':') || **at) && !take_number(at, 2, 59, &minutes))
        return false;
    *time -= sign * (hours * MP_HOUR + minutes * MP_MINUTE);
    return true;
}

bool mp_time_parse(const char *text, mp_time *time, bool *date_only)
{
    const char **at = &text;
    int year = 0;
    int month = 0;
    int day = 0;
    if (!take_number(at, 4, 9999, &year) || !mp_take(at, '-') || !take_number(at, 2, 12, &month) ||
        !mp_take(at, '-') || !take_number(at, 2, 31, &day) ||
        !mp_time_from_date(year, month, day, time))
        return false;
    if (date_only)
        *date_only = !*text;
    if (!*text)
        return true;
    return (mp_take(at, 'T') || mp_take(at, 't') || mp_take(at, ' ')) &&
           take_time_of_day(at, time) && take_offset(at, time) && !*text && *time >= MP_TIME_MIN &&
           *time <= MP_TIME_MAX;
}

/* Over the zeros that end at `end`. */
static void put_number(char *end, int64_t number)
{
    for (; number; number /= 10)
        *--end = (char)('0' + number % 10);
}

mp_time_text mp_time_format(mp_time time)
{
    mp_date date = mp_time_date(time);
    mp_time rest = mp_time_clamp(time) - mp_time_midnight(time);
    mp_time_text out = {"0000-00-00T00:00:00.000000"};
    put_number(out.text + 4, date.year);
    put_number(out.text + 7, date.month);
    put_number(out.text + 10, date.day);
    put_number(out.text + 13, rest / MP_HOUR);
    put_number(out.text + 16, rest / MP_MINUTE % 60);
    put_number(out.text + 19, rest / MP_SECOND % 60);
    put_number(out.text + 26, rest % MP_SECOND);
    size_t size = rest % MP_MILLISECOND ? 26 : rest % MP_SECOND ? 23 : 19;
    out.text[size] = 'Z';
    out.text[size + 1] = '\0';
    return out;
}

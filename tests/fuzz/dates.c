/* A date: as ISO 8601, and as the text or the number that an imported file may have. */
#include <stdio.h>
#include <time.h>

#include "import/records/date.h"
#include "support/fuzz.h"

/* The C library is the judge of the calendar. */
static void check_instant(mp_time instant)
{
    fuzz_require(instant >= MP_TIME_MIN && instant <= MP_TIME_MAX, "outside the years 1 to 9999");
    mp_time_text text = mp_time_format(instant);
    mp_time again = 0;
    fuzz_require(mp_time_parse(text.text, &again, NULL) && again == instant,
                 "%s does not read back", text.text);

    char expected[80];
    struct tm utc;
    time_t seconds = (instant - MP_TIME_MIN) / MP_SECOND + MP_TIME_MIN / MP_SECOND;
    gmtime_r(&seconds, &utc);
    snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02d", utc.tm_year + 1900,
             utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec);
    fuzz_require(!strncmp(text.text, expected, strlen(expected)), "%s is not %s", text.text,
                 expected);
}

/* Takes `value`. */
static bool read_imported(json_t *value, mp_time *instant)
{
    mp_error err = {0};
    mp_given_date date = {0};
    bool is_read = value && mp_date_read("timestamp", value, &(mp_date_style){0}, &date, &err);
    *instant = date.time;
    if (is_read)
        check_instant(*instant);
    fuzz_require(is_read || !value || *err.message, "a refusal with no reason");
    json_decref(value);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *text = json_stringn_nocheck((const char *)data, size);
    mp_time strict = 0, lenient = 0;
    bool is_iso = mp_time_parse(json_string_value(text), &strict, NULL);
    if (is_iso)
        check_instant(strict);
    if (read_imported(json_stringn((const char *)data, size), &lenient) && is_iso)
        fuzz_require(strict == lenient, "%s is two instants", json_string_value(text));
    read_imported(json_loadb((const char *)data, size, JSON_DECODE_ANY, NULL), &lenient);
    json_decref(text);
    return 0;
}

/* Dates as people and other programs write them.
 *
 * The libraries misread these without a word. strptime() takes "15 Mar 24" for the year 24, accepts
 * 31 February, reads "EDT" as UTC, and has no fractions of a second; it also follows the host's
 * locale, and needs a format for each order of the pieces. curl_getdate() makes 31 February a day
 * in March, guesses the century, and knows neither PM nor fractions. */
#ifndef MP_DATE_H
#define MP_DATE_H

#include "base/json.h"
#include "base/zone.h"

typedef enum { MP_ANY_ORDER, MP_DAY_FIRST, MP_MONTH_FIRST, MP_YEAR_FIRST } mp_date_order;

/* How one file writes its dates. With {0}, each must be clear by itself, and no zone means UTC. */
typedef struct {
    mp_date_order order;
    const mp_zone *zone;

    /* One program wrote a table's dates, so 15.03.2024 tells how to read 02.04.2024. Until
     * mp_date_style_settle(), such a date is accepted, and its value is not to be used. */
    bool infers_order;
    int64_t line; /* The caller keeps it current. */
    unsigned orders_seen;
    mp_date_order inferred;
    int64_t doubt_line;
    mp_error doubt;
} mp_date_style;

typedef struct {
    mp_time time;
    bool is_day;       /* It has no clock, and `time` is its midnight in UTC. */
    bool is_ambiguous; /* Why it was refused. */
} mp_given_date;

/* "dmy", "mdy", "ymd" or NULL. */
mp_date_order mp_date_order_named(const char *name);

/* Reads text or an epoch number, and refuses what could mean two instants. `key` is for the
 * message. */
bool mp_date_read(const char *key, const json_t *value, mp_date_style *style, mp_given_date *date,
                  mp_error *err);

/* After the last date. Fails if one was in doubt, and the others did not tell. */
bool mp_date_style_settle(mp_date_style *style, mp_error *err);

/* As a memory's `timestamp`. */
json_t *mp_date_json(mp_given_date date);

#endif

/* Dates as people and other programs write them.
 *
 * The libraries misread these without a word. strptime() takes "15 Mar 24" for the year 24, accepts
 * 31 February, reads "EDT" as UTC, and has no fractions of a second; it also follows the host's
 * locale, and needs a format for each order of the pieces. curl_getdate() makes 31 February a day
 * in March, guesses the century, and knows neither PM nor fractions. */
#ifndef MP_DATE_H
#define MP_DATE_H

#include "base/json.h"
#include "base/time.h"

/* Reads text or an epoch number, and refuses what could mean two instants. `key` is for the
 * message. */
bool mp_date_read(const char *key, const json_t *value, mp_time *time, mp_error *err);

#endif

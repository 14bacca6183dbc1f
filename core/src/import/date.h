/* Dates as people and other programs write them. */
#ifndef MP_DATE_H
#define MP_DATE_H

#include "base/json.h"
#include "base/time.h"

/* Reads text or an epoch number, and refuses what could mean two instants. `key` is for the
 * message. */
bool mp_date_read(const char *key, const json_t *value, mp_time *time, mp_error *err);

#endif

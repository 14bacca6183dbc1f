/* A result's times as a reader in one zone should see them. */
#ifndef MP_LOCAL_TIMES_H
#define MP_LOCAL_TIMES_H

#include "base/zone.h"

/* A copy in which each time has the zone's offset, and a `timestamp` that is `date_only` is a bare
 * date. It shares what it does not change. NULL when memory has run out. */
json_t *mp_with_local_times(const mp_zone *zone, const json_t *value);

#endif

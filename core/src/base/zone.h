/* Time zones, as values. Nothing here reads or sets the process's own zone.
 *
 * A wall time is what a zone's clocks show, held in an mp_time as if it were UTC. So in wall time
 * every day has 24 hours. */
#ifndef MP_ZONE_H
#define MP_ZONE_H

#include "base/json.h"

/* NULL is UTC. A zone never changes, so any thread may read it. */
typedef struct mp_zone mp_zone;

/* No zone's clocks are this far from UTC. */
#define MP_OFFSET_LIMIT MP_DAY

/* `name` is an IANA name, an offset, or "system". It may read one small file. */
bool mp_zone_load(const char *name, mp_zone **zone, mp_error *err);

/* From a host's own zone data: an offset, then for each change its time and the new offset, all
 * in seconds. */
bool mp_zone_from_offsets(const json_t *offsets, mp_zone **zone, mp_error *err);

void mp_zone_free(mp_zone *zone);

/* These two stay within the years 1 to 9999. A wall time that the clocks skip or show twice goes
 * by the offset before the change, so midnight always gives the start of its day. */
mp_time mp_zone_wall(const mp_zone *zone, mp_time instant);
mp_time mp_zone_instant(const mp_zone *zone, mp_time wall);

/* The last microsecond of the zone's day that holds `instant`. */
mp_time mp_zone_end_of_day(const mp_zone *zone, mp_time instant);

/* As mp_time_parse(), but a date or a time with no offset is in `zone`. */
bool mp_zone_parse_time(const mp_zone *zone, const char *text, mp_time *time, bool *date_only);

/* 2026-03-02T09:15:00+01:00, or as mp_time_format() where the offset is 0. */
mp_time_text mp_zone_format(const mp_zone *zone, mp_time instant);

#endif

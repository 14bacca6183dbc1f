/* What a zone is made of, for the files that make one. */
#ifndef MP_ZONE_TABLE_H
#define MP_ZONE_TABLE_H

#include "base/zone.h"
#include "base/zone/rule.h"

typedef struct {
    mp_time from;
    mp_time offset;
} mp_transition;

struct mp_zone {
    mp_zone_rule rule; /* From the last transition on, or always if there is none. */
    size_t count;
    mp_transition transitions[]; /* The first is from the start of time. */
};

/* With room for `most` transitions, and so far none. */
mp_zone *mp_zone_new(size_t most, mp_time offset, mp_error *err);

/* In seconds. False if the offset is impossible, or the time is before the last one's. */
bool mp_zone_add_transition(mp_zone *zone, int64_t from, int64_t offset);

/* Reads a TZif file's bytes. Bytes that are none leave `*zone` NULL, which is no failure. */
bool mp_zone_from_tzif(const void *bytes, size_t size, mp_zone **zone, mp_error *err);

bool mp_zone_fail_as_unknown(mp_error *err);

/* These two read files, which the WebAssembly build cannot. */
bool mp_zone_load_named(const char *name, mp_zone **zone, mp_error *err);
bool mp_zone_load_system(mp_zone **zone, mp_error *err);

#endif

/* A hash map that spills to disk. It finds two records of one file that share a key and differ in
 * content, in bounded memory. Keys that outgrow it go to a temporary file that has no name, and
 * holds only hashes.
 *
 * A temporary SQLite table would do the same, but takes twenty times as long for each key. */
#ifndef MP_SPILL_MAP_H
#define MP_SPILL_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint64_t key; /* 0 for a free slot. */
    uint64_t content;
} mp_spill_map_entry;

typedef struct {
    mp_spill_map_entry *slots;
    size_t slot_count;
    size_t max_slots;
    size_t used; /* In memory and in the file. */
    const char *folder;
    int file; /* Or -1. */
} mp_spill_map;

/* `max_slots` is a power of two. Half of them can be used. `folder` is for the file, or NULL for
 * /tmp, and must outlast the map. */
mp_spill_map mp_spill_map_new(size_t max_slots, const char *folder);

/* Both numbers are hashes. Sets `*clashes` if the key was first noted with other content. */
bool mp_spill_map_add(mp_spill_map *map, uint64_t key, uint64_t content, bool *clashes,
                      mp_error *err);

/* Leaves it as new. */
void mp_spill_map_free(mp_spill_map *map);

#endif

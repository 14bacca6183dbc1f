/* Of two facts that answer a question alike, the much newer comes first. That holds among the best
 * few hits, however many are asked for, so that pages agree. */
#ifndef MP_OWN_NEWER_FIRST_H
#define MP_OWN_NEWER_FIRST_H

#include "backends/own/learning/reorder.h"

enum { MP_HITS_COMPARED = 16 };

/* Starts with `source` set, and the rest zero. */
typedef struct {
    mp_reorder *source; /* Its `failed` is set by a failure here too. */
    bool has_begun;
    size_t next;
    size_t count;
    mp_hit hits[MP_HITS_COMPARED];
} mp_newer_first;

bool mp_newer_first_next(mp_newer_first *order, mp_hit *hit);

#endif

/* Finds where in a trail a list of messages belongs. docs/threads.md has the rules. */
#ifndef MP_OWN_PLACE_H
#define MP_OWN_PLACE_H

#include "backends/own/threads/trail.h"

typedef struct {
    mp_message_key key;
    ptrdiff_t mark; /* Set for each of the end, and for the earlier ones that led there. */
} mp_placed;

typedef struct {
    mp_placed *messages;
    size_t count;
    size_t end; /* The first that is not history. */
    bool is_under_way;
} mp_placing;

/* Adds a mark for each message that has none. False when memory has run out. */
bool mp_trail_place(mp_trail *trail, const mp_placing *list);

#endif

/* Memories laid out by seq for scoring, with each turn linked to the others of its episode. */
#ifndef MP_SLOTS_H
#define MP_SLOTS_H

#include "base/buf.h"
#include "search/traits.h"

/* A turn continues an episode if the last turn is at most this many writes back. */
enum { MP_TURN_GAP_MAX = 16 };

/* A match lends its words two turns away, and that turn borrows meaning from one further. */
enum { MP_LENDING_REACH = 3 * MP_TURN_GAP_MAX };

/* Beside the flags of a memory's traits. The first eight bits decide its factor. */
enum {
    MP_IS_NAMED = 1 << 6, /* The question names its speaker. */
    MP_OPENS_EPISODE = 1 << 7,
    MP_IS_ANSWER = 1 << 8,
    MP_IS_MATCH = 1 << 9,  /* By a term that was asked for. */
    MP_IS_CLOSE = 1 << 10, /* By meaning. */
};

/* One seq. Links are distances, so that slots can move. */
typedef struct {
    float frequency; /* Of the current term, its own and borrowed. */
    float words;
    float period;
    float episode_frequency; /* These two are kept in an episode's first slot. */
    float episode;
    uint32_t from_start; /* Of its episode. A fact is an episode of its own. */
    uint16_t length;
    uint16_t flags;
    uint8_t to_previous; /* Turn in the episode, or 0. */
    uint8_t to_next;
} mp_slot;

/* The episode that the next turn may continue. Starts as zero. */
typedef struct {
    size_t last_turn; /* Its slot plus 1, or 0 when none is open. */
    mp_time time;
    uint16_t speaker;
} mp_open_episode;

/* Makes `count` slots from `first` on, after empty ones for any gap. Gives the first of them, or
 * NULL when memory has run out. */
mp_slot *mp_slots_add(mp_buf *slots, mp_open_episode *open, size_t first, const uint8_t *records,
                      size_t count);

#endif

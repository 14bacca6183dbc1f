/* Memories laid out by seq for scoring, with each turn linked to the others of its episode. */
#ifndef MP_SLOTS_H
#define MP_SLOTS_H

#include "base/buf.h"
#include "search/index/traits.h"

/* A turn continues an episode if its thread's last turn is at most this many writes back. */
enum { MP_TURN_GAP_MAX = 16 };

/* Episodes that are open at the same time have different lanes, and no more than this can be. */
enum { MP_LANES = MP_TURN_GAP_MAX };

/* Beside the flags of a memory's traits, of which a slot has no use for MP_IS_DATE. */
enum { MP_OPENS_EPISODE = 1 << 6, MP_IS_ANSWER = 1 << 7 };

typedef struct {
    uint32_t episode; /* Its number. A fact is an episode of its own. */
    uint16_t length;
    uint8_t flags;
    uint8_t to_previous; /* The distance to that turn of its episode, or 0. */
    uint8_t to_next;
    uint8_t reach_back; /* To the furthest that it lends to, which is two turns away at most. */
    uint8_t reach_ahead;
    uint8_t lane;
} mp_slot;

/* The last turn in a lane. */
typedef struct {
    size_t last_turn; /* Its slot plus 1, or 0 when there is none. */
    mp_traits traits;
    bool fills_block; /* Its episode goes back to the start of its block. */
} mp_episode_lane;

/* What the next slot follows on. Starts as zero. */
typedef struct {
    uint32_t episodes; /* How many have a number. */
    uint8_t lane;      /* Of the last turn. */
    mp_episode_lane lanes[MP_LANES];
} mp_slots_tail;

/* Makes `count` slots from `first` on, after empty ones for any gap. The slot 0 is the first of a
 * block. False when memory has run out. */
bool mp_slots_add(mp_buf *slots, mp_slots_tail *tail, size_t first, const uint8_t *records,
                  size_t count);

#endif

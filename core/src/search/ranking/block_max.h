/* Block-max pruning. Each block of 16 memories has an upper bound on its scores, and is scored only
 * when hits are wanted down to that bound. These blocks are not those of the index's tables.
 * The domain must be one range, from seq 0. The bounds leave out dates and meaning. */
#ifndef MP_BLOCK_MAX_H
#define MP_BLOCK_MAX_H

#include "search/ranking/scorer.h"

enum { MP_SLOTS_PER_BOUND = 16 };

/* Each term loosens the bounds, and is sought anew for each block. With more terms than this, it is
 * quicker to score every match. */
enum { MP_BLOCK_MAX_TERMS = 24 };

/* Starts as zero, with none. */
typedef struct {
    size_t left;   /* How many blocks have matches, and are not yet scored. */
    float ceiling; /* No memory in them scores more. */

    size_t count;       /* Of blocks, by which the rest go. */
    float *frequencies; /* Of the current term. */
    float *words;       /* The most that BM25 gives any of its memories. */
    float *bounds;      /* 0 once it is scored. */
    uint8_t *found;     /* MP_IS_NAMED, if any of its memories is. */
} mp_block_max;

/* False when memory has run out. */
bool mp_block_max_begin(mp_block_max *block_max, size_t slots);

/* A turn lends less than it has. So no memory has more of a term than all that reach its block. */
static inline void mp_block_max_add(mp_block_max *block_max, const mp_posting *posting,
                                    const mp_slot *holder, float frequency)
{
    size_t at = (size_t)posting->seq;
    size_t last = (at + holder->reach_ahead) / MP_SLOTS_PER_BOUND;
    for (size_t block = (at - holder->reach_back) / MP_SLOTS_PER_BOUND; block <= last; block++)
        block_max->frequencies[block] += frequency;
    if (posting->in_speaker)
        block_max->found[at / MP_SLOTS_PER_BOUND] = MP_IS_NAMED;
}

/* After each term's postings, and after the last term's. */
void mp_block_max_end_term(mp_block_max *block_max, float worth);
void mp_block_max_end(mp_block_max *block_max, const mp_scorer *scorer);

/* Lowers the ceiling, and scores the blocks that may be above it, in order of seq. */
bool mp_block_max_score_next(mp_block_max *block_max, mp_scorer *scorer);

void mp_block_max_free(mp_block_max *block_max);

#endif

/* The first pass over a range's postings. It scores the episodes, and can bound the blocks. */
#ifndef MP_ADVANCE_H
#define MP_ADVANCE_H

#include "search/ranking/block_max.h"

/* Moves to the next range of memories, whose slots must outlive its scoring.
 * `block_max` may be NULL. */
bool mp_scorer_advance(mp_scorer *scorer, mp_range range, mp_block_max *block_max);

#endif

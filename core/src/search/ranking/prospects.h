/* Few of a large domain's matches can be among its best. So its slots are cut into pieces, each
 * with a bound on its scores, and a piece is scored only when hits are wanted down to its bound.
 * The domain must be one run, from seq 0. The bounds leave out dates and meaning. */
#ifndef MP_PROSPECTS_H
#define MP_PROSPECTS_H

#include "search/ranking/scorer.h"

enum { MP_PIECE_SIZE = 16 };

/* Each term loosens the bounds, and is sought anew for each piece. With more terms than this, it is
 * quicker to score every match. */
enum { MP_PROSPECT_TERMS_MAX = 24 };

/* Starts as zero, with none. */
typedef struct {
    size_t left;   /* How many pieces have matches, and are not yet scored. */
    float ceiling; /* No memory in them scores more. */

    size_t count;       /* Of pieces, by which the rest go. */
    float *frequencies; /* Of the current term. */
    float *words;       /* The most that BM25 gives any of its memories. */
    float *bounds;      /* 0 once it is scored. */
    uint8_t *found;     /* MP_IS_NAMED, if any of its memories is. */
} mp_prospects;

/* False when memory has run out. */
bool mp_prospects_begin(mp_prospects *prospects, size_t slots);

/* A turn lends less than it has. So no memory has more of a term than all that reach its piece. */
static inline void mp_prospects_add(mp_prospects *prospects, const mp_posting *posting,
                                    const mp_slot *holder, float frequency)
{
    size_t at = (size_t)posting->seq;
    size_t last = (at + holder->reach_ahead) / MP_PIECE_SIZE;
    for (size_t piece = (at - holder->reach_back) / MP_PIECE_SIZE; piece <= last; piece++)
        prospects->frequencies[piece] += frequency;
    if (posting->in_speaker)
        prospects->found[at / MP_PIECE_SIZE] = MP_IS_NAMED;
}

/* After each term's postings, and after the last term's. */
void mp_prospects_end_term(mp_prospects *prospects, float worth);
void mp_prospects_end(mp_prospects *prospects, const mp_scorer *scorer);

/* Lowers the ceiling, and scores the pieces that may be above it, in order of seq. */
bool mp_prospects_dig(mp_prospects *prospects, mp_scorer *scorer);

void mp_prospects_free(mp_prospects *prospects);

#endif

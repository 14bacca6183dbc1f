#include "search/ranking/prospects.h"

#include <stdlib.h>

#include "base/array.h"
#include "search/ranking/windows.h"

/* Pieces are looked through this many at a time, which vector instructions can do. */
enum { STRIDE = 32 };

/* Smaller steps go through the pieces more often, and larger ones score more of them in vain. */
#define DEPTH_OF_A_STEP 0.85F

/* A bound and the scores below it are rounded in different ways. */
#define ROUNDING_ROOM 1.001F

/* Beside MP_IS_NAMED: the bound goes by the piece's own factors, not by the highest of all. */
enum { IS_TIGHT = 1 };

bool mp_prospects_begin(mp_prospects *prospects, size_t slots)
{
    size_t count = (slots / MP_PIECE_SIZE / STRIDE + 1) * STRIDE;
    float *all = calloc(count, 3 * sizeof(float) + sizeof(uint8_t));
    if (all)
        *prospects = (mp_prospects){.count = count,
                                    .frequencies = all,
                                    .words = all + count,
                                    .bounds = all + 2 * count,
                                    .found = (uint8_t *)(all + 3 * count)};
    return all != NULL;
}

void mp_prospects_end_term(mp_prospects *prospects, float worth)
{
    mp_prospects all = *prospects;
    for (size_t i = 0; i < all.count; i++) {
        all.words[i] += worth * mp_saturate(all.frequencies[i]);
        all.frequencies[i] = 0;
    }
}

void mp_prospects_end(mp_prospects *prospects, const mp_scorer *scorer)
{
    float factor = 0;
    for (size_t form = 0; form < MP_IS_NAMED; form++)
        factor = mp_larger(factor, scorer->factors[form]);
    float most = factor * mp_scorer_boost(scorer, scorer->top_episode) * ROUNDING_ROOM;
    float named = most * MP_NAMED_SPEAKER_FACTOR;
    mp_prospects all = *prospects;
    for (size_t i = 0; i < all.count; i++) {
        all.bounds[i] = all.words[i] * (all.found[i] ? named : most);
        all.left += all.words[i] > 0;
    }
    for (size_t i = 0; i < all.count; i++)
        all.ceiling = mp_larger(all.ceiling, all.bounds[i]);
    *prospects = all;
}

static size_t end_of(size_t piece, const mp_scorer *scorer)
{
    size_t end = (piece + 1) * MP_PIECE_SIZE;
    return end < scorer->run.count ? end : scorer->run.count;
}

static void tighten(mp_prospects *prospects, size_t piece, const mp_scorer *scorer)
{
    const float *episodes = MP_ITEMS(float, scorer->episodes);
    float most = 0;
    for (size_t at = piece * MP_PIECE_SIZE, end = end_of(piece, scorer); at < end; at++) {
        const mp_slot *slot = &scorer->run.slots[at];
        most = mp_larger(most, mp_scorer_boost(scorer, episodes[slot->episode]) *
                                   mp_scorer_factor(scorer, slot, prospects->found[piece]));
    }
    prospects->bounds[piece] = prospects->words[piece] * most * ROUNDING_ROOM;
    prospects->found[piece] |= IS_TIGHT;
}

static bool any_is_above(const float bounds[STRIDE], float level)
{
    int above = 0;
#pragma GCC unroll 1 /* Or it is unrolled before it can be vectorised. */
    for (size_t i = 0; i < STRIDE; i++)
        above += bounds[i] > level;
    return above;
}

static bool try_piece(mp_prospects *prospects, size_t piece, mp_scorer *scorer)
{
    if (!(prospects->found[piece] & IS_TIGHT))
        tighten(prospects, piece, scorer);
    if (prospects->bounds[piece] <= prospects->ceiling)
        return true;
    prospects->bounds[piece] = 0;
    prospects->left--;
    return mp_windows_score(scorer, piece * MP_PIECE_SIZE, end_of(piece, scorer));
}

bool mp_prospects_dig(mp_prospects *prospects, mp_scorer *scorer)
{
    const float *bounds = prospects->bounds;
    float level = prospects->ceiling *= DEPTH_OF_A_STEP;
    for (size_t first = 0; first < prospects->count; first += STRIDE) {
        size_t end = any_is_above(bounds + first, level) ? first + STRIDE : first;
        for (size_t piece = first; piece < end; piece++) {
            if (bounds[piece] > level && !try_piece(prospects, piece, scorer))
                return false;
        }
    }
    return true;
}

void mp_prospects_free(mp_prospects *prospects)
{
    free(prospects->frequencies);
}

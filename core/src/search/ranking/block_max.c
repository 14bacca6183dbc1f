#include "search/ranking/block_max.h"

#include <stdlib.h>

#include "base/array.h"
#include "search/ranking/windows.h"

/* Blocks are looked through this many at a time, which vector instructions can do. */
enum { STRIDE = 32 };

/* Smaller steps go through the blocks more often, and larger ones score more of them in vain. */
#define DEPTH_OF_A_STEP 0.85F

/* A bound and the scores below it are rounded in different ways. */
#define ROUNDING_ROOM 1.001F

/* Beside MP_IS_NAMED: the bound goes by the block's own factors, not by the highest of all. */
enum { IS_TIGHT = 1 };

bool mp_block_max_begin(mp_block_max *block_max, size_t slots)
{
    size_t count = (slots / MP_SLOTS_PER_BOUND / STRIDE + 1) * STRIDE;
    float *all = calloc(count, 3 * sizeof(float) + sizeof(uint8_t));
    if (all)
        *block_max = (mp_block_max){.count = count,
                                    .frequencies = all,
                                    .words = all + count,
                                    .bounds = all + 2 * count,
                                    .found = (uint8_t *)(all + 3 * count)};
    return all != NULL;
}

void mp_block_max_end_term(mp_block_max *block_max, float worth)
{
    mp_block_max all = *block_max;
    for (size_t i = 0; i < all.count; i++) {
        all.words[i] += worth * mp_saturate(all.frequencies[i]);
        all.frequencies[i] = 0;
    }
}

void mp_block_max_end(mp_block_max *block_max, const mp_scorer *scorer)
{
    float factor = 0;
    for (size_t form = 0; form < MP_IS_NAMED; form++)
        factor = mp_larger(factor, scorer->factors[form]);
    float most = factor * mp_scorer_boost(scorer, scorer->top_episode) * ROUNDING_ROOM;
    float named = most * MP_NAMED_SPEAKER_FACTOR;
    mp_block_max all = *block_max;
    for (size_t i = 0; i < all.count; i++) {
        all.bounds[i] = all.words[i] * (all.found[i] ? named : most);
        all.left += all.words[i] > 0;
    }
    for (size_t i = 0; i < all.count; i++)
        all.ceiling = mp_larger(all.ceiling, all.bounds[i]);
    *block_max = all;
}

static size_t end_of(size_t block, const mp_scorer *scorer)
{
    size_t end = (block + 1) * MP_SLOTS_PER_BOUND;
    return end < scorer->range.count ? end : scorer->range.count;
}

static void tighten(mp_block_max *block_max, size_t block, const mp_scorer *scorer)
{
    const float *episodes = MP_ITEMS(float, scorer->episodes);
    float most = 0;
    for (size_t at = block * MP_SLOTS_PER_BOUND, end = end_of(block, scorer); at < end; at++) {
        const mp_slot *slot = &scorer->range.slots[at];
        if (!mp_scorer_allows(scorer, (int64_t)at, (int64_t)at))
            continue;
        most = mp_larger(most, mp_scorer_boost(scorer, episodes[slot->episode]) *
                                   mp_scorer_factor(scorer, slot, block_max->found[block]));
    }
    block_max->bounds[block] = block_max->words[block] * most * ROUNDING_ROOM;
    block_max->found[block] |= IS_TIGHT;
    block_max->left -= most == 0; /* A filter has left it nothing. */
}

static bool any_is_above(const float bounds[STRIDE], float level)
{
    int above = 0;
#pragma GCC unroll 1 /* Or it is unrolled before it can be vectorised. */
    for (size_t i = 0; i < STRIDE; i++)
        above += bounds[i] > level;
    return above;
}

static bool try_block(mp_block_max *block_max, size_t block, mp_scorer *scorer)
{
    if (!(block_max->found[block] & IS_TIGHT))
        tighten(block_max, block, scorer);
    if (block_max->bounds[block] <= block_max->ceiling)
        return true;
    block_max->bounds[block] = 0;
    block_max->left--;
    return mp_windows_score(scorer, block * MP_SLOTS_PER_BOUND, end_of(block, scorer));
}

bool mp_block_max_score_next(mp_block_max *block_max, mp_scorer *scorer)
{
    const float *bounds = block_max->bounds;
    float level = block_max->ceiling *= DEPTH_OF_A_STEP;
    for (size_t first = 0; first < block_max->count; first += STRIDE) {
        size_t end = any_is_above(bounds + first, level) ? first + STRIDE : first;
        for (size_t block = first; block < end; block++) {
            if (bounds[block] > level && !try_block(block_max, block, scorer))
                return false;
        }
    }
    return true;
}

void mp_block_max_free(mp_block_max *block_max)
{
    free(block_max->frequencies);
}

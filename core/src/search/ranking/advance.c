#include "search/ranking/advance.h"

#include "base/array.h"

static inline void add_to_episode(mp_scorer *scorer, uint32_t episode, float score)
{
    float *sum = &MP_ITEMS(float, scorer->episodes)[episode];
    *sum += score;
    scorer->top_episode = mp_larger(scorer->top_episode, *sum);
}

/* The turns of an episode come together in a list, but for facts and the other lanes. */
static void score_episodes(mp_scorer *scorer, mp_scored_list list, mp_block_max *block_max)
{
    enum { LOOK_AHEAD = 16 };
    mp_range range = scorer->range;
    uint32_t episodes[MP_LANES] = {0};
    float sums[MP_LANES] = {0};
    for (const mp_posting *next = list.first; next < list.end; next++) {
        /* A whole domain's slots are larger than the processor's nearer caches. */
        if (list.end - next > LOOK_AHEAD)
            __builtin_prefetch(&range.slots[next[LOOK_AHEAD].seq - range.first_seq]);
        const mp_slot *holder = &range.slots[next->seq - range.first_seq];
        float frequency = mp_scorer_frequency(scorer, next, holder);
        size_t lane = holder->lane;
        if (block_max && mp_scorer_allows(scorer, next->seq - holder->reach_back,
                                          next->seq + holder->reach_ahead))
            mp_block_max_add(block_max, next, holder, frequency);
        if (!(holder->flags & MP_IS_TURN)) {
            add_to_episode(scorer, holder->episode, list.worth * mp_saturate(frequency));
        } else if (holder->episode == episodes[lane]) {
            sums[lane] += frequency;
        } else {
            add_to_episode(scorer, episodes[lane], list.worth * mp_saturate(sums[lane]));
            episodes[lane] = holder->episode;
            sums[lane] = frequency;
        }
    }
    for (size_t lane = 0; lane < MP_LANES; lane++)
        add_to_episode(scorer, episodes[lane], list.worth * mp_saturate(sums[lane]));
    if (block_max)
        mp_block_max_end_term(block_max, list.worth);
}

bool mp_scorer_advance(mp_scorer *scorer, mp_range range, mp_block_max *block_max)
{
    scorer->range = range;
    mp_buf_truncate(&scorer->episodes, 0);
    if (!MP_EXTEND(float, scorer->episodes, range.episodes) ||
        (block_max && !mp_block_max_begin(block_max, range.count)))
        return mp_no_memory(scorer->err);
    memset(scorer->episodes.data, 0, scorer->episodes.size);
    for (mp_scored_list *list = scorer->lists; list < scorer->lists + scorer->list_count; list++) {
        list->first = mp_list_seek(*list, range.first_seq);
        mp_scored_list within = *list;
        within.end = mp_list_seek(*list, range.first_seq + (int64_t)range.count);
        if (list->worth == 0 || within.first == within.end)
            continue;
        if (!mp_db_may_continue(scorer->db, scorer->err))
            return false;
        score_episodes(scorer, within, block_max);
    }
    scorer->per_episode = scorer->top_episode > 0 ? MP_EPISODE_BOOST / scorer->top_episode : 0;
    if (block_max)
        mp_block_max_end(block_max, scorer);
    return true;
}

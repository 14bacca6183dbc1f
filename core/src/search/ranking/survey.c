#include "search/ranking/survey.h"

#include "base/array.h"

static inline void add_to_episode(mp_scorer *scorer, uint32_t episode, float score)
{
    float *sum = &MP_ITEMS(float, scorer->episodes)[episode];
    *sum += score;
    scorer->top_episode = mp_larger(scorer->top_episode, *sum);
}

/* The turns of an episode come together in a list, but for the facts between them. */
static void survey_list(mp_scorer *scorer, mp_scored_list list, mp_prospects *prospects)
{
    enum { LOOK_AHEAD = 16 };
    mp_run run = scorer->run;
    uint32_t episode = 0;
    float sum = 0;
    for (const mp_posting *next = list.first; next < list.end; next++) {
        /* A whole domain's slots are larger than the processor's nearer caches. */
        if (list.end - next > LOOK_AHEAD)
            __builtin_prefetch(&run.slots[next[LOOK_AHEAD].seq - run.first_seq]);
        const mp_slot *holder = &run.slots[next->seq - run.first_seq];
        float frequency = mp_scorer_frequency(scorer, next, holder);
        if (prospects)
            mp_prospects_add(prospects, next, holder, frequency);
        if (!(holder->flags & MP_IS_TURN)) {
            add_to_episode(scorer, holder->episode, list.worth * mp_saturate(frequency));
        } else if (holder->episode == episode) {
            sum += frequency;
        } else {
            add_to_episode(scorer, episode, list.worth * mp_saturate(sum));
            episode = holder->episode;
            sum = frequency;
        }
    }
    add_to_episode(scorer, episode, list.worth * mp_saturate(sum));
    if (prospects)
        mp_prospects_end_term(prospects, list.worth);
}

bool mp_survey(mp_scorer *scorer, mp_run run, mp_prospects *prospects)
{
    scorer->run = run;
    mp_buf_truncate(&scorer->episodes, 0);
    if (!MP_EXTEND(float, scorer->episodes, run.episodes) ||
        (prospects && !mp_prospects_begin(prospects, run.count)))
        return mp_no_memory(scorer->err);
    memset(scorer->episodes.data, 0, scorer->episodes.size);
    for (mp_scored_list *list = scorer->lists; list < scorer->lists + scorer->list_count; list++) {
        list->first = mp_list_seek(*list, run.first_seq);
        mp_scored_list within = *list;
        within.end = mp_list_seek(*list, run.first_seq + (int64_t)run.count);
        if (list->worth == 0 || within.first == within.end)
            continue;
        if (!mp_db_may_continue(scorer->db, scorer->err))
            return false;
        survey_list(scorer, within, prospects);
    }
    scorer->per_episode = scorer->top_episode > 0 ? MP_EPISODE_BOOST / scorer->top_episode : 0;
    if (prospects)
        mp_prospects_end(prospects, scorer);
    return true;
}

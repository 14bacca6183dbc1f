/* Runs a search, and hands out its candidates best first without sorting them. */
#include "search/rank.h"

#include <stdlib.h>

#include "base/array.h"
#include "search/fusion.h"
#include "search/scan.h"
#include "search/weights.h"

enum { GROUP_SIZE = 256 };

/* Some candidates of one domain, and the best of them that is not yet taken. */
typedef struct {
    size_t first;
    size_t end;
    mp_hit best; /* With a score of 0 when none is left. */
    size_t best_at;
} group;

struct mp_ranking {
    mp_db *db;
    mp_buf candidates; /* Of mp_candidate, with the whole score in `words`, or 0 once taken. */
    mp_buf groups;     /* A heap, with the best first. */
    double top_score;
    double coverage;
    mp_fusion fusion;
};

static bool precedes(const mp_hit *a, const mp_hit *b)
{
    if (a->score != b->score)
        return a->score > b->score;
    return a->seq != b->seq ? a->seq > b->seq : a->domain_id > b->domain_id;
}

static void elect(const mp_ranking *ranking, group *members)
{
    const mp_candidate *candidates = MP_ITEMS(mp_candidate, ranking->candidates);
    float best = 0;
    for (size_t i = members->first; i < members->end; i++) {
        if (candidates[i].words >= best) {
            best = candidates[i].words;
            members->best_at = i;
        }
    }
    members->best.seq = candidates[members->best_at].seq;
    members->best.score = best;
}

static void sift_down(mp_ranking *ranking, size_t at)
{
    group *heap = MP_ITEMS(group, ranking->groups);
    size_t count = MP_LENGTH(group, ranking->groups);
    group sinking = heap[at];
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && precedes(&heap[child + 1].best, &heap[child].best);
        if (!precedes(&heap[child].best, &sinking.best))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static void combine_scores(const mp_fusion *fusion, mp_candidate *candidates, size_t count,
                           float top_episode)
{
    float per_episode = top_episode > 0 ? MP_EPISODE_BOOST / top_episode : 0;
    float top_words = 0;
    for (size_t i = 0; i < count; i++) {
        candidates[i].words *= 1 + per_episode * candidates[i].episode;
        top_words = mp_larger(top_words, candidates[i].words);
    }
    top_words = mp_fusion_blend(fusion, candidates, count, top_words);
    float floor = MP_PERIOD_FLOOR * (top_words > 0 ? top_words : 1);
    for (mp_candidate *next = candidates; count--; next++)
        next->words = (next->words + floor * next->period) * (1 + MP_PERIOD_BOOST * next->period) *
                      next->factor;
}

static bool turn_to(mp_ranking *ranking, mp_scorer *scorer, const mp_match_domain *domain,
                    mp_error *err)
{
    if (!mp_fusion_find_close(&ranking->fusion, domain->place))
        return mp_no_memory(err);
    mp_scorer_begin(scorer, domain, &ranking->fusion.close);
    return true;
}

static bool gather(mp_ranking *ranking, mp_db *db, mp_scorer *scorer, mp_error *err)
{
    const mp_buf *domains = &scorer->matches->domains;
    for (size_t i = 0; db->driver->remote && i < MP_LENGTH(mp_match_domain, *domains); i++) {
        const mp_match_domain *domain = &MP_ITEMS(mp_match_domain, *domains)[i];
        if (!turn_to(ranking, scorer, domain, err))
            return false;
        mp_scan_expect(db, scorer, domain);
    }
    for (size_t i = 0; i < MP_LENGTH(mp_match_domain, *domains); i++) {
        const mp_match_domain *domain = &MP_ITEMS(mp_match_domain, *domains)[i];
        size_t first = MP_LENGTH(mp_candidate, scorer->candidates);
        if (!turn_to(ranking, scorer, domain, err) || !mp_scan(db, scorer, domain, err))
            return false;
        mp_fusion_annotate(&ranking->fusion, scorer, domain->place, first);
        for (size_t end = MP_LENGTH(mp_candidate, scorer->candidates); first < end;
             first += GROUP_SIZE) {
            group members = {first, end - first > GROUP_SIZE ? first + GROUP_SIZE : end,
                             .best.domain_id = domain->id, .best_at = first};
            mp_buf_add(&ranking->groups, &members, sizeof members);
        }
    }
    ranking->candidates = scorer->candidates;
    scorer->candidates = (mp_buf){0};
    return !ranking->groups.failed || mp_no_memory(err);
}

static void order(mp_ranking *ranking, const mp_scorer *scorer)
{
    group *groups = MP_ITEMS(group, ranking->groups);
    if (!ranking->groups.size)
        return;
    combine_scores(&ranking->fusion, MP_ITEMS(mp_candidate, ranking->candidates),
                   MP_LENGTH(mp_candidate, ranking->candidates), scorer->top_episode);
    for (size_t i = MP_LENGTH(group, ranking->groups); i-- > 0;) {
        elect(ranking, &groups[i]);
        sift_down(ranking, i);
    }
    ranking->top_score = groups[0].best.score;
    ranking->coverage = mp_matches_coverage(scorer->matches, scorer->question, groups[0].best);
}

mp_ranking *mp_rank(mp_db *db, const mp_query *query, mp_error *err)
{
    mp_question question = {0};
    mp_matches matches = {0};
    mp_scorer scorer = {.query = query, .question = &question, .matches = &matches};
    mp_ranking *ranking = calloc(1, sizeof *ranking);
    if (ranking) {
        ranking->db = db;
        ranking->fusion.likenesses = mp_db_lend(db, MP_FOR_LIKENESSES);
        scorer.candidates = mp_db_lend(db, MP_FOR_CANDIDATES);
    }
    bool ok = (ranking || mp_no_memory(err)) &&
              mp_question_read(&question, query->text, query->now, err) &&
              mp_matches_load(&matches, db, query, &question, err) &&
              mp_fusion_load(&ranking->fusion, db, &scorer, err) &&
              gather(ranking, db, &scorer, err);
    if (ok)
        order(ranking, &scorer);
    mp_scorer_free(&scorer);
    mp_db_take_back(db, MP_FOR_POSTINGS, &matches.postings);
    mp_matches_free(&matches);
    mp_question_free(&question);
    if (ok)
        return ranking;
    mp_ranking_free(ranking);
    return NULL;
}

bool mp_ranking_next(mp_ranking *ranking, mp_hit *hit)
{
    group *top = MP_ITEMS(group, ranking->groups);
    if (!ranking->groups.size || top->best.score <= 0)
        return false;
    *hit = top->best;
    hit->score /= ranking->top_score;
    MP_ITEMS(mp_candidate, ranking->candidates)[top->best_at].words = 0;
    elect(ranking, top);
    sift_down(ranking, 0);
    return true;
}

double mp_ranking_coverage(const mp_ranking *ranking)
{
    return ranking->coverage;
}

bool mp_ranking_is_by_meaning(const mp_ranking *ranking)
{
    return mp_fusion_is_loaded(&ranking->fusion);
}

void mp_ranking_free(mp_ranking *ranking)
{
    if (!ranking)
        return;
    mp_db_take_back(ranking->db, MP_FOR_CANDIDATES, &ranking->candidates);
    mp_db_take_back(ranking->db, MP_FOR_LIKENESSES, &ranking->fusion.likenesses);
    mp_buf_free(&ranking->groups);
    mp_fusion_free(&ranking->fusion);
    free(ranking);
}

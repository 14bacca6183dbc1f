/* Runs a search, and hands out its candidates best first without sorting them. */
#include "search/ranking/rank.h"

#include <stdlib.h>

#include "base/array.h"
#include "search/ranking/advance.h"
#include "search/ranking/best_passage.h"
#include "search/ranking/fusion.h"
#include "search/ranking/scan.h"
#include "search/ranking/slot_cache.h"
#include "search/ranking/told.h"
#include "search/ranking/variants.h"
#include "search/ranking/windows.h"

enum { GROUP_SIZE = 256 };

/* Some candidates of one domain, and the best of them that is not yet taken. */
typedef struct {
    size_t first;
    size_t end;
    mp_hit best; /* With a score of 0 when none is left. */
    size_t best_at;
} group;

struct mp_ranking {
    bool failed;
    mp_query query;
    mp_question question;
    mp_matches matches;
    mp_fusion fusion;
    mp_buf told;      /* Of mp_posting, in the current domain. */
    mp_scorer scorer; /* A candidate has its whole score in `words`, or 0 once taken. */
    mp_block_max block_max;
    mp_buf groups; /* A heap, with the best first. */
    double top_score;
    double coverage;
};

static bool precedes(const mp_hit *a, const mp_hit *b)
{
    if (a->score != b->score)
        return a->score > b->score;
    return a->seq != b->seq ? a->seq > b->seq : a->domain_id > b->domain_id;
}

static void find_best(const mp_ranking *ranking, group *members)
{
    const mp_candidate *candidates = MP_ITEMS(mp_candidate, ranking->scorer.candidates);
    float best = 0;
    for (size_t i = members->first; i < members->end; i++) {
        if (candidates[i].words >= best) {
            best = candidates[i].words;
            members->best_at = i;
        }
    }
    members->best.seq = candidates[members->best_at].seq;
    members->best.is_turn = candidates[members->best_at].is_turn;
    members->best.is_in_period = candidates[members->best_at].period >= 1;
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

static void combine_scores(mp_ranking *ranking, size_t first)
{
    mp_candidate *candidates = MP_ITEMS(mp_candidate, ranking->scorer.candidates) + first;
    size_t count = MP_LENGTH(mp_candidate, ranking->scorer.candidates) - first;
    float top_words = 0;
    for (size_t i = 0; i < count; i++) {
        candidates[i].words *= mp_scorer_boost(&ranking->scorer, candidates[i].episode);
        top_words = mp_larger(top_words, candidates[i].words);
    }
    top_words = mp_fusion_blend(&ranking->fusion, candidates, count, top_words);
    float floor = MP_PERIOD_FLOOR * (top_words > 0 ? top_words : 1);
    for (mp_candidate *next = candidates; count--; next++)
        next->words = (next->words + floor * next->period) * (1 + MP_PERIOD_BOOST * next->period) *
                      next->factor;
}

/* Of the candidates from `first` on, which are one domain's, in order of seq. */
static bool add_groups(mp_ranking *ranking, int64_t domain_id, size_t first)
{
    for (size_t end = MP_LENGTH(mp_candidate, ranking->scorer.candidates); first < end;
         first += GROUP_SIZE) {
        group members = {first, end - first > GROUP_SIZE ? first + GROUP_SIZE : end,
                         .best.domain_id = domain_id, .best_at = first};
        mp_buf_add(&ranking->groups, &members, sizeof members);
    }
    return !ranking->groups.failed || mp_no_memory(ranking->scorer.err);
}

/* Scores the groups from `first` on, and brings them into the heap. */
static void order(mp_ranking *ranking, size_t first)
{
    group *groups = MP_ITEMS(group, ranking->groups);
    size_t count = MP_LENGTH(group, ranking->groups);
    if (first == count)
        return;
    combine_scores(ranking, groups[first].first);
    for (size_t i = first; i < count; i++)
        find_best(ranking, &groups[i]);
    for (size_t i = count; i-- > 0;)
        sift_down(ranking, i);
}

static mp_hit best_of(const mp_ranking *ranking)
{
    return ranking->groups.size ? MP_ITEMS(group, ranking->groups)->best : (mp_hit){0};
}

/* Scores more blocks, until none that is left can beat the best candidate. */
static bool settle(mp_ranking *ranking)
{
    while (ranking->block_max.left && best_of(ranking).score <= ranking->block_max.ceiling) {
        size_t candidates = MP_LENGTH(mp_candidate, ranking->scorer.candidates);
        size_t groups = MP_LENGTH(group, ranking->groups);
        if (!mp_block_max_score_next(&ranking->block_max, &ranking->scorer) ||
            !add_groups(ranking, MP_ITEMS(mp_match_domain, ranking->matches.domains)->id,
                        candidates))
            return false;
        order(ranking, groups);
    }
    return true;
}

static bool begin_domain(mp_ranking *ranking, const mp_match_domain *domain)
{
    if (!mp_fusion_find_close(&ranking->fusion, domain->place))
        return mp_no_memory(ranking->scorer.err);
    mp_scorer_begin(&ranking->scorer, domain, &ranking->fusion.close, &ranking->told);
    return true;
}

static bool score_domain(mp_ranking *ranking, const mp_match_domain *domain)
{
    mp_scorer *scorer = &ranking->scorer;
    mp_range cached;
    if (!mp_slot_cache_load(scorer, domain, &cached))
        return false;
    if (!cached.count)
        return mp_scan(scorer, domain->id);
    if (mp_scorer_goes_by_time(scorer) && !mp_scan_times(scorer, domain->id, &cached))
        return false;
    /* Meaning and periods are weighed against the best of all candidates, so none can wait. */
    if (mp_fusion_is_loaded(&ranking->fusion) || cached.periods ||
        scorer->list_count > MP_BLOCK_MAX_TERMS)
        return mp_scorer_advance(scorer, cached, NULL) && mp_windows_score(scorer, 0, cached.count);
    return mp_scorer_advance(scorer, cached, &ranking->block_max);
}

static bool gather(mp_ranking *ranking)
{
    mp_scorer *scorer = &ranking->scorer;
    const mp_match_domain *domains = MP_ITEMS(mp_match_domain, ranking->matches.domains);
    size_t count = MP_LENGTH(mp_match_domain, ranking->matches.domains);
    for (size_t i = 0; scorer->db->driver->remote && i < count; i++) {
        if (!begin_domain(ranking, &domains[i]))
            return false;
        mp_told_expect(scorer->db, &ranking->query, &ranking->question.periods, domains[i].id);
        if (!mp_slot_cache_expect(scorer, &domains[i]))
            mp_scan_expect(scorer, domains[i].id);
        else if (mp_scorer_goes_by_time(scorer))
            mp_scan_expect_times(scorer, domains[i].id);
    }
    for (size_t i = 0; i < count; i++) {
        size_t first = MP_LENGTH(mp_candidate, scorer->candidates);
        mp_buf_truncate(&ranking->told, 0);
        if ((mp_ranking_names_date(ranking) &&
             !mp_told_find(scorer->db, &ranking->query, &ranking->question.periods, &domains[i],
                           &ranking->told, scorer->err)) ||
            !begin_domain(ranking, &domains[i]) || !score_domain(ranking, &domains[i]))
            return false;
        mp_fusion_annotate(&ranking->fusion, scorer, domains[i].place, first);
        if (!add_groups(ranking, domains[i].id, first))
            return false;
    }
    order(ranking, 0);
    return settle(ranking);
}

static bool load_matches(mp_ranking *ranking, mp_db *db, mp_error *err)
{
    bool has_variants = false;
    if (!mp_matches_load(&ranking->matches, db, &ranking->query, &ranking->question, err) ||
        !mp_variants_add(&ranking->question, &ranking->matches, db, &has_variants, err))
        return false;
    if (!has_variants)
        return true;
    mp_db_take_back(db, MP_FOR_POSTINGS, &ranking->matches.postings);
    mp_matches_free(&ranking->matches);
    return mp_matches_load(&ranking->matches, db, &ranking->query, &ranking->question, err);
}

mp_ranking *mp_rank(mp_db *db, const mp_query *query, mp_error *err)
{
    mp_ranking *ranking = calloc(1, sizeof *ranking);
    if (!ranking) {
        mp_no_memory(err);
        return NULL;
    }
    mp_scorer *scorer = &ranking->scorer;
    ranking->query = *query;
    ranking->fusion.similarities = mp_db_lend(db, MP_FOR_SIMILARITIES);
    scorer->db = db;
    scorer->err = err;
    scorer->query = &ranking->query;
    scorer->question = &ranking->question;
    scorer->matches = &ranking->matches;
    scorer->candidates = mp_db_lend(db, MP_FOR_CANDIDATES);
    if (!mp_question_read(&ranking->question, query->text, mp_zone_wall(query->zone, query->now),
                          err) ||
        !load_matches(ranking, db, err) || !mp_fusion_load(&ranking->fusion, db, scorer, err) ||
        !gather(ranking)) {
        mp_ranking_free(ranking);
        return NULL;
    }
    ranking->top_score = best_of(ranking).score;
    ranking->coverage =
        mp_matches_coverage(&ranking->matches, &ranking->question, best_of(ranking));
    return ranking;
}

bool mp_ranking_next(mp_ranking *ranking, mp_hit *hit)
{
    ranking->failed = ranking->failed || !settle(ranking);
    if (ranking->failed || best_of(ranking).score <= 0)
        return false;
    group *top = MP_ITEMS(group, ranking->groups);
    *hit = top->best;
    hit->score /= ranking->top_score;
    MP_ITEMS(mp_candidate, ranking->scorer.candidates)[top->best_at].words = 0;
    find_best(ranking, top);
    sift_down(ranking, 0);
    return true;
}

bool mp_ranking_has_failed(const mp_ranking *ranking)
{
    return ranking->failed;
}

double mp_ranking_coverage(const mp_ranking *ranking)
{
    return ranking->coverage;
}

bool mp_ranking_names_date(const mp_ranking *ranking)
{
    return ranking->question.periods.count > 0;
}

uint64_t mp_ranking_terms_of(const mp_ranking *ranking, mp_hit hit)
{
    return mp_matches_terms_of(&ranking->matches, &ranking->question, hit);
}

const mp_question *mp_ranking_question(const mp_ranking *ranking)
{
    return &ranking->question;
}

void mp_ranking_held(const mp_ranking *ranking, mp_hit hit, float held[MP_QUESTION_TERMS_MAX])
{
    mp_matches_held(&ranking->matches, &ranking->question, hit, held);
}

float mp_ranking_closeness(const mp_ranking *ranking, mp_hit hit)
{
    for (size_t i = 0; mp_fusion_is_loaded(&ranking->fusion) && i < ranking->query.domain_count;
         i++) {
        if (ranking->query.domain_ids[i] == hit.domain_id)
            return mp_fusion_closeness(&ranking->fusion, i, hit.seq);
    }
    return -1;
}

/* By meaning, unless a passage holds most of the question's words. */
bool mp_ranking_passage_of(const mp_ranking *ranking, mp_hit hit, size_t *number)
{
    const mp_best_passage *by_words = mp_best_passage_of(&ranking->matches, hit);
    const mp_best_passage *by_meaning = mp_fusion_passage_of(&ranking->fusion, hit);
    bool words_decide =
        !by_meaning ||
        (by_words && mp_matches_coverage(&ranking->matches, &ranking->question, hit) > 0.5);
    const mp_best_passage *best = words_decide ? by_words : by_meaning;
    *number = best ? best->number : 0;
    return best != NULL;
}

bool mp_ranking_is_by_meaning(const mp_ranking *ranking)
{
    return mp_fusion_is_loaded(&ranking->fusion);
}

void mp_ranking_free(mp_ranking *ranking)
{
    if (!ranking)
        return;
    mp_db *db = ranking->scorer.db;
    mp_db_take_back(db, MP_FOR_CANDIDATES, &ranking->scorer.candidates);
    mp_db_take_back(db, MP_FOR_SIMILARITIES, &ranking->fusion.similarities);
    mp_db_take_back(db, MP_FOR_POSTINGS, &ranking->matches.postings);
    mp_buf_free(&ranking->groups);
    mp_buf_free(&ranking->told);
    mp_block_max_free(&ranking->block_max);
    mp_scorer_free(&ranking->scorer);
    mp_fusion_free(&ranking->fusion);
    mp_matches_free(&ranking->matches);
    mp_question_free(&ranking->question);
    free(ranking);
}

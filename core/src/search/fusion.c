#include "search/fusion.h"

#include <math.h>

#include "base/array.h"
#include "search/vector_scan.h"
#include "search/weights.h"

#define UNKNOWN (-1.0F)

static float larger(float a, float b)
{
    return a > b ? a : b;
}

/* Models differ in how alike they find unrelated texts: 0 for some, and 0.8 for others. Most of a
 * store is unrelated to any one query, so its lower quartile tells. A few memories may all be
 * related, so they count for less. */
static void find_background(mp_fusion *fusion)
{
    enum { BINS = 1024, FEW = 8 };
    uint32_t bins[BINS + 1] = {0};
    size_t count = MP_LENGTH(mp_likeness, fusion->likenesses);
    for (size_t i = 0; i < count; i++) {
        float similarity = MP_ITEMS(mp_likeness, fusion->likenesses)[i].similarity;
        bins[(size_t)(similarity * BINS)]++;
    }
    size_t bin = 0;
    for (size_t below = bins[0]; bin < BINS && below <= count / 4; below += bins[bin])
        bin++;
    float trust = count > FEW ? 1 : (float)(count ? count - 1 : 0) / FEW;
    fusion->background = fminf(trust * (float)bin / BINS, MP_HIGHEST_BACKGROUND);
}

static bool count_covered(mp_db *db, const mp_scorer *scorer, mp_buf *spaces, bool *is_enough,
                          mp_error *err)
{
    const mp_query *query = scorer->query;
    int64_t covered = 0;
    for (size_t i = 0; i < query->domain_count; i++)
        mp_space_expect(db, query->domain_ids[i], &query->model);
    for (size_t i = 0; i < query->domain_count; i++) {
        mp_space space;
        if (!mp_space_find(db, query->domain_ids[i], &query->model, &space, err))
            return false;
        mp_buf_add(spaces, &space, sizeof space);
        covered += space.covered;
    }
    *is_enough = mp_fusion_has_enough(covered, scorer->matches->memories);
    return !spaces->failed || mp_no_memory(err);
}

/* Where the store lacks the query's telling words, the rest match mostly by chance. */
static float trust_in_words(const mp_scorer *scorer)
{
    const mp_matches *matches = scorer->matches;
    bool is_held[MP_QUESTION_TERMS_MAX] = {0};
    float held = 0;
    float all = 0;
    for (size_t i = 0; i < MP_LENGTH(mp_match_list, matches->lists); i++)
        is_held[MP_ITEMS(mp_match_list, matches->lists)[i].term] = true;
    for (size_t i = 0; i < MP_LENGTH(mp_term, scorer->question->terms); i++) {
        if (MP_ITEMS(mp_term, scorer->question->terms)[i].role != MP_TERM_ASKED)
            continue;
        all += matches->worth[i];
        held += is_held[i] ? matches->worth[i] : 0;
    }
    float share = held < MP_ENOUGH_WORDS * all ? held / (MP_ENOUGH_WORDS * all) : 1;
    return larger(share * share, MP_LEAST_TRUST);
}

bool mp_fusion_load(mp_fusion *fusion, mp_db *db, const mp_scorer *scorer, mp_error *err)
{
    const mp_query *query = scorer->query;
    mp_buf spaces = {0};
    bool is_enough = false;
    bool ok = !query->vector || count_covered(db, scorer, &spaces, &is_enough, err);
    for (size_t i = 0; ok && is_enough && i < query->domain_count; i++)
        mp_space_expect_scan(db, &MP_ITEMS(mp_space, spaces)[i]);
    for (size_t i = 0; ok && is_enough && i < query->domain_count; i++) {
        const mp_space *space = &MP_ITEMS(mp_space, spaces)[i];
        ok = !space->id || mp_space_scan(db, space, query->vector, &fusion->likenesses, err);
        size_t end = MP_LENGTH(mp_likeness, fusion->likenesses);
        mp_buf_add(&fusion->ends, &end, sizeof end);
    }
    mp_buf_free(&spaces);
    if (ok && is_enough) {
        find_background(fusion);
        fusion->trust = trust_in_words(scorer);
    }
    return ok && (!(fusion->likenesses.failed || fusion->ends.failed) || mp_no_memory(err));
}

/* Neighbouring turns share a subject, though one of them may only say "yes, that one". */
static void lend(mp_candidate *turn, const mp_candidate *first, float own,
                 const float recent[MP_TURN_GAP_MAX])
{
    int64_t seq = turn->seq - turn->to_previous;
    mp_candidate *previous = turn;
    while (previous > first && previous->seq > seq)
        previous--;
    if (previous == turn || previous->seq != seq || previous->meaning == UNKNOWN)
        return;
    previous->meaning += MP_LEND_MEANING * own;
    turn->meaning += MP_LEND_MEANING * recent[seq % MP_TURN_GAP_MAX];
}

void mp_fusion_annotate(const mp_fusion *fusion, mp_scorer *scorer, size_t domain, size_t first)
{
    if (!mp_fusion_is_loaded(fusion))
        return;
    const mp_likeness *all = MP_ITEMS(mp_likeness, fusion->likenesses);
    mp_candidate *candidates = MP_ITEMS(mp_candidate, scorer->candidates);
    size_t at = domain ? MP_ITEMS(size_t, fusion->ends)[domain - 1] : 0;
    size_t end = MP_ITEMS(size_t, fusion->ends)[domain];
    float scale = 1 / (1 - fusion->background);
    float recent[MP_TURN_GAP_MAX] = {0}; /* By seq: each one's meaning before any lending. */
    for (size_t i = first; i < MP_LENGTH(mp_candidate, scorer->candidates); i++) {
        mp_candidate *next = &candidates[i];
        while (at < end && all[at].seq < next->seq)
            at++;
        if (at == end || all[at].seq != next->seq) {
            next->meaning = UNKNOWN;
            continue;
        }
        float closeness = larger(0, all[at].similarity - fusion->background) * scale;
        float own = closeness * closeness;
        next->is_close = closeness >= MP_LEAST_CLOSENESS;
        next->meaning = own;
        lend(next, candidates + first, own, recent);
        recent[next->seq % MP_TURN_GAP_MAX] = own;
    }
}

float mp_fusion_blend(const mp_fusion *fusion, mp_candidate *candidates, size_t count,
                      float top_words)
{
    if (!mp_fusion_is_loaded(fusion))
        return top_words;
    /* Meaning is not scaled up to 1 when even the best is weak. */
    float top_meaning = MP_LEAST_CLOSENESS * MP_LEAST_CLOSENESS;
    for (size_t i = 0; i < count; i++)
        top_meaning = larger(top_meaning, candidates[i].meaning);
    float per_word = top_words > 0 ? fusion->trust / top_words : 0;
    float per_meaning = 1 / top_meaning;
    float top = 0;
    for (mp_candidate *next = candidates; count--; next++) {
        float words = next->words * per_word;
        float meaning = next->meaning == UNKNOWN ? words : next->meaning * per_meaning;
        bool is_hit = words > 0 || next->period > 0 || next->is_close;
        next->words = is_hit ? words + MP_MEANING_WEIGHT * meaning : 0;
        top = larger(top, next->words);
    }
    return top;
}

void mp_fusion_free(mp_fusion *fusion)
{
    mp_buf_free(&fusion->likenesses);
    mp_buf_free(&fusion->ends);
}

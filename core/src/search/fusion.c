#include "search/fusion.h"

#include <math.h>

#include "search/array.h"
#include "search/traits.h"
#include "search/weights.h"

#define UNKNOWN (-1.0F)

typedef struct {
    int64_t seq;
    float similarity;
} likeness;

static void note(void *context, int64_t seq, float similarity)
{
    likeness *next = MP_EXTEND(likeness, ((mp_fusion *)context)->likenesses, 1);
    if (next)
        *next = (likeness){seq, similarity > 1 ? 1 : similarity < 0 ? 0 : similarity};
}

/* Models differ in how alike they find unrelated texts: 0 for some, and 0.8 for others. Most of a
 * store is unrelated to any one query, so its lower quartile tells. A few memories may all be
 * related, so they count for less. */
static void find_background(mp_fusion *fusion)
{
    enum { BINS = 1024, FEW = 8 };
    uint32_t bins[BINS + 1] = {0};
    size_t count = MP_LENGTH(likeness, fusion->likenesses);
    float best = 0;
    for (size_t i = 0; i < count; i++) {
        float similarity = MP_ITEMS(likeness, fusion->likenesses)[i].similarity;
        bins[(size_t)(similarity * BINS)]++;
        best = similarity > best ? similarity : best;
    }
    size_t bin = 0;
    for (size_t below = bins[0]; bin < BINS && below <= count / 4; below += bins[bin])
        bin++;
    float trust = count > FEW ? 1 : (float)(count ? count - 1 : 0) / FEW;
    fusion->background = fminf(trust * (float)bin / BINS, MP_HIGHEST_BACKGROUND);
    fusion->top = (best - fusion->background) / (1 - fusion->background);
}

static bool count_covered(mp_db *db, const mp_query *query, mp_buf *spaces, bool *is_enough,
                          mp_error *err)
{
    int64_t covered = 0;
    int64_t memories = 0;
    for (size_t i = 0; i < query->domain_count; i++) {
        mp_totals totals;
        mp_space space;
        if (!mp_totals_load(db, query->domain_ids[i], &totals, err) ||
            !mp_space_find(db, query->domain_ids[i], &query->model, &space, err))
            return false;
        mp_buf_add(spaces, &space, sizeof space);
        covered += space.covered;
        memories += totals.memories;
    }
    *is_enough = mp_fusion_has_enough(covered, memories);
    return !spaces->failed || mp_no_memory(err);
}

bool mp_fusion_load(mp_fusion *fusion, mp_db *db, const mp_query *query, mp_error *err)
{
    mp_buf spaces = {0};
    bool is_enough = false;
    bool ok = !query->vector || count_covered(db, query, &spaces, &is_enough, err);
    for (size_t i = 0; ok && is_enough && i < query->domain_count; i++) {
        const mp_space *space = &MP_ITEMS(mp_space, spaces)[i];
        ok = !space->id || mp_space_scan(db, space, query->vector, note, fusion, err);
        size_t end = MP_LENGTH(likeness, fusion->likenesses);
        mp_buf_add(&fusion->ends, &end, sizeof end);
    }
    mp_buf_free(&spaces);
    if (ok && is_enough)
        find_background(fusion);
    return ok && (!(fusion->likenesses.failed || fusion->ends.failed) || mp_no_memory(err));
}

void mp_fusion_annotate(const mp_fusion *fusion, mp_scorer *scorer, int64_t domain_id, size_t first)
{
    if (!mp_fusion_is_loaded(fusion))
        return;
    size_t domain = 0;
    while (scorer->query->domain_ids[domain] != domain_id)
        domain++;
    const likeness *all = MP_ITEMS(likeness, fusion->likenesses);
    size_t at = domain ? MP_ITEMS(size_t, fusion->ends)[domain - 1] : 0;
    size_t end = MP_ITEMS(size_t, fusion->ends)[domain];
    float scale = 1 / (1 - fusion->background);
    for (size_t i = first; i < MP_LENGTH(mp_candidate, scorer->candidates); i++) {
        mp_candidate *next = &MP_ITEMS(mp_candidate, scorer->candidates)[i];
        while (at < end && all[at].seq < next->seq)
            at++;
        if (at == end || all[at].seq != next->seq)
            next->meaning = UNKNOWN;
        else if (all[at].similarity > fusion->background)
            next->meaning = (all[at].similarity - fusion->background) * scale;
    }
}

float mp_fusion_blend(const mp_fusion *fusion, mp_candidate *candidates, size_t count,
                      float top_words)
{
    if (!mp_fusion_is_loaded(fusion))
        return top_words;
    float per_word = top_words > 0 ? 1 / top_words : 0;
    float per_meaning = 1 / fmaxf(fusion->top, MP_LEAST_CLOSENESS);
    float top = 0;
    for (mp_candidate *next = candidates; count--; next++) {
        float words = next->words * per_word;
        float meaning = next->meaning == UNKNOWN ? words : next->meaning * per_meaning;
        bool is_hit = words > 0 || next->period > 0 || next->meaning >= MP_LEAST_CLOSENESS;
        next->words = is_hit ? words + MP_MEANING_WEIGHT * meaning : 0;
        top = next->words > top ? next->words : top;
    }
    return top;
}

void mp_fusion_free(mp_fusion *fusion)
{
    mp_buf_free(&fusion->likenesses);
    mp_buf_free(&fusion->ends);
}

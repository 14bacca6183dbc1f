#include "search/ranking/fusion.h"

#include <math.h>

#include "base/array.h"
#include "search/ranking/weights.h"
#include "search/vectors/passage_table.h"
#include "search/vectors/sentence_table.h"
#include "search/vectors/vector_scan.h"

/* Models differ in how alike they find unrelated texts: 0 for some, and 0.8 for others. Most of a
 * store is unrelated to any one query, so its lower quartile tells. A few memories may all be
 * related, so they count for less. */
static void find_background(mp_fusion *fusion)
{
    enum { BINS = 1024, FEW = 8 };
    uint32_t bins[BINS + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < MP_LENGTH(mp_similarities, fusion->similarities); i++) {
        const float *similarity = MP_ITEMS(mp_similarities, fusion->similarities)[i].similarity;
        for (size_t k = 0; k < MP_VECTORS_PER_BLOCK; k++) {
            bins[similarity[k] > 0 ? (size_t)(similarity[k] * BINS) : 0] += similarity[k] >= 0;
            count += similarity[k] >= 0;
        }
    }
    size_t bin = 0;
    for (size_t below = bins[0]; bin < BINS && below <= count / 4; below += bins[bin])
        bin++;
    size_t top = BINS;
    for (size_t above = bins[top]; top && above + bins[top - 1] <= MP_SENTENCE_CANDIDATES;)
        above += bins[--top];
    fusion->among_closest = (float)top / BINS;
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
        is_held[mp_question_original(scorer->question,
                                     MP_ITEMS(mp_match_list, matches->lists)[i].term)] = true;
    for (size_t i = 0; i < MP_LENGTH(mp_term, scorer->question->terms); i++) {
        if (MP_ITEMS(mp_term, scorer->question->terms)[i].role != MP_TERM_ASKED)
            continue;
        all += matches->worth[i];
        held += is_held[i] ? matches->worth[i] : 0;
    }
    float share = held < MP_ENOUGH_WORDS * all ? held / (MP_ENOUGH_WORDS * all) : 1;
    return mp_larger(share * share, MP_LEAST_TRUST);
}

/* Moves a memory's similarity only partly toward that of its best sentence or passage, since one of
 * many is close by chance. A part that is close enough still makes the memory a hit. */
static void add_part(mp_fusion *fusion, mp_similarities *block, int64_t seq, float part,
                     float share)
{
    float *whole = &block->similarity[seq % MP_VECTORS_PER_BLOCK];
    *whole += *whole < 0 ? 0 : share * mp_larger(part - *whole, 0);
    if (part < fusion->least)
        return;
    block->has_close_part |= UINT32_C(1) << seq % MP_VECTORS_PER_BLOCK;
    mp_buf_add(&fusion->parts, &(mp_close_part){block, seq, part}, sizeof(mp_close_part));
}

static bool add_passages(mp_fusion *fusion, mp_db *db, const mp_space *space, const int8_t *query,
                         size_t domain, mp_error *err)
{
    mp_buf found = {0};
    bool ok = mp_passages_scan(db, space, query, &found, err);
    mp_similarities *blocks = MP_ITEMS(mp_similarities, fusion->similarities);
    size_t first = domain ? MP_ITEMS(size_t, fusion->ends)[domain - 1] : 0;
    size_t end = MP_ITEMS(size_t, fusion->ends)[domain];
    for (size_t i = 0; ok && i < MP_LENGTH(mp_closest_passage, found); i++) {
        mp_closest_passage closest = MP_ITEMS(mp_closest_passage, found)[i];
        int64_t seq = closest.key.seq;
        while (first < end && blocks[first].block < seq / MP_VECTORS_PER_BLOCK)
            first++;
        if (first == end || blocks[first].block != seq / MP_VECTORS_PER_BLOCK)
            continue;
        add_part(fusion, &blocks[first], seq, closest.similarity, MP_PASSAGE_SHARE);
        mp_buf_add(&fusion->passages,
                   &(mp_best_passage){space->domain_id, seq, (size_t)closest.key.number},
                   sizeof(mp_best_passage));
    }
    mp_buf_free(&found);
    return ok && (!fusion->passages.failed || mp_no_memory(err));
}

/* Reading every memory's sentences would take many times the scan. One with a close sentence is
 * itself among the closest, so only theirs are read. */
static bool add_sentences(mp_fusion *fusion, mp_db *db, const mp_space *spaces, const int8_t *query,
                          mp_error *err)
{
    struct {
        const mp_space *space;
        int64_t seq;
        mp_similarities *block;
    } closest[MP_SENTENCE_CANDIDATES];
    size_t count = 0;
    mp_similarities *blocks = MP_ITEMS(mp_similarities, fusion->similarities);
    for (size_t i = 0, domain = 0; i < MP_LENGTH(mp_similarities, fusion->similarities); i++) {
        while (i == MP_ITEMS(size_t, fusion->ends)[domain])
            domain++;
        for (int64_t k = 0; k < MP_VECTORS_PER_BLOCK && count < MP_COUNT(closest); k++) {
            if (blocks[i].similarity[k] < fusion->among_closest)
                continue;
            closest[count].space = &spaces[domain];
            closest[count].seq = blocks[i].block * MP_VECTORS_PER_BLOCK + k;
            closest[count].block = &blocks[i];
            mp_sentence_vectors_expect(db, &spaces[domain], closest[count++].seq);
        }
    }
    for (size_t i = 0; i < count; i++) {
        float best = 0;
        if (!mp_sentence_vectors_compare(db, closest[i].space, closest[i].seq, query, &best, err))
            return false;
        add_part(fusion, closest[i].block, closest[i].seq, best, MP_SENTENCE_SHARE);
    }
    return true;
}

const mp_best_passage *mp_fusion_passage_of(const mp_fusion *fusion, mp_hit hit)
{
    for (size_t i = 0; i < MP_LENGTH(mp_best_passage, fusion->passages); i++) {
        const mp_best_passage *best = &MP_ITEMS(mp_best_passage, fusion->passages)[i];
        if (best->seq == hit.seq && best->domain_id == hit.domain_id)
            return best;
    }
    return NULL;
}

bool mp_fusion_load(mp_fusion *fusion, mp_db *db, const mp_scorer *scorer, mp_error *err)
{
    const mp_query *query = scorer->query;
    mp_buf spaces = {0};
    bool is_enough = false;
    bool ok = !query->vector || count_covered(db, scorer, &spaces, &is_enough, err);
    for (size_t i = 0; ok && is_enough && i < query->domain_count; i++) {
        mp_space_expect_scan(db, &MP_ITEMS(mp_space, spaces)[i]);
        mp_passages_expect_scan(db, &MP_ITEMS(mp_space, spaces)[i]);
    }
    for (size_t i = 0; ok && is_enough && i < query->domain_count; i++) {
        const mp_space *space = &MP_ITEMS(mp_space, spaces)[i];
        ok = !space->id || mp_space_scan(db, space, query->vector, &fusion->similarities, err);
        size_t end = MP_LENGTH(mp_similarities, fusion->similarities);
        mp_buf_add(&fusion->ends, &end, sizeof end);
    }
    if (ok && is_enough && !fusion->ends.failed) {
        const mp_space *space = MP_ITEMS(mp_space, spaces);
        find_background(fusion);
        fusion->least = fusion->background + query->least_closeness * (1 - fusion->background);
        ok = !query->has_sentences || add_sentences(fusion, db, space, query->vector, err);
        for (size_t i = 0; ok && i < query->domain_count; i++)
            ok = !space[i].id || add_passages(fusion, db, &space[i], query->vector, i, err);
        fusion->trust = trust_in_words(scorer);
    }
    mp_buf_free(&spaces);
    return ok && (!(fusion->similarities.failed || fusion->ends.failed || fusion->parts.failed) ||
                  mp_no_memory(err));
}

/* One domain's similarities, and a place among them. */
typedef struct {
    const mp_similarities *first;
    const mp_similarities *end;
    const mp_similarities *at;
} cursor;

static cursor cursor_for(const mp_fusion *fusion, size_t domain)
{
    const size_t *ends = MP_ITEMS(size_t, fusion->ends);
    const mp_similarities *all = MP_ITEMS(mp_similarities, fusion->similarities);
    if (!all)
        return (cursor){0};
    const mp_similarities *first = all + (domain ? ends[domain - 1] : 0);
    return (cursor){first, all + ends[domain], first};
}

bool mp_fusion_find_close(mp_fusion *fusion, size_t domain)
{
    if (!mp_fusion_is_loaded(fusion))
        return true;
    mp_buf_truncate(&fusion->close, 0);
    for (cursor c = cursor_for(fusion, domain); c.at != c.end; c.at++) {
        for (int64_t i = 0; i < MP_VECTORS_PER_BLOCK; i++) {
            if (c.at->similarity[i] >= fusion->least || c.at->has_close_part >> i & 1)
                mp_buf_add(&fusion->close,
                           &(mp_posting){.seq = c.at->block * MP_VECTORS_PER_BLOCK + i},
                           sizeof(mp_posting));
        }
    }
    return !fusion->close.failed;
}

/* A memory's closeness squared, or MP_NO_VECTOR. It is quick for a seq near the last. */
static inline float own_meaning(const mp_fusion *fusion, cursor *c, int64_t seq)
{
    int64_t block = seq / MP_VECTORS_PER_BLOCK;
    if (c->first == c->end)
        return MP_NO_VECTOR;
    while (c->at > c->first && c->at->block > block)
        c->at--;
    while (c->at + 1 < c->end && c->at->block < block)
        c->at++;
    float similarity = c->at->similarity[seq % MP_VECTORS_PER_BLOCK];
    float closeness = mp_larger(0, similarity - fusion->background) / (1 - fusion->background);
    return c->at->block != block || similarity < 0 ? MP_NO_VECTOR : closeness * closeness;
}

float mp_fusion_closeness(const mp_fusion *fusion, size_t domain, int64_t seq)
{
    cursor c = cursor_for(fusion, domain);
    float squared = own_meaning(fusion, &c, seq);
    if (squared < 0)
        return -1;
    float closeness = sqrtf(squared);
    for (size_t i = 0; i < MP_LENGTH(mp_close_part, fusion->parts); i++) {
        const mp_close_part *part = &MP_ITEMS(mp_close_part, fusion->parts)[i];
        if (part->seq == seq && part->block == c.at)
            closeness = mp_larger(closeness, (part->similarity - fusion->background) /
                                                 (1 - fusion->background));
    }
    return closeness;
}

/* Neighbouring turns share a subject, though one of them may only say "yes, that one". */
static inline float meaning_near(const mp_fusion *fusion, cursor *c, int64_t seq, int distance)
{
    return distance ? mp_larger(0, own_meaning(fusion, c, seq + distance)) : 0;
}

void mp_fusion_annotate(const mp_fusion *fusion, mp_scorer *scorer, size_t domain, size_t first)
{
    if (!mp_fusion_is_loaded(fusion))
        return;
    cursor c = cursor_for(fusion, domain);
    for (size_t i = first; i < MP_LENGTH(mp_candidate, scorer->candidates); i++) {
        mp_candidate *next = &MP_ITEMS(mp_candidate, scorer->candidates)[i];
        next->meaning = own_meaning(fusion, &c, next->seq);
        if (next->meaning != MP_NO_VECTOR)
            next->meaning +=
                MP_MEANING_OF_PREVIOUS * meaning_near(fusion, &c, next->seq, -next->to_previous) +
                MP_MEANING_OF_NEXT * meaning_near(fusion, &c, next->seq, next->to_next);
    }
}

float mp_fusion_blend(const mp_fusion *fusion, mp_candidate *candidates, size_t count,
                      float top_words)
{
    if (!mp_fusion_is_loaded(fusion))
        return top_words;
    /* Meaning is not scaled up to 1 when even the best is weak. */
    float top_meaning = MP_WEAK_CLOSENESS * MP_WEAK_CLOSENESS;
    for (size_t i = 0; i < count; i++)
        top_meaning = mp_larger(top_meaning, candidates[i].meaning);
    float per_word = top_words > 0 ? fusion->trust / top_words : 0;
    float per_meaning = 1 / top_meaning;
    float top = 0;
    for (mp_candidate *next = candidates; count--; next++) {
        float words = next->words * per_word;
        float meaning = next->meaning == MP_NO_VECTOR ? words : next->meaning * per_meaning;
        next->words = words + MP_MEANING_WEIGHT * meaning;
        top = mp_larger(top, next->words);
    }
    return top;
}

void mp_fusion_free(mp_fusion *fusion)
{
    mp_buf_free(&fusion->similarities);
    mp_buf_free(&fusion->ends);
    mp_buf_free(&fusion->close);
    mp_buf_free(&fusion->passages);
    mp_buf_free(&fusion->parts);
}

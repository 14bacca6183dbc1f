/* Joins what memories mean to the words that they hold. */
#ifndef MP_FUSION_H
#define MP_FUSION_H

#include "search/ranking/best_passage.h"
#include "search/ranking/scorer.h"
#include "search/vectors/vector_scan.h"

/* A memory's closest sentence or passage. */
typedef struct {
    const mp_similarities *block;
    int64_t seq;
    float similarity;
} mp_close_part;

/* Starts as zero. */
typedef struct {
    mp_buf similarities; /* Of mp_similarities, by domain and then by block. */
    mp_buf ends;         /* Of size_t: by the query's domain, where its similarities end. */
    mp_buf close;        /* Of mp_posting: what mp_fusion_find_close() last found. */
    mp_buf passages;     /* Of mp_best_passage: each long memory's closest. */
    mp_buf parts;        /* Of mp_close_part. */
    float background;    /* The similarity of this query to an unrelated memory. */
    float among_closest; /* The similarity from which a memory's sentences are read. */
    float least;         /* The one from which meaning alone makes it a hit. */
    float trust;         /* What the best match by words scores, up to 1. */
} mp_fusion;

/* Compares the query's vector with every memory's. If too few have one, it keeps nothing. */
bool mp_fusion_load(mp_fusion *fusion, mp_db *db, const mp_scorer *scorer, mp_error *err);

static inline bool mp_fusion_is_loaded(const mp_fusion *fusion)
{
    return fusion->ends.size > 0;
}

/* Finds the hits by meaning alone in the domain at that place among the query's. False when memory
 * has run out. */
bool mp_fusion_find_close(mp_fusion *fusion, size_t domain);

/* Sets `meaning` in the scorer's candidates from `first` on, which are all of one domain. */
void mp_fusion_annotate(const mp_fusion *fusion, mp_scorer *scorer, size_t domain, size_t first);

/* Of the memory or of its closest part. Negative if it has no vector. */
float mp_fusion_closeness(const mp_fusion *fusion, size_t domain, int64_t seq);

/* Adds meaning to every candidate's `words`, of which `top_words` is the most. Gives the new most.
 */
float mp_fusion_blend(const mp_fusion *fusion, mp_candidate *candidates, size_t count,
                      float top_words);

/* NULL unless the hit is long, and a passage of it has a vector. */
const mp_best_passage *mp_fusion_passage_of(const mp_fusion *fusion, mp_hit hit);

void mp_fusion_free(mp_fusion *fusion);

/* Whether a search can go by meaning, when `covered` of its `memories` are. */
static inline bool mp_fusion_has_enough(int64_t covered, int64_t memories)
{
    return memories - covered <= memories / 10;
}

#endif

/* Finds and orders the memories that match a question. Runs inside the caller's transaction. */
#ifndef MP_RANK_H
#define MP_RANK_H

#include "base/zone.h"
#include "search/index/seq_set.h"
#include "search/text/question.h"
#include "search/vectors/vector_table.h"

typedef struct {
    const char *text;          /* Valid UTF-8. Only ever words: there is no query syntax. */
    const int64_t *domain_ids; /* Ranked as one collection. No other domain affects a score. */
    size_t domain_count;
    const mp_seq_set
        *allowed;  /* By domain, or NULL for all. The rest lend words, but are no hits. */
    mp_time since; /* Both inclusive. */
    mp_time until;
    mp_time now;          /* What "yesterday" counts from. */
    const int8_t *vector; /* Of the text, by `model`. NULL to go by words only. */
    mp_model model;
    bool has_sentences;    /* The model has embedded short memories' sentences too. */
    float least_closeness; /* Of a hit by meaning alone. */
    const mp_zone *zone;   /* Of the dates that it names. */
} mp_query;

typedef struct {
    int64_t domain_id;
    int64_t seq;
    double score; /* Above 0, and 1 for the best. */
    bool is_turn;
    bool is_in_period; /* It is of a time that the question names, or tells of one. */
} mp_hit;

typedef struct mp_ranking mp_ranking;

mp_ranking *mp_rank(mp_db *db, const mp_query *query, mp_error *err);

/* The best hit not yet taken, or false. Of equal hits, the later written comes first. */
bool mp_ranking_next(mp_ranking *ranking, mp_hit *hit);

/* Whether that was false because of a failure, which the error of mp_rank() then holds. */
bool mp_ranking_has_failed(const mp_ranking *ranking);

/* How much of the question, weighted by rarity, the best hit holds: 0 to 1, and exactly 1 when it
 * holds every term. Words that no memory holds count as the rarest. */
double mp_ranking_coverage(const mp_ranking *ranking);

bool mp_ranking_names_date(const mp_ranking *ranking);

/* The same for two hits that hold the same of the question's terms, and 0 for one with none. */
uint64_t mp_ranking_terms_of(const mp_ranking *ranking, mp_hit hit);

const mp_question *mp_ranking_question(const mp_ranking *ranking);

/* Sets, by the question's term, how much of it a memory holds. They start as 0. */
void mp_ranking_held(const mp_ranking *ranking, mp_hit hit, float held[MP_QUESTION_TERMS_MAX]);

/* From 0 for unrelated to 1, by its vector or that of its closest part. Negative with none. */
float mp_ranking_closeness(const mp_ranking *ranking, mp_hit hit);

/* Whether a passage of a long memory made it a hit, and which. */
bool mp_ranking_passage_of(const mp_ranking *ranking, mp_hit hit, size_t *number);

/* False without a vector, and when too few memories have one. */
bool mp_ranking_is_by_meaning(const mp_ranking *ranking);

void mp_ranking_free(mp_ranking *ranking);

#endif

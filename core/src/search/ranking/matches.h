/* The postings of a question's terms, in every domain that is searched. */
#ifndef MP_MATCHES_H
#define MP_MATCHES_H

#include "search/index/pending.h"
#include "search/index/traits.h"
#include "search/ranking/rank.h"
#include "search/text/question.h"

/* One term in one domain. */
typedef struct {
    size_t term;  /* Its place in the question. */
    size_t first; /* Its place in `postings`. */
    size_t count;
} mp_match_list;

typedef struct {
    int64_t id;
    size_t place; /* Among the query's domains. */
    size_t first_list;
    size_t list_count;
    mp_totals totals;
    size_t first_pending; /* Its bytes in `pending`. */
    size_t pending_size;
} mp_match_domain;

typedef struct {
    mp_buf domains;  /* Of mp_match_domain: those with any memory. */
    mp_buf lists;    /* Of mp_match_list. */
    mp_buf postings; /* Of mp_posting. */
    mp_buf passages; /* Of mp_best_passage. */
    mp_buf pending;
    int64_t memories;
    float mean_length;
    float worth[MP_QUESTION_TERMS_MAX]; /* By term: its weight times its rarity. */
} mp_matches;

/* The caller frees `matches`, also after a failure. */
bool mp_matches_load(mp_matches *matches, mp_db *db, const mp_query *query,
                     const mp_question *question, mp_error *err);

/* All of a domain's pending postings. Those of the question's terms are in its lists too. */
mp_pending mp_matches_pending(const mp_matches *matches, const mp_match_domain *domain);

/* Sets, by term, how much of it the memory holds, itself or through a variant. They start as 0. */
void mp_matches_held(const mp_matches *matches, const mp_question *question, mp_hit hit,
                     float held[MP_QUESTION_TERMS_MAX]);

/* The share of the question's worth that one memory holds. */
double mp_matches_coverage(const mp_matches *matches, const mp_question *question, mp_hit hit);

/* The same for two memories that hold the same of its terms, and 0 for one that holds none. */
uint64_t mp_matches_terms_of(const mp_matches *matches, const mp_question *question, mp_hit hit);

void mp_matches_free(mp_matches *matches);

#endif

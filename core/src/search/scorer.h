/* Scores memories as their traits stream by, holding little more than one episode at a time. */
#ifndef MP_SCORER_H
#define MP_SCORER_H

#include "search/matches.h"
#include "search/slots.h"

static inline float mp_larger(float a, float b)
{
    return a > b ? a : b;
}

/* A memory that a term, a date or meaning reaches. The parts become one score once their maxima
 * are known. */
typedef struct {
    int64_t seq;
    float words;         /* BM25, with what it borrows. */
    float episode;       /* Its episode's BM25. */
    float period;        /* 1 in a period that the question names, fading after it. */
    float factor;        /* For its speaker and its form. */
    float meaning;       /* Left for fusion.c. */
    uint8_t to_previous; /* The distance in seqs to the turn before in its episode, or 0. */
    uint8_t to_next;
} mp_candidate;

/* The memories of one domain that hold a term, or that are close in meaning. */
typedef struct {
    const mp_posting *postings;
    size_t count;
    size_t scored;
    float worth;
    uint16_t makes; /* MP_IS_MATCH, MP_IS_CLOSE, or 0 for a term that only reorders. */
} mp_scored_list;

/* Starts with the first three set, and the rest zero. */
typedef struct {
    const mp_query *query;
    const mp_question *question;
    const mp_matches *matches;
    mp_buf candidates; /* Of mp_candidate, by domain and then by seq. */
    float top_episode; /* The highest among them. */

    mp_scored_list lists[MP_QUESTION_TERMS_MAX + 1]; /* The current domain's. */
    size_t list_count;
    float factors[2 * MP_OPENS_EPISODE]; /* By a slot's flags. */

    int64_t base; /* The seq of the first slot. */
    mp_buf slots;
    mp_open_episode open;
    mp_buf touched;
    mp_buf marks;
    mp_time cached_hour;
    float cached_period;
} mp_scorer;

/* Turns to a domain. `close` is of mp_posting, and must last while the domain is scored. */
void mp_scorer_begin(mp_scorer *scorer, const mp_match_domain *domain, const mp_buf *close);

/* Whether it needs the memories' times, which only feeding gives it. */
bool mp_scorer_goes_by_time(const mp_scorer *scorer);

/* Takes a block of traits, later than the last. These three are false when memory has run out. */
bool mp_scorer_feed(mp_scorer *scorer, int64_t first_seq, const uint8_t *records, size_t count);
bool mp_scorer_end(mp_scorer *scorer);

/* Takes all of a domain's slots at once instead, and leaves them as they were. `cuts` has, by
 * block, the earliest slot at which an episode counts as starting. */
bool mp_scorer_take_all(mp_scorer *scorer, mp_slot *slots, size_t count, const size_t *cuts);

void mp_scorer_free(mp_scorer *scorer);

/* How long after a period a memory may still be telling of it. */
#define MP_PERIOD_REACH (7 * MP_DAY)

#endif

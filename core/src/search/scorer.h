/* Scores memories as their traits stream by, holding little more than one episode at a time. */
#ifndef MP_SCORER_H
#define MP_SCORER_H

#include "search/matches.h"

/* A turn continues an episode if the last turn is at most this many writes back. */
enum { MP_TURN_GAP_MAX = 16 };

/* A memory that some term or date reaches. The parts become one score once their maxima are known.
 */
typedef struct {
    int64_t seq;
    float words;   /* BM25, with what it borrows. */
    float episode; /* Its episode's BM25. */
    float period;  /* 1 in a period that the question names, fading after it. */
    float factor;  /* For its speaker and its form. */
    float meaning; /* This and `is_close` are left for fusion.c. */
    bool is_close;
    uint8_t to_previous; /* The distance in seqs to the turn before in its episode, or 0. */
} mp_candidate;

/* Starts with the first three set, and the rest zero. */
typedef struct {
    const mp_query *query;
    const mp_question *question;
    const mp_matches *matches;
    bool takes_all;    /* Also the memories that no term reaches, with no `words`. */
    mp_buf candidates; /* Of mp_candidate, by domain and then by seq. */

    const mp_match_list *lists; /* The current domain's. */
    size_t list_count;
    size_t scored[MP_QUESTION_TERMS_MAX]; /* By list: how many of its postings. */
    int64_t base;                         /* The seq of the first slot. */
    mp_buf slots;
    mp_buf touched;
    uint64_t *marks; /* In an outline: a bit for each slot that a term has changed. */
    const size_t
        *cuts;        /* And by block, the earliest slot at which an episode counts as starting. */
    size_t last_turn; /* Its slot plus 1, or 0 when no episode is open. */
    mp_time last_turn_time;
    uint16_t last_speaker;
    mp_time cached_hour;
    float cached_period;
} mp_scorer;

void mp_scorer_begin(mp_scorer *scorer, const mp_match_domain *domain);

/* Takes a block of traits, later than the last. These two are false when memory has run out. */
bool mp_scorer_feed(mp_scorer *scorer, int64_t first_seq, const uint8_t *records, size_t count);
bool mp_scorer_end(mp_scorer *scorer);

/* An outline is all of a domain's traits, linked into episodes. With one at hand, scoring visits
 * only what the terms reach. It suits a query with no period, `since` or `until`. */
bool mp_outline_add(mp_scorer *linker, mp_buf *outline, int64_t first_seq, const uint8_t *records,
                    size_t count);
size_t mp_outline_blocks(const mp_buf *outline);

/* Scores just as feeding it the blocks that are `fed` would, and leaves the outline as it was. */
bool mp_scorer_use_outline(mp_scorer *scorer, mp_buf *outline, const bool *fed);

void mp_scorer_free(mp_scorer *scorer);

/* How long after a period a memory may still be telling of it. */
#define MP_PERIOD_REACH (7 * MP_DAY)

#endif

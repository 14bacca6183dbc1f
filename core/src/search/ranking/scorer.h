/* What the steps of scoring share. A domain's slots come in ranges. The scorer advances to each,
 * and then windows of it are scored into candidates. */
#ifndef MP_SCORER_H
#define MP_SCORER_H

#include "search/ranking/matches.h"
#include "search/ranking/slots.h"
#include "search/ranking/weights.h"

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
    bool is_turn;
} mp_candidate;

/* What a question finds out about a memory. */
enum {
    MP_IS_HIT = 1,
    MP_HAS_WORDS = 2,           /* By a term that was asked for or a date, not by meaning alone. */
    MP_IS_NAMED = MP_IS_ANSWER, /* Its speaker is. This takes that flag's place in its form. */
};

/* The memories of one domain that hold a term, or that are close in meaning. */
typedef struct {
    const mp_posting *first; /* Moves on with the ranges. */
    const mp_posting *end;
    float worth;   /* 0 for the close ones, which have no words to score or lend. */
    uint8_t finds; /* Of those that it reaches. */
} mp_scored_list;

/* Its first posting at or after `seq`, or its end. */
static inline const mp_posting *mp_list_seek(mp_scored_list list, int64_t seq)
{
    return list.first + mp_postings_seek(list.first, (size_t)(list.end - list.first), seq);
}

/* Consecutive slots, with no link to any other. */
typedef struct {
    int64_t first_seq;
    size_t count;
    const mp_slot *slots;
    size_t episodes;
    const float *periods; /* For each slot, if the question names any. */
} mp_range;

/* Starts with the first five set, and the rest zero. */
typedef struct {
    mp_db *db;
    mp_error *err; /* Of every step that takes the scorer and can fail. */
    const mp_query *query;
    const mp_question *question;
    const mp_matches *matches;
    mp_buf candidates; /* Of mp_candidate. */
    float top_episode; /* The highest of all ranges so far. */
    float per_episode; /* What a point of an episode's score adds to a boost, */
    float per_word;    /* and a word of a memory to what its frequencies are divided by. */
    float factors[UINT8_MAX + 1]; /* By a memory's form: its slot's flags. */

    mp_scored_list lists[MP_QUESTION_TERMS_MAX + 2]; /* The current domain's. */
    size_t list_count;
    mp_scored_list told;       /* Its memories that tell of a period that is asked for. */
    const mp_seq_set *allowed; /* The same, or NULL. */

    mp_range range;
    mp_buf episodes;   /* Of float: their scores, by number. */
    mp_seq_set timely; /* See mp_scan_times(). */
    float *periods;
} mp_scorer;

/* Whether any memory from `first` to `last` may be a hit. */
static inline bool mp_scorer_allows(const mp_scorer *scorer, int64_t first, int64_t last)
{
    return !scorer->allowed || mp_seq_set_first(scorer->allowed, first, last) >= 0;
}

static inline float mp_scorer_frequency(const mp_scorer *scorer, const mp_posting *posting,
                                        const mp_slot *holder)
{
    return (float)posting->count /
               (1 - MP_LENGTH_EFFECT + scorer->per_word * (float)holder->length) +
           (float)posting->from_passage / MP_FREQUENCY_STEPS;
}

static inline float mp_saturate(float frequency)
{
    return (MP_SATURATION + 1) * frequency / (frequency + MP_SATURATION);
}

static inline float mp_scorer_factor(const mp_scorer *scorer, const mp_slot *slot, unsigned found)
{
    return scorer->factors[slot->flags % MP_IS_NAMED | (found & MP_IS_NAMED)];
}

/* What an episode's score multiplies those of its memories by, after the last range. */
static inline float mp_scorer_boost(const mp_scorer *scorer, float episode)
{
    return 1 + scorer->per_episode * episode;
}

/* Starts on a domain. `close` and `told` are of mp_posting, and must last while it is scored. */
void mp_scorer_begin(mp_scorer *scorer, const mp_match_domain *domain, const mp_buf *close,
                     const mp_buf *told);

/* Whether it needs the memories' times, which slots lack. */
bool mp_scorer_goes_by_time(const mp_scorer *scorer);

void mp_scorer_free(mp_scorer *scorer);

#endif

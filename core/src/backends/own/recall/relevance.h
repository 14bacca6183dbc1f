/* Whether a hit bears on a message at all. A ranking always has a best hit, and a block must be
 * empty when that one shares no more than a word by chance. */
#ifndef MP_OWN_RELEVANCE_H
#define MP_OWN_RELEVANCE_H

#include "backends/own/facts/gist.h"
#include "chat/utterance.h"
#include "search/ranking/rank.h"

typedef enum {
    MP_UNRELATED,
    MP_PERHAPS, /* It is worth a line if the user says it of themselves, and nothing is better. */
    MP_RELATED,
    MP_SAME_SUBJECT, /* It has most of what the message asks about. */
} mp_relevance_level;

typedef struct {
    const mp_ranking *ranking;
    float floor; /* The closeness from which meaning alone is enough. */
    mp_utterance said;
    mp_gist gist;
    size_t telling; /* How many of the question's terms are more than everyday words. */
    size_t asked;
    uint8_t weights[MP_QUESTION_TERMS_MAX];
} mp_relevance;

/* For the closeness that a hit by meaning needs. Whoever speaks of themselves is more likely to
 * want what is remembered of them. */
float mp_relevance_scale(const char *message);

bool mp_relevance_begin(mp_relevance *relevance, const mp_ranking *ranking, const mp_query *query,
                        mp_error *err);
mp_relevance_level mp_relevance_of(const mp_relevance *relevance, mp_hit hit);

#endif

/* What a message or a sentence does, by its cues. */
#ifndef MP_UTTERANCE_H
#define MP_UTTERANCE_H

#include "chat/cues.h"
#include "chat/words.h"

typedef struct {
    uint32_t cues; /* All that it has, but MP_CUE_SELF only where that is about the speaker. */
    size_t words;
    bool is_small_talk;
    bool asks;         /* One of its clauses is a question or a request, */
    bool only_asks;    /* or each that is not small talk. */
    bool asks_of_self; /* In such a clause, the speaker comes up. */
    char own[256];     /* The words beside "my" and "I", as a list for mp_list_has(). */
} mp_utterance;

/* Of a long text it reads only the two ends. */
mp_utterance mp_utterance_of(mp_span text);

static inline bool mp_is_personal(const mp_utterance *said)
{
    return said->cues & (MP_CUE_SELF | MP_CUE_OWNING);
}

/* Whether it is a short order to a coding agent, in English, and no rule such as "run the linter
 * always". */
bool mp_is_order(mp_span text);

/* Whether it leans on the messages before it for its subject. */
bool mp_is_follow_up(const mp_utterance *said);

#endif

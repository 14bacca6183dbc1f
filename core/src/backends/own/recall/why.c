/* Why a line is in a block, for the developer who wonders. */
#include <math.h>

#include "backends/own/recall/choice.h"
#include "base/array.h"

static void add_words(mp_buf *why, const mp_ranking *ranking, mp_hit hit)
{
    enum { MOST_NAMED = 6 };
    const mp_question *question = mp_ranking_question(ranking);
    float held[MP_QUESTION_TERMS_MAX] = {0};
    mp_ranking_held(ranking, hit, held);
    for (size_t i = 0, named = 0; i < MP_LENGTH(mp_term, question->terms) && named < MOST_NAMED;
         i++) {
        const mp_term *term = &MP_ITEMS(mp_term, question->terms)[i];
        if (held[i] > 0 && term->role == MP_TERM_ASKED)
            mp_buf_printf(why, "%s \"%s\"", named++ ? "," : "matches", term->word);
    }
}

static void add_reason(mp_buf *why, const char *reason)
{
    mp_buf_printf(why, "%s%s", why->size ? "; " : "", reason);
}

bool mp_choice_explain(const mp_choice *c, mp_hit hit, json_t *memory)
{
    float closeness = mp_ranking_closeness(c->relevance.ranking, hit);
    mp_buf why = {0};
    add_words(&why, c->relevance.ranking, hit);
    if (closeness >= c->relevance.floor && closeness > 0) {
        add_reason(&why, "is near in meaning");
        mp_buf_printf(&why, " (%ld%%)", lroundf(100 * closeness));
    }
    if (hit.is_in_period)
        add_reason(&why, "is of a time that the message names");
    if (c->reason)
        add_reason(&why, c->reason);
    if (mp_memory_is_assistants(memory))
        add_reason(&why, c->relevance.said.cues & MP_CUE_YOU_SAID
                             ? "the message asks what the assistant said"
                             : "answered a request that the message returns to");
    if (!why.size)
        add_reason(&why, "is the current fact behind words that match");
    bool ok = mp_json_put(memory, "why", mp_json_from_buf(&why)) || mp_no_memory(c->txn->err);
    mp_buf_free(&why);
    return ok;
}

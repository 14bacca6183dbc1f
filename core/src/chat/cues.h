/* What words tell of an utterance, apart from its subject: that it greets, asks, points back or
 * speaks of the speaker. The lists are for English, German, French, Spanish, Italian, Portuguese
 * and Dutch. In other languages only the question mark tells anything. */
#ifndef MP_CUES_H
#define MP_CUES_H

#include <stddef.h>
#include <stdint.h>

enum {
    MP_CUE_COURTESY = 1 << 0,   /* hello, thanks */
    MP_CUE_ASSENT = 1 << 1,     /* yes, ok */
    MP_CUE_FILLER = 1 << 2,     /* so, much, then */
    MP_CUE_ASKING = 1 << 3,     /* At a clause's start: who, can, tell */
    MP_CUE_SELF = 1 << 4,       /* I, we */
    MP_CUE_OWNING = 1 << 5,     /* my, our */
    MP_CUE_ANYONE = 1 << 6,     /* how do I, tell me: that is not about the speaker. */
    MP_CUE_BACKWARD = 1 << 7,   /* it, her, that */
    MP_CUE_CHANGE = 1 << 8,     /* now, switched, instead */
    MP_CUE_YOU_SAID = 1 << 9,   /* you recommended */
    MP_CUE_IGNORANCE = 1 << 10, /* I don't know */
    MP_CUE_YOUR = 1 << 11,      /* your, you are */
    MP_CUE_NEGATION = 1 << 12,
    MP_CUE_EVERYDAY = 1 << 13, /* make, good, thing: two texts share it by chance. */
    MP_CUE_HEDGE = 1 << 14,    /* always, really: a text says the same without it. */
    MP_CUE_SUBJECT = 1 << 15,  /* there, it: a verb that follows one opens no question. */

    /* The names of secrets. */
    MP_CUE_PASSWORD = 1 << 16,
    MP_CUE_MAYBE_PASSWORD = 1 << 17, /* It more often means something else: a bus pass. */
    MP_CUE_CODE = 1 << 18,
    MP_CUE_KEY = 1 << 19,
};

/* A word as mp_plain_word has it, or up to three with `_` between them. */
uint32_t mp_cues_of(const char *phrase, size_t size);

#endif

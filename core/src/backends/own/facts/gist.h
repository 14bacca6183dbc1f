/* What a short text says, as the set of its terms: enough to tell that two say the same. */
#ifndef MP_OWN_GIST_H
#define MP_OWN_GIST_H

#include <stdint.h>

#include "base/buf.h"
#include "base/sentences.h"

/* Of a longer text, only the first terms count. */
enum { MP_GIST_TERMS = 96 };

typedef struct {
    size_t count;
    size_t telling; /* Those that are no everyday words. */
    bool is_negated;
    bool is_cut;
    uint32_t terms[MP_GIST_TERMS]; /* Hashes, of which the telling ones are odd. */
} mp_gist;

bool mp_gist_read(mp_gist *gist, mp_span text, mp_error *err);

bool mp_word_is_everyday(const char *word, const char *stem);

/* The terms of `a` that `b` has too, and those that `b` lacks. */
mp_gist mp_gist_shared(const mp_gist *a, const mp_gist *b);
mp_gist mp_gist_added(const mp_gist *a, const mp_gist *b);

/* Whether `text` has so many of a fact's terms that it says the fact again. */
static inline bool mp_gist_is_enough(size_t held, size_t of_fact)
{
    return held && 3 * held >= 2 * of_fact;
}

static inline bool mp_gist_echoes(const mp_gist *text, const mp_gist *fact)
{
    mp_gist shared = mp_gist_shared(fact, text);
    return mp_gist_is_enough(shared.count, fact->count) && (shared.telling || !fact->telling);
}

#endif

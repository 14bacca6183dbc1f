/* Numbers distinct strings from 0, in the order in which they first come. */
#ifndef MP_LEXICON_H
#define MP_LEXICON_H

#include <stdint.h>

#include "base/buf.h"

/* Starts as {0}. */
typedef struct {
    mp_buf text;
    mp_buf starts;
    struct mp_lexicon_slot *slots;
    size_t capacity;
    uint32_t count;
    uint64_t seed;
} mp_lexicon;

/* The text has no NUL, and at least 8 bytes can be read where it starts. False when memory has run
 * out. */
bool mp_lexicon_add(mp_lexicon *lexicon, const char *text, size_t size, uint32_t *number);

/* Ends in a NUL, and lasts until the next add. */
const char *mp_lexicon_text(const mp_lexicon *lexicon, uint32_t number);

void mp_lexicon_free(mp_lexicon *lexicon);

#endif

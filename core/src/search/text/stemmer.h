/* Turns a word into its term: what it shares with its other forms. */
#ifndef MP_STEMMER_H
#define MP_STEMMER_H

#include "search/text/tokenizer.h"

/* Starts as {0}. Each language is loaded when its first word comes. */
typedef struct {
    struct sb_stemmer *english;
    struct sb_stemmer *russian;
} mp_stemmer;

/* `word` is a token's text. The term ends in a NUL. False when memory has run out. */
bool mp_stem(mp_stemmer *stemmer, const char *word, char term[MP_WORD_MAX + 1]);

void mp_stemmer_free(mp_stemmer *stemmer);

#endif

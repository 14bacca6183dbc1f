/* Turns a word into its term: what it shares with its other forms. */
#ifndef MP_STEMMER_H
#define MP_STEMMER_H

#include "search/text/languages.h"
#include "search/text/tokenizer.h"

enum { MP_STEMMED_SCRIPTS = 6 };

/* Starts as {0}. Each language is loaded when its first word comes. */
typedef struct {
    struct sb_stemmer *by_language[MP_LANGUAGE_COUNT];
    struct sb_stemmer *by_script[MP_STEMMED_SCRIPTS];
} mp_stemmer;

/* `word` is a token's text. The term ends in a NUL. False when memory has run out.
 *
 * The script chooses the language, so that a word's term never depends on the words around it.
 * Latin letters are English here: see search/ranking/variants.h for the other languages. */
bool mp_stem(mp_stemmer *stemmer, const char *word, char term[MP_WORD_MAX + 1]);

/* The same in a language that has an algorithm. */
bool mp_stem_as(mp_stemmer *stemmer, mp_language language, const char *word,
                char stem[MP_WORD_MAX + 1]);

void mp_stemmer_free(mp_stemmer *stemmer);

#endif

/* Terms that are no words, by which a search finds more than a word's own term does. Each starts
 * with a sign that no token does. They are part of the format. */
#ifndef MP_SPECIAL_TERMS_H
#define MP_SPECIAL_TERMS_H

#include "search/text/period.h"
#include "search/text/tokenizer.h"

typedef struct {
    char text[MP_WORD_MAX + 1];
} mp_special_term;

/* A memory is in this language. */
#define MP_LANGUAGE_SIGN "^"
mp_special_term mp_language_term(mp_language language);

/* A word that may be a compound, backwards and without its ending. So the compounds that end in a
 * word are those whose terms start with that word's. */
mp_special_term mp_tail_term(const char *word);
enum { MP_SHORTEST_COMPOUND = 8 };

/* A memory tells of this time. "Tomorrow" is kept as an instant, which is then in the right day in
 * any zone. The others are wall times: a day, and the middle of a week or a month. */
typedef enum {
    MP_TOLD_INSTANT = 'i',
    MP_TOLD_DAY = 'd',
    MP_TOLD_WEEK = 'w',
    MP_TOLD_MONTH = 'm'
} mp_told;
#define MP_TOLD_SIGN "@"
mp_special_term mp_told_term(mp_told kind, mp_time time);

/* Gives the terms for what a memory says at one place, and returns how many words that took. */
size_t mp_told_terms_read(const mp_phrase *at, bool is_date, mp_special_term terms[2],
                          size_t *count);

#endif

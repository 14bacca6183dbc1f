/* What the index knows of English. Every word given here is in lower case. */
#ifndef MP_WORDS_H
#define MP_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* Too common to say what a text is about. */
bool mp_word_is_stop(const char *word);

/* Places an event in time: "yesterday", "ago", "June". */
bool mp_word_tells_time(const char *word);

/* "go" for "went" and "child" for "children"; any other word as it is. */
const char *mp_word_base(const char *word);

/* The words that mean much the same as this one, itself included. Each ends in a space, and a `|`
 * follows them. */
const char *mp_word_synonyms(const char *word);

/* How much of a stem is the word that it derives from, as "mentor" is of "mentorship"; or 0. */
size_t mp_word_root_size(const char *stem);

/* 1 to 12 for a month's name or its abbreviation, else 0. */
int mp_word_month(const char *word);

/* Whether it has only the letters from a to z. */
bool mp_word_is_latin(const char *word);

/* Whether `word` is in `list`, which has a space between words. */
bool mp_word_in(const char *word, const char *list);

#endif

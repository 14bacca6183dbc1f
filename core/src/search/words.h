/* What the index knows of English. Every word given here is in lower case. */
#ifndef MP_WORDS_H
#define MP_WORDS_H

#include <stdbool.h>

/* Too common to say what a text is about. */
bool mp_word_is_stop(const char *word);

/* Places an event in time: "yesterday", "ago", "June". */
bool mp_word_tells_time(const char *word);

/* "go" for "went" and "child" for "children"; any other word as it is. */
const char *mp_word_base(const char *word);

/* 1 to 12 for a month's name or its abbreviation, else 0. */
int mp_word_month(const char *word);

/* Whether `word` is in `list`, which has a space between words. */
bool mp_word_in(const char *word, const char *list);

#endif

/* The words with which each language names a day. */
#ifndef MP_DATE_WORDS_H
#define MP_DATE_WORDS_H

#include "search/text/languages.h"

/* Each list has groups with a `|` between them, and each group has phrases with a space between
 * them. A phrase's words are joined by `_`, and are as mp_fold() leaves them. */
typedef struct {
    mp_languages languages;
    const char *days;                   /* From two days ago to two days ahead. */
    const char *units;                  /* Day, week, month, year, weekend, and a part of a day. */
    const char *which;                  /* Last, this, next. */
    const char *ago_before, *ago_after; /* On either side of "three days". */
    const char *ahead_before, *ahead_after; /* The same. */
    const char *counts;                     /* From 1. */
    const char *weekdays;                   /* From Monday. */
    const char *months;                     /* But for English, which words.h has. */
    const char *not_dates; /* Two words, of which the second would otherwise be a day. */
} mp_date_words;

/* The next after `last`, or with NULL the first, that a text in these languages may use. English is
 * first, and always among them. */
const mp_date_words *mp_date_words_next(const mp_date_words *last, mp_languages languages);

/* Finds the longest phrase that `words` start with, which end with "". Gives its number of words or
 * 0, and sets `*group` to its group, from 0. */
size_t mp_phrase_find(const char *list, const char *const *words, int *group);

/* Whether no date can be named without some such word, in any language. */
bool mp_word_may_name_date(const char *word);

#endif

/* A text word by word, for comparing with lists of words in several languages. */
#ifndef MP_CHAT_WORDS_H
#define MP_CHAT_WORDS_H

#include "base/sentences.h"

enum { MP_PLAIN_WORD_MAX = 40 };

typedef struct {
    mp_span span;
    size_t size;
    char text[MP_PLAIN_WORD_MAX + 1]; /* Its start, in lower case and without accents. */
} mp_plain_word;

/* Reads the next run of letters and digits, and steps past it. An apostrophe ends one. */
bool mp_plain_word_next(const char **at, const char *end, mp_plain_word *word);

/* Whether `list`, which starts and ends with a space, has that word. */
bool mp_list_has(const char *list, const char *word);

#endif

/* Reads plain text or Markdown sentence by sentence. A heading, a list's item and a line of code
 * count as sentences. Together they hold all of the text but the white space between them. */
#ifndef MP_SENTENCES_H
#define MP_SENTENCES_H

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

/* In bytes. A longer one is parted at a clause, a space, or at worst between two graphemes. */
enum { MP_SENTENCE_MAX = 350 };

/* Markdown's six levels, and below them a line that is all in bold. */
enum { MP_HEADING_LEVELS = 7 };

typedef enum { MP_OPENS_NOTHING, MP_OPENS_LINE, MP_OPENS_PARAGRAPH } mp_opening;

typedef struct {
    mp_span text;
    mp_opening opens;
    int level;     /* Of a heading, from 1. Otherwise 0. */
    mp_span title; /* A heading without its marks. */
} mp_sentence;

/* A copy reads on from the same place. */
typedef struct {
    const char *at;
    const char *end;
    mp_opening next_opens; /* At least. */
    mp_span fence;         /* What opened the block of code that it is in, or empty. */
} mp_sentences;

mp_sentences mp_sentences_of(const char *text, size_t size);
bool mp_sentences_next(mp_sentences *reader, mp_sentence *sentence);

#endif

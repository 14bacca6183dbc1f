/* Parts a long text into passages: at headings, then at paragraphs, lines and sentences. */
#ifndef MP_PASSAGES_H
#define MP_PASSAGES_H

#include "base/buf.h"
#include "base/sentences.h"

/* In bytes, which follow tokens better than characters do from script to script. */
enum {
    MP_LONG_TEXT = 1000, /* A text of more than this has passages. */
    MP_PASSAGE_MAX = 700,
};

enum { MP_PASSAGES_MAX = 1 << 14, MP_PASSAGE_SENTENCES = 31, MP_PASSAGE_HEADINGS = 3 };

typedef struct {
    size_t number; /* From 0. */
    mp_span text;
    size_t heading_count;
    mp_span headings[MP_PASSAGE_HEADINGS]; /* The titles that it stands under, the nearest last. */
    size_t sentence_count;
    mp_span sentences[MP_PASSAGE_SENTENCES]; /* The last holds any further ones. */
} mp_passage;

typedef struct {
    const char *text;
    mp_sentences sentences;
    mp_span outline[MP_HEADING_LEVELS]; /* The title in force at each level, or empty. */
    size_t count;
} mp_passages;

/* Gives none for a text that is not long. */
mp_passages mp_passages_of(const char *text, size_t size);
bool mp_passages_next(mp_passages *reader, mp_passage *passage);

/* Appends its headings, as in "Pets > Food". */
void mp_passage_heading(const mp_passage *passage, mp_buf *out);

#endif

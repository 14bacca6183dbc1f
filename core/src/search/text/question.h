/* Reads a query into the terms to look up, and what else it says about the answer. */
#ifndef MP_QUESTION_H
#define MP_QUESTION_H

#include "base/buf.h"
#include "search/text/period.h"
#include "search/text/tokenizer.h"

/* A longer query is known by its start and its end. */
enum { MP_QUESTION_TERMS_MAX = 256 };

typedef enum {
    MP_TERM_ASKED,
    MP_TERM_VARIANT,  /* It stands in for one that is asked: another form, or what was meant. */
    MP_TERM_OPTIONAL, /* Another spelling, or a part. A memory without it lacks nothing. */
    MP_TERM_RELATED,  /* Not in the query. It moves hits up, but makes none. */
} mp_term_role;

typedef struct {
    char text[MP_WORD_MAX + 1];
    mp_term_role role;
    char word[MP_WORD_MAX + 1]; /* As the query has it. A variant has that of its term. */
    bool has_capital;
    float share; /* Of a variant: how much of that term's worth it has. */
} mp_term;

typedef struct {
    mp_buf terms; /* Of mp_term, each once, in byte order. */
    mp_periods periods;
    mp_languages languages;
    bool asks_when;
    bool is_about_user;
} mp_question;

/* Relative dates count from the wall time `now`. The caller frees `question`, also after a failure.
 */
bool mp_question_read(mp_question *question, const char *text, mp_time now, mp_error *err);

/* Adds a variant of `of`, unless the question has that term. It leaves the terms out of order.
 * False when memory has run out. */
bool mp_question_add_variant(mp_question *question, mp_term of, const char *text, float share);
void mp_question_sort(mp_question *question);

/* The place of the term that the one at `at` stands in for, or else `at`. */
size_t mp_question_original(const mp_question *question, size_t at);

/* How many of the terms that `a` asks for are in the text of `b`. */
size_t mp_question_overlap(const mp_question *a, const mp_question *b);

void mp_question_free(mp_question *question);

#endif

/* Reads a query into the terms to look up, and what else it says about the answer. */
#ifndef MP_QUESTION_H
#define MP_QUESTION_H

#include "base/buf.h"
#include "search/text/period.h"

/* A longer query is known by its start and its end. */
enum { MP_QUESTION_TERMS_MAX = 256 };

typedef enum {
    MP_TERM_ASKED,
    MP_TERM_OPTIONAL, /* Another spelling, or a part. A memory without it lacks nothing. */
    MP_TERM_RELATED,  /* Not in the query. It moves hits up, but makes none. */
} mp_term_role;

typedef struct {
    char text[MP_WORD_MAX + 1];
    mp_term_role role;
} mp_term;

typedef struct {
    mp_buf terms; /* Of mp_term, each once, in byte order. */
    mp_periods periods;
    bool asks_when;
    bool is_about_user;
} mp_question;

/* Relative dates count from `now`. The caller frees `question`, also after a failure. */
bool mp_question_read(mp_question *question, const char *text, mp_time now, mp_error *err);

/* How many of the terms that `a` asks for are in the text of `b`. */
size_t mp_question_overlap(const mp_question *a, const mp_question *b);

void mp_question_free(mp_question *question);

#endif

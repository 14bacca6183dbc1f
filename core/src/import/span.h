/* Finds where JSON values end, without building them. Places count from the window's start, and
 * nothing is taken from the source. */
#ifndef MP_SPAN_H
#define MP_SPAN_H

#include "import/source.h"

typedef enum { MP_SPAN_WHOLE, MP_SPAN_BROKEN, MP_SPAN_CUT, MP_SPAN_TOO_LARGE } mp_span_state;

typedef struct {
    mp_span_state state;
    size_t start;
    size_t end;
} mp_span;

typedef struct {
    mp_span key; /* With its quotes. */
    size_t value_start;
} mp_member;

/* The first place from `at` that is not white space. */
size_t mp_span_skip_space(mp_source *source, size_t at);

/* Looks no further than 32 MiB into the window. A whole span may still be invalid JSON. */
mp_span mp_span_value(mp_source *source, size_t at);

/* Reads an optional comma, a key and a colon. False if they are not there. */
bool mp_span_member(mp_source *source, size_t at, mp_member *member);

#endif

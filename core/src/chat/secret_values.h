/* What a run of characters looks like, whatever is said of it. */
#ifndef MP_SECRET_VALUES_H
#define MP_SECRET_VALUES_H

#include "chat/secret_kinds.h"

/* A run with no space, or what is in quotes. */
typedef struct {
    mp_span value; /* Without the marks around it. */
    bool is_quoted;
    bool ends_clause;
    bool ends_sentence;
    const char *next;
} mp_piece;

mp_piece mp_piece_read(const char *at);

bool mp_looks_like_code(mp_span value);
bool mp_looks_like_address(mp_span value);
bool mp_looks_technical(mp_span value);

/* As a password that a person thinks up, and as a key that a machine does. */
bool mp_looks_made_up(mp_span value);
bool mp_looks_random(mp_span value);

/* As "reports/2024/summary.pdf" is, or "user_profile_v2". */
bool mp_is_made_of_words(mp_span value);

static inline bool mp_is_number(mp_span value)
{
    return mp_span_count(value, MP_DIGITS) == value.size;
}

#endif

/* Inside secrets.c. Each of these looks at the start of a word, and gives the secret that starts
 * there or that the word announces, or an empty span. The text ends in a NUL. */
#ifndef MP_SECRET_KINDS_H
#define MP_SECRET_KINDS_H

#include "base/ascii.h"
#include "chat/words.h"

mp_span mp_secret_by_form(const char *text, const mp_plain_word *word);
mp_span mp_secret_by_name(const char *text, const mp_plain_word *word);

/* The whole of a text that answers a request for a password. */
mp_span mp_secret_in_reply(mp_span question, const char *text);

/* How many of its bytes are among `set`. */
size_t mp_span_count(mp_span span, const char *set);

/* Whether it stands for a secret that is not there: a variable, or "your-key-here". */
bool mp_is_placeholder(mp_span value);

#endif

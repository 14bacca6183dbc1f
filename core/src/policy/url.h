#ifndef MP_URL_H
#define MP_URL_H

#include "base/error.h"

/* Skips white space at both ends, and slashes at the end: returns the start and sets `*size`. */
const char *mp_url_trim(const char *text, size_t *size);

/* Accepts a base URL that a key may be sent to. It is stricter than any HTTP client's parser, so
 * that no driver can find another host in it than this did. `source` is its name in a refusal. */
bool mp_url_check(const char *text, const char *source, bool *is_loopback, mp_error *err);

#endif

#ifndef MP_URL_H
#define MP_URL_H

#include "base/error.h"

/* Skips white space at both ends, and slashes at the end: returns the start and sets `*size`. */
const char *mp_url_trim(const char *text, size_t *size);

typedef enum {
    MP_HTTP_REFUSED,
    MP_HTTP_NOT_ALLOWED, /* The same, where the setting `allow_http` would allow it. */
    MP_HTTP_ALLOWED,
} mp_plain_http;

/* Accepts a base URL that a key may be sent to. It is stricter than any HTTP client's parser, so
 * that no driver can find another host in it than this did. `source` is its name in a refusal.
 * `http` is the rule beyond loopback. Sets `*is_direct` if no proxy may be used. */
bool mp_url_check(const char *text, const char *source, mp_plain_http http, bool *is_direct,
                  mp_error *err);

/* Whether it is `?api-version=` and a version: the one query that an embedder's URL may have. */
bool mp_url_is_api_version(const char *query, size_t size);

#endif

#ifndef MP_URL_H
#define MP_URL_H

#include "base/error.h"

typedef struct {
    bool is_https;
    bool is_loopback;
} mp_url;

/* Accepts a base URL that a key may be sent to. It is stricter than any HTTP client's parser, so
 * that no driver can find another host in it than this did. `source` is its name in a refusal. */
bool mp_url_check(const char *text, const char *source, mp_url *url, mp_error *err);

#endif

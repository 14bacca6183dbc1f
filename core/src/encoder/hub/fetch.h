/* One file's requests to the hub, through its redirects. */
#ifndef MP_HUB_FETCH_H
#define MP_HUB_FETCH_H

#include "encoder/hub/hub.h"

/* Starts as zero, but for `hub`. */
typedef struct mp_fetch {
    const mp_hub *hub;
    mp_request request; /* Its URL stays where the redirects have led. */
    mp_response response;
    int redirects;
} mp_fetch;

/* Turns to that file, at the hub itself. */
void mp_fetch_aim(mp_fetch *fetch, const char *repository, const char *revision, const char *name);

/* Readies a request for those bytes, or with a `size` of 0 for the head alone. */
bool mp_fetch_ask(mp_fetch *fetch, int64_t offset, int64_t size, mp_error *err);

/* Turns to where a redirect leads, which must be https or the hub itself. */
bool mp_fetch_follow(mp_fetch *fetch, mp_error *err);

/* Copies a header of the answer, without its quotes. False if there is none that fits. */
bool mp_fetch_header(const mp_fetch *fetch, const char *name, char *value, size_t size);

/* Words an answer that is no use. Returns false. */
bool mp_fetch_fail(const mp_fetch *fetch, const char *name, mp_error *err);

void mp_fetch_free(mp_fetch *fetch);

#endif

/* Wakes a thread that polls `fd`: an eventfd on Linux, and a pipe elsewhere. */
#ifndef MP_NET_CURL_BELL_H
#define MP_NET_CURL_BELL_H

#include <stdbool.h>

typedef struct {
    int fd;
    int rope; /* What a ring writes to. */
} mp_bell;

bool mp_bell_open(mp_bell *bell);
void mp_bell_ring(mp_bell bell);
void mp_bell_silence(mp_bell bell);
/* Also takes a bell that failed to open. */
void mp_bell_close(mp_bell bell);

#endif

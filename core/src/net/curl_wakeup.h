/* Wakes a thread that polls `fd`: an eventfd on Linux, and a pipe elsewhere. */
#ifndef MP_NET_CURL_WAKEUP_H
#define MP_NET_CURL_WAKEUP_H

#include <stdbool.h>

typedef struct {
    int fd;
    int write_fd; /* The same as `fd`, unless it is a pipe. */
} mp_wakeup;

bool mp_wakeup_open(mp_wakeup *wakeup);
void mp_wakeup_signal(mp_wakeup wakeup);
void mp_wakeup_drain(mp_wakeup wakeup);
/* Also takes a wakeup that failed to open. */
void mp_wakeup_close(mp_wakeup wakeup);

#endif

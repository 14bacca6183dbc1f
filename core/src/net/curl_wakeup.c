#include "net/curl_wakeup.h"

#include <errno.h>
#include <stdint.h>
#ifdef __linux__
#include <sys/eventfd.h>
#endif

#include "base/descriptors.h"

bool mp_wakeup_open(mp_wakeup *wakeup)
{
#ifdef __linux__
    wakeup->fd = wakeup->write_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
#else
    int ends[2];
    *wakeup = mp_open_pipe(ends) ? (mp_wakeup){ends[0], ends[1]} : (mp_wakeup){-1, -1};
#endif
    return wakeup->fd >= 0;
}

/* One that is too full to take this is signalled already. */
void mp_wakeup_signal(mp_wakeup wakeup)
{
    const uint64_t one = 1;
    while (write(wakeup.write_fd, &one, sizeof one) < 0 && errno == EINTR)
        continue;
}

void mp_wakeup_drain(mp_wakeup wakeup)
{
    uint64_t counts[8];
    while (read(wakeup.fd, counts, sizeof counts) == (ssize_t)sizeof counts)
        continue;
}

void mp_wakeup_close(mp_wakeup wakeup)
{
    if (wakeup.write_fd != wakeup.fd)
        close(wakeup.write_fd);
    if (wakeup.fd >= 0)
        close(wakeup.fd);
}

#include "net/curl_bell.h"

#include <errno.h>
#include <stdint.h>
#ifdef __linux__
#include <sys/eventfd.h>
#endif

#include "base/descriptors.h"

bool mp_bell_open(mp_bell *bell)
{
#ifdef __linux__
    bell->fd = bell->rope = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
#else
    int ends[2];
    *bell = mp_open_pipe(ends) ? (mp_bell){ends[0], ends[1]} : (mp_bell){-1, -1};
#endif
    return bell->fd >= 0;
}

/* A bell too full to take this is ringing already. */
void mp_bell_ring(mp_bell bell)
{
    const uint64_t ring = 1;
    while (write(bell.rope, &ring, sizeof ring) < 0 && errno == EINTR)
        continue;
}

void mp_bell_silence(mp_bell bell)
{
    uint64_t rings[8];
    while (read(bell.fd, rings, sizeof rings) == (ssize_t)sizeof rings)
        continue;
}

void mp_bell_close(mp_bell bell)
{
    if (bell.rope != bell.fd)
        close(bell.rope);
    if (bell.fd >= 0)
        close(bell.fd);
}

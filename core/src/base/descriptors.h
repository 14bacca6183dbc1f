/* Descriptors that a program started by the host does not inherit. macOS cannot ask for that as
 * it makes a pipe or a socket, so there it is a second step. */
#ifndef MP_BASE_DESCRIPTORS_H
#define MP_BASE_DESCRIPTORS_H

#include <fcntl.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

/* Neither end blocks. */
static inline bool mp_open_pipe(int ends[2])
{
#ifdef __APPLE__
    if (pipe(ends) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        fcntl(ends[i], F_SETFL, O_NONBLOCK);
    }
    return true;
#else
    return pipe2(ends, O_NONBLOCK | O_CLOEXEC) == 0;
#endif
}

static inline int mp_open_socket(int family, int type, int protocol)
{
#ifdef __APPLE__
    int fd = socket(family, type, protocol);
    if (fd >= 0)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    return fd;
#else
    return socket(family, type | SOCK_CLOEXEC, protocol);
#endif
}

#endif

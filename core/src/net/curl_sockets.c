#include "net/curl_sockets.h"

#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/descriptors.h"

static struct pollfd *entries(const mp_buf *set)
{
    return MP_ITEMS(struct pollfd, *set);
}

static size_t count(const mp_buf *set)
{
    return MP_LENGTH(struct pollfd, *set);
}

/* Adds, changes or, with no events, removes an entry. */
static bool put(mp_buf *set, int fd, short events)
{
    struct pollfd entry = {.fd = fd, .events = events};
    for (size_t i = 0; i < count(set); i++) {
        if (entries(set)[i].fd != fd)
            continue;
        entries(set)[i] = events ? entry : entries(set)[count(set) - 1];
        if (!events)
            mp_buf_truncate(set, set->size - sizeof entry);
        return true;
    }
    if (events)
        mp_buf_add(set, &entry, sizeof entry);
    bool ok = !set->failed;
    set->failed = false;
    return ok;
}

static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)purpose;
    mp_sockets *sockets = context;
    int fd = mp_open_socket(address->family, address->socktype, address->protocol);
    if (fd < 0 || put(&sockets->open, fd, POLLIN))
        return fd;
    close(fd);
    return CURL_SOCKET_BAD;
}

static int close_socket(void *context, curl_socket_t fd)
{
    mp_sockets *sockets = context;
    put(&sockets->open, fd, 0);
    put(&sockets->watched, fd, 0);
    return close(fd);
}

bool mp_sockets_attach(mp_sockets *sockets, CURL *easy)
{
    return !libcurl.easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket) &&
           !libcurl.easy_setopt(easy, CURLOPT_OPENSOCKETDATA, sockets) &&
           !libcurl.easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket) &&
           !libcurl.easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, sockets);
}

bool mp_sockets_watch(mp_sockets *sockets, int fd, short events)
{
    /* Room for the copy is made now, so that waiting cannot fail. */
    if (events && sockets->polled.size <= sockets->watched.size &&
        !mp_buf_grow(&sockets->polled, sizeof(struct pollfd))) {
        sockets->polled.failed = false;
        return false;
    }
    return put(&sockets->watched, fd, events);
}

size_t mp_sockets_wait(mp_sockets *sockets, int timeout_ms)
{
    /* A copy, since acting on one socket changes which others are watched. */
    size_t ready = 0;
    if (poll(entries(&sockets->watched), (nfds_t)count(&sockets->watched), timeout_ms) <= 0)
        return 0;
    for (size_t i = 0; i < count(&sockets->watched); i++) {
        if (entries(&sockets->watched)[i].revents)
            entries(&sockets->polled)[ready++] = entries(&sockets->watched)[i];
    }
    return ready;
}

struct pollfd mp_sockets_ready(const mp_sockets *sockets, size_t index)
{
    return entries(&sockets->polled)[index];
}

static int local_port(int fd)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address;
    socklen_t size = sizeof address;
    memset(&address, 0, size);
    if (getsockname(fd, &address.any, &size) != 0)
        return -1;
    return ntohs(address.any.sa_family == AF_INET6 ? address.v6.sin6_port : address.v4.sin_port);
}

bool mp_sockets_has_input(mp_sockets *sockets, int port)
{
    struct pollfd *open = entries(&sockets->open);
    if (poll(open, (nfds_t)count(&sockets->open), 0) <= 0)
        return false;
    for (size_t i = 0; i < count(&sockets->open); i++) {
        if (open[i].revents && local_port(open[i].fd) == port)
            return true;
    }
    return false;
}

void mp_sockets_forget(mp_sockets *sockets)
{
    for (size_t i = 0; i < count(&sockets->open); i++)
        close(entries(&sockets->open)[i].fd);
    mp_buf_free(&sockets->open);
    mp_buf_free(&sockets->watched);
    mp_buf_free(&sockets->polled);
}

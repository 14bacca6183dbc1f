/* The sockets that libcurl has open, and the wait for them. For one thread at a time. */
#ifndef MP_CURL_SOCKETS_H
#define MP_CURL_SOCKETS_H

#include <poll.h>

#include "net/libcurl.h"

#include "base/buf.h"

/* Starts as {0}. Each member is an array of struct pollfd. */
typedef struct {
    mp_buf open;    /* Every connection, idle or not. */
    mp_buf watched; /* What libcurl waits for. */
    mp_buf polled;  /* Those that the last wait found ready. */
} mp_sockets;

/* Makes a transfer open and close its connections through `sockets`. */
bool mp_sockets_attach(mp_sockets *sockets, CURL *easy);

/* Sets the poll() events to wait for, or 0 for none. */
bool mp_sockets_watch(mp_sockets *sockets, int fd, short events);

/* Returns how many sockets are ready. mp_sockets_ready() gives each, until the next wait. */
size_t mp_sockets_wait(mp_sockets *sockets, int timeout_ms);
struct pollfd mp_sockets_ready(const mp_sockets *sockets, size_t index);

/* Whether anything, if only its end, waits to be read on the connection from this local port. */
bool mp_sockets_has_input(mp_sockets *sockets, int port);

/* Closes this process's descriptors, which leaves the connections whole for any other process. */
void mp_sockets_forget(mp_sockets *sockets);

#endif

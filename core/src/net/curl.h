/* The libcurl driver: one thread, started on first use, carries every client's requests over
 * connections that it keeps alive. */
#ifndef MP_CURL_H
#define MP_CURL_H

#include <sys/queue.h>

#include "net/exchange.h"

/* The caller owns it, sets the first three fields and zeroes the rest. */
typedef struct mp_transfer {
    const mp_request *request;
    mp_response *response;
    /* Runs once, on the driver's thread with none of its locks held. After that the driver never
     * touches the transfer. */
    void (*done)(struct mp_transfer *transfer);

    /* The driver's own. */
    TAILQ_ENTRY(mp_transfer) in_driver;
    void *state;
    bool is_cancelled;
} mp_transfer;

/* Sets up libcurl and its TLS library, which read the environment and register their teardown with
 * atexit(). So call it on a thread of the host's, once, before any transfer. */
bool mp_curl_set_up(mp_error *err);

/* Neither blocks, and the caller may hold a lock that `done` takes. False, and no `done`, if the
 * thread cannot be started. */
bool mp_curl_start(mp_transfer *transfer);

/* Closes the request, and `done` follows soon. Harmless when `done` is already on its way. */
void mp_curl_cancel(mp_transfer *transfer);

/* Joins the thread, so the caller must hold no lock that `done` takes. Transfers stand still, and
 * new ones only queue, until mp_curl_resume(). */
void mp_curl_pause(void);
void mp_curl_resume(void);

/* While paused, in the child of a fork or at exit: drops every transfer without calling `done`,
 * and every connection without a word to its peer, which may still be talking to the parent.
 * No other function here may be running. */
void mp_curl_forget(void);

#endif

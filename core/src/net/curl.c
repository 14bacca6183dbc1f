/* The driver's thread: takes transfers in, moves them along, and hands them back. */
#include "net/curl.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/thread.h"
#include "base/time.h"
#include "net/curl_attempt.h"
#include "net/curl_trust.h"
#include "net/curl_wakeup.h"

enum { MAX_KEPT_CONNECTIONS = 256 };

typedef TAILQ_HEAD(transfers, mp_transfer) transfers;

/* One process's libcurl. Only the thread touches it, or whoever has paused the thread. */
typedef struct engine {
    struct engine *forgotten; /* Never freed, and kept in reach so as not to pass for leaks. */
    CURLM *multi;
    mp_sockets sockets;
    transfers active;
    int64_t timer;    /* When libcurl next wants to run. */
    mp_wakeup wakeup; /* Wakes the thread. */
} engine;

/* Guards what follows, and each transfer's `is_cancelled`. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static engine *current;
static engine *forgotten;
static transfers arrivals = TAILQ_HEAD_INITIALIZER(arrivals);
static pthread_t thread;
static bool has_thread;
static bool has_cancellations;
static bool is_signalled;
static atomic_bool is_paused;

static int on_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *unused)
{
    (void)easy, (void)unused;
    engine *e = context;
    int events = (what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0);
    /* Reporting a failure would end every transfer. Unwatched, this one alone times out. */
    (void)mp_sockets_watch(&e->sockets, fd, (short)events);
    return 0;
}

static int on_timer(CURLM *multi, long wait_ms, void *context)
{
    (void)multi;
    engine *e = context;
    e->timer = wait_ms < 0 ? INT64_MAX : mp_time_monotonic() + wait_ms * MP_MILLISECOND;
    return 0;
}

static engine *new_engine(void)
{
    engine *e = calloc(1, sizeof *e);
    if (!e)
        return NULL;
    TAILQ_INIT(&e->active);
    e->timer = INT64_MAX;
    if (mp_wakeup_open(&e->wakeup) && mp_sockets_watch(&e->sockets, e->wakeup.fd, POLLIN))
        e->multi = libcurl.multi_init();
    if (!e->multi) {
        mp_wakeup_close(e->wakeup);
        mp_sockets_forget(&e->sockets);
        free(e);
        return NULL;
    }
    libcurl.multi_setopt(e->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    libcurl.multi_setopt(e->multi, CURLMOPT_SOCKETDATA, e);
    libcurl.multi_setopt(e->multi, CURLMOPT_TIMERFUNCTION, on_timer);
    libcurl.multi_setopt(e->multi, CURLMOPT_TIMERDATA, e);
    libcurl.multi_setopt(e->multi, CURLMOPT_MAXCONNECTS, (long)MAX_KEPT_CONNECTIONS);
    return e;
}

static void begin(engine *e, mp_transfer *transfer)
{
    mp_attempt *attempt = mp_attempt_new(transfer, &e->sockets);
    if (attempt && libcurl.multi_add_handle(e->multi, attempt->easy) == CURLM_OK) {
        transfer->state = attempt;
        TAILQ_INSERT_TAIL(&e->active, transfer, in_driver);
        return;
    }
    if (attempt)
        mp_attempt_conclude(attempt, CURLE_OUT_OF_MEMORY);
    mp_attempt_free(attempt);
    transfer->done(transfer);
}

/* Takes a transfer that has left `active` from libcurl, which closes it if it is unfinished. */
static void end(engine *e, mp_transfer *transfer, CURLcode result)
{
    mp_attempt *attempt = transfer->state;
    libcurl.multi_remove_handle(e->multi, attempt->easy);
    bool starts_again = attempt->met_stale_connection;
    if (!starts_again)
        mp_attempt_conclude(attempt, result);
    mp_attempt_free(attempt);
    transfer->state = NULL;
    if (starts_again) {
        pthread_mutex_lock(&lock);
        TAILQ_INSERT_HEAD(&arrivals, transfer, in_driver);
        pthread_mutex_unlock(&lock);
    } else {
        transfer->done(transfer);
    }
}

static void act(engine *e, curl_socket_t fd, int events)
{
    int count = 0;
    libcurl.multi_socket_action(e->multi, fd, events, &count);
    for (const CURLMsg *message; (message = libcurl.multi_info_read(e->multi, &count));) {
        char *attempt = NULL;
        libcurl.easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &attempt);
        mp_transfer *transfer = ((mp_attempt *)(void *)attempt)->transfer;
        TAILQ_REMOVE(&e->active, transfer, in_driver);
        end(e, transfer, message->data.result);
    }
}

static void end_cancelled(engine *e)
{
    transfers cancelled = TAILQ_HEAD_INITIALIZER(cancelled);
    pthread_mutex_lock(&lock);
    mp_transfer *transfer = has_cancellations ? TAILQ_FIRST(&e->active) : NULL;
    for (mp_transfer *next = NULL; transfer; transfer = next) {
        next = TAILQ_NEXT(transfer, in_driver);
        if (transfer->is_cancelled) {
            TAILQ_REMOVE(&e->active, transfer, in_driver);
            TAILQ_INSERT_TAIL(&cancelled, transfer, in_driver);
        }
    }
    has_cancellations = false;
    pthread_mutex_unlock(&lock);
    while ((transfer = TAILQ_FIRST(&cancelled))) {
        TAILQ_REMOVE(&cancelled, transfer, in_driver);
        end(e, transfer, CURLE_ABORTED_BY_CALLBACK);
    }
}

/* False once none is left. From then on, anything new signals the wakeup. */
static bool admit_one(engine *e)
{
    pthread_mutex_lock(&lock);
    mp_transfer *transfer = TAILQ_FIRST(&arrivals);
    bool is_cancelled = transfer && transfer->is_cancelled;
    if (transfer)
        TAILQ_REMOVE(&arrivals, transfer, in_driver);
    else
        is_signalled = false;
    pthread_mutex_unlock(&lock);
    if (is_cancelled) {
        transfer->response->delivery = MP_UNREACHABLE;
        transfer->done(transfer);
    } else if (transfer) {
        begin(e, transfer);
        act(e, CURL_SOCKET_TIMEOUT, 0);
    }
    return transfer != NULL;
}

static int time_to_wait(const engine *e)
{
    if (e->timer == INT64_MAX)
        return -1;
    int64_t wait = (e->timer - mp_time_monotonic() + MP_MILLISECOND - 1) / MP_MILLISECOND;
    return wait < 0 ? 0 : (int)(wait < INT32_MAX ? wait : INT32_MAX);
}

static void poll_sockets(engine *e, int timeout_ms)
{
    size_t count = mp_sockets_wait(&e->sockets, timeout_ms);
    for (size_t i = 0; i < count && !is_paused; i++) {
        struct pollfd ready = mp_sockets_ready(&e->sockets, i);
        if (ready.fd == e->wakeup.fd)
            mp_wakeup_drain(e->wakeup);
        else
            act(e, ready.fd,
                (ready.revents & ~POLLOUT ? CURL_CSELECT_IN : 0) |
                    (ready.revents & POLLOUT ? CURL_CSELECT_OUT : 0));
    }
    if (!is_paused && e->timer <= mp_time_monotonic()) {
        /* libcurl stays silent if its next time is unchanged, as it is after an early run. */
        long wait_ms = -1;
        act(e, CURL_SOCKET_TIMEOUT, 0);
        libcurl.multi_timeout(e->multi, &wait_ms);
        on_timer(e->multi, wait_ms, e);
    }
}

static void *drive(void *context)
{
    /* In batches, so that a flood of requests does not keep answers waiting. */
    enum { BATCH = 32 };
    engine *e = context;
    while (!is_paused) {
        int admitted = 0;
        while (admitted < BATCH && admit_one(e))
            admitted++;
        end_cancelled(e);
        poll_sockets(e, admitted == BATCH ? 0 : time_to_wait(e));
    }
    return NULL;
}

/* With the lock held. False if the thread should run, and cannot. */
static bool ensure_thread(void)
{
    if (current && !is_paused && !has_thread)
        has_thread = mp_thread_start(&thread, drive, current);
    return current && (is_paused || has_thread);
}

/* Unlocks first, or the thread would wake only to wait for the lock. */
static void unlock_and_wake(void)
{
    mp_wakeup wakeup = has_thread && !is_signalled ? current->wakeup : (mp_wakeup){-1, -1};
    is_signalled = true;
    pthread_mutex_unlock(&lock);
    if (wakeup.fd >= 0)
        mp_wakeup_signal(wakeup);
}

bool mp_curl_start(mp_transfer *transfer)
{
    pthread_mutex_lock(&lock);
    if (!current)
        current = new_engine();
    bool ok = ensure_thread();
    if (ok)
        TAILQ_INSERT_TAIL(&arrivals, transfer, in_driver);
    unlock_and_wake();
    return ok;
}

void mp_curl_cancel(mp_transfer *transfer)
{
    pthread_mutex_lock(&lock);
    transfer->is_cancelled = true;
    has_cancellations = true;
    ensure_thread();
    unlock_and_wake();
}

void mp_curl_pause(void)
{
    pthread_mutex_lock(&lock);
    bool must_join = has_thread;
    is_paused = true;
    has_thread = false;
    if (must_join)
        mp_wakeup_signal(current->wakeup);
    pthread_mutex_unlock(&lock);
    if (must_join)
        pthread_join(thread, NULL);
}

void mp_curl_resume(void)
{
    pthread_mutex_lock(&lock);
    is_paused = false;
    if (current && !(TAILQ_EMPTY(&arrivals) && TAILQ_EMPTY(&current->active)))
        ensure_thread();
    pthread_mutex_unlock(&lock);
}

/* Cleaning up would send TLS's close_notify down connections that the parent still uses. */
void mp_curl_forget(void)
{
    pthread_mutex_lock(&lock);
    TAILQ_INIT(&arrivals);
    if (current) {
        mp_wakeup_close(current->wakeup);
        mp_sockets_forget(&current->sockets);
        mp_trust_forget();
        current->forgotten = forgotten;
        forgotten = current;
        current = NULL;
    }
    pthread_mutex_unlock(&lock);
}

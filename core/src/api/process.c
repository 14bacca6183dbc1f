/* The library's one lock, and its conduct when the host forks or exits. */
#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <time.h>
#ifdef __APPLE__
#include <dlfcn.h>
#endif

#include "api/runtime.h"
#include "encoder/runner/encoder.h"
#include "net/curl.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t stopping = PTHREAD_MUTEX_INITIALIZER; /* One fork or exit at a time. */
static pthread_cond_t signal_to_workers;
static size_t signals_due;
static bool has_exited;

static void init_signal(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
#ifndef __APPLE__
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
#endif
    pthread_cond_init(&signal_to_workers, &attributes);
    pthread_condattr_destroy(&attributes);
}

static void stop(void)
{
    pthread_mutex_lock(&stopping);
    mp_curl_pause();
    mp_encoder_pause();
    pthread_mutex_lock(&lock);
    mp_workers_stop();
}

static void go_on(void)
{
    if (!has_exited) {
        mp_curl_resume();
        mp_encoder_resume();
        mp_workers_resume();
    }
    mp_unlock();
    pthread_mutex_unlock(&stopping);
}

/* A child inherits no threads, and SQLite loses its commits if it inherits a connection. So the
 * process forks with neither, and each side starts them again when it has a call. */
static void before_fork(void)
{
    stop();
    mp_pools_disconnect(MP_CLOSE_QUICK);
}

static void in_child(void)
{
    init_signal(); /* Another of the parent's threads may have been sending one. */
    mp_queues_leave_parent();
    mp_queues_mute(true);
    mp_curl_forget();
    mp_encoder_forget();
    mp_jobs_end();
    mp_pools_disconnect(MP_CLOSE_INHERITED);
    mp_queues_mute(has_exited);
    go_on();
}

/* A thread that ran on would meet libraries that exit() has already torn down. */
static void at_exit(void)
{
    pthread_mutex_lock(&lock);
    has_exited = true;
    mp_queues_mute(true);
    mp_jobs_cancel(NULL, 0);
    mp_unlock();
    stop();
    mp_curl_forget();
    mp_encoder_forget();
    mp_jobs_end();
    mp_pools_disconnect(MP_CLOSE_CLEAN);
    go_on();
}

static void set_up(void)
{
#ifdef __APPLE__
    /* What -z nodelete does elsewhere: the code must outlast its threads. */
    Dl_info library;
    if (dladdr(&lock, &library))
        (void)dlopen(library.dli_fname, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD | RTLD_NODELETE);
#endif
    init_signal();
    /* Without these no call may run, which is just how things stand after exit. */
    has_exited = sodium_init() < 0 || pthread_atfork(before_fork, go_on, in_child) != 0 ||
                 atexit(at_exit) != 0;
}

void mp_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    pthread_mutex_lock(&lock);
}

/* Signals go out after the lock is free, or a worker would wake only to wait for it. */
void mp_unlock(void)
{
    size_t signals = signals_due;
    signals_due = 0;
    pthread_mutex_unlock(&lock);
    for (; signals; signals--)
        pthread_cond_signal(&signal_to_workers);
}

/* Exit handlers run newest first, and ours must come before a TLS library's. */
static bool stay_first_at_exit(bool *is_done, mp_error *err)
{
    *is_done = *is_done || atexit(at_exit) == 0;
    return *is_done || mp_no_memory(err);
}

bool mp_process_set_up_curl(mp_error *err)
{
    static bool is_done;
    return has_exited || (mp_curl_set_up(err) && stay_first_at_exit(&is_done, err));
}

bool mp_process_set_up_remote(const mp_target *target, mp_error *err)
{
    static bool is_done;
    const mp_driver *driver = target->backend->driver;
    return has_exited || !driver || !driver->remote ||
           (driver->remote->check_location(target->location, err) &&
            stay_first_at_exit(&is_done, err));
}

bool mp_process_has_exited(void)
{
    return has_exited;
}

static struct timespec as_timespec(int64_t time)
{
    return (struct timespec){(time_t)(time / MP_SECOND), (long)(time % MP_SECOND * 1000)};
}

static void await_signal_until(int64_t until)
{
#ifdef __APPLE__
    /* A condition there cannot take the monotonic clock, but can wait for a length of time. */
    int64_t now = mp_time_monotonic();
    struct timespec length = as_timespec(until > now ? until - now : 0);
    pthread_cond_timedwait_relative_np(&signal_to_workers, &lock, &length);
#else
    struct timespec time = as_timespec(until);
    pthread_cond_timedwait(&signal_to_workers, &lock, &time);
#endif
}

void mp_await_signal(int64_t until)
{
    for (; signals_due; signals_due--)
        pthread_cond_signal(&signal_to_workers);
    if (until == INT64_MAX)
        pthread_cond_wait(&signal_to_workers, &lock);
    else
        await_signal_until(until);
}

void mp_signal_one(void)
{
    signals_due++;
}

void mp_signal_all(void)
{
    pthread_cond_broadcast(&signal_to_workers);
}

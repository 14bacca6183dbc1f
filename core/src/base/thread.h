#ifndef MP_THREAD_H
#define MP_THREAD_H

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

/* The thread blocks every signal, so the host's signals go to the host's threads, and a SIGPIPE
 * that it causes is never delivered. */
static inline bool mp_thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    enum { STACK_SIZE = 1 << 20 };
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t previous;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool has_started = pthread_create(thread, &attributes, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

/* Those that this thread may run on. */
static inline size_t mp_count_cores(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : (size_t)count;
}

#endif

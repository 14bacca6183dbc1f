/* A few threads, started when there is work for them. */
#include <pthread.h>
#include <sched.h>

#include "api/runtime.h"
#include "base/thread.h"

enum { MAX_WORKERS = 128 };

static pthread_t workers[MAX_WORKERS];
static size_t worker_count;
static size_t idle_count; /* Waiting for a signal, or still starting. */
static size_t watching_count;
static bool is_stopped;
static _Atomic int64_t awaited_since;

static void *work(void *unused)
{
    mp_lock();
    idle_count--;
    while (!is_stopped) {
        int64_t until = INT64_MAX;
        if (mp_work(&until))
            continue;
        bool is_watching = until <= mp_time_monotonic() + MP_SWEEP_INTERVAL;
        idle_count++;
        watching_count += is_watching;
        mp_await_signal(until);
        watching_count -= is_watching;
        idle_count--;
    }
    mp_unlock();
    return unused;
}

static void start_worker(void)
{
    if (mp_thread_start(&workers[worker_count], work, NULL)) {
        worker_count++;
        idle_count++;
    }
}

/* One for each core, and two for a sync and a long step. */
size_t mp_workers_capacity(void)
{
    enum { FEWEST = 4, MOST = 18 };
    static _Atomic size_t known;
    if (!known) {
        size_t wanted = mp_count_cores() + 2;
        known = wanted < FEWEST ? FEWEST : wanted < MOST ? wanted : MOST;
    }
    return known;
}

/* A thread that waits for a database does not count toward the capacity. One thread beyond the
 * capacity is allowed, so that a busy file leaves one for deadlines and other stores. */
bool mp_workers_wake(void)
{
    if (is_stopped)
        return true;
    if (idle_count)
        mp_signal_one();
    else if (worker_count < MAX_WORKERS &&
             worker_count <= mp_workers_capacity() + mp_remote_steps())
        start_worker();
    return worker_count > 0;
}

bool mp_workers_are_watching(void)
{
    return watching_count && !is_stopped;
}

void mp_workers_stop(void)
{
    size_t count = worker_count;
    is_stopped = true;
    atomic_store(&awaited_since, mp_time_monotonic());
    mp_signal_all();
    mp_unlock();
    for (size_t i = 0; i < count; i++)
        pthread_join(workers[i], NULL);
    mp_lock();
    /* A brief step may be running on one of the host's threads. */
    while (mp_is_stepping()) {
        mp_unlock();
        sched_yield();
        mp_lock();
    }
    worker_count = 0;
    atomic_store(&awaited_since, 0);
}

int64_t mp_workers_awaited_for(void)
{
    int64_t since = atomic_load(&awaited_since);
    return since ? mp_time_monotonic() - since : 0;
}

void mp_workers_resume(void)
{
    is_stopped = false;
    if (mp_has_work() && !mp_workers_wake())
        mp_jobs_cancel(NULL, 0);
}

/* The handles, and the threads that drive calls.
 *
 * One lock guards everything declared here, and is never held during a step. Functions in this
 * header expect it to be held, unless they say otherwise. */
#ifndef MP_RUNTIME_H
#define MP_RUNTIME_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "backends/own/embedding/health.h"
#include "call/call.h"
#include "mempin.h"

typedef struct mp_job mp_job;
typedef struct mp_pool mp_pool;
typedef TAILQ_HEAD(mp_jobs, mp_job) mp_jobs;

/* process.c. Taking the lock also sets the process up, the first time. */
void mp_lock(void);
void mp_unlock(void);
bool mp_process_has_exited(void);

/* On the thread that makes a client, so that they cannot race with that thread's exit(). */
bool mp_process_set_up_curl(mp_error *err);
bool mp_process_set_up_remote(const mp_target *target, mp_error *err);

/* Releases the lock until mp_signal_one() or _all(), or until the monotonic clock says `until`. */
void mp_await_signal(int64_t until);
void mp_signal_one(void);
void mp_signal_all(void);

/* event.c. None of these needs the lock. */
struct mempin_event {
    TAILQ_ENTRY(mempin_event) in_queue;
    uint64_t id;
    mp_buf text; /* Empty stands for the error "out of memory". */
};

/* Takes over `text`. Never NULL: with no memory it is a shared event that no queue may hold. */
mempin_event *mp_event_from(mp_buf *text);

/* order.c. The calls of one client or one domain that have not yet taken effect. Starts as zero. */
typedef enum { MP_READS_ONE, MP_WRITES_ONE, MP_READS_ANY, MP_WRITES_ANY, MP_UNREAD } mp_mode;

typedef struct mp_lane {
    mp_job *first, *last; /* The calls that wait, in order of arrival. */
    size_t admitted[MP_UNREAD];
    uint64_t last_round[2]; /* See fairness.c. */

    /* A client's writes that wait in a domain's lane. None of its later ones may go around them. */
    size_t held_writes;
    const struct mp_lane *held_in;
} mp_lane;

/* client.c */
struct mempin_client {
    mp_config config;
    mp_pool *pool;
    mp_lane lane;
    size_t references; /* The handle's, and one for each job. */
    size_t jobs;       /* In flight, not counting `close` and follow-ups. */
    bool is_closed;
    uint64_t close_id; /* Calls that came before that one go on, though they may start after it. */
    json_t *recalls;   /* Of a hosted service. Belongs to whoever has its pool's one slot. */
};

void mp_client_mark_closed(mempin_client *client);
void mp_client_release(mempin_client *client);

/* queue.c */
struct mempin_queue {
    TAILQ_ENTRY(mempin_queue) in_process;
    TAILQ_HEAD(, mempin_event) events;
    size_t jobs;
    int pipe[2];       /* Made when first asked for. Holds one byte while there are events. */
    bool is_announced; /* `wake` has run in this process since the queue was last empty. */
    void (*wake)(void *);
    void *wake_context;
};

void mp_queue_post(mempin_queue *queue, mempin_event *event);

/* Hosts are not woken in a child that is still inside fork(), or in a process that is exiting. */
void mp_queues_mute(bool muted);

/* The child of a fork shares its parent's pipes, and must not touch them. Nor was it woken. */
void mp_queues_leave_parent(void);

/* pool.c. The clients of one store or service share a pool. Each of its slots holds at most one
 * connection, and a call has a slot for one step at a time. */
typedef struct mp_pool_slot {
    TAILQ_ENTRY(mp_pool_slot) in_idle;
    mp_pool *pool;
    mp_link link; /* Belongs to whoever has the slot. */
    bool is_taken;
    bool is_idle;    /* Connected, and not taken. */
    bool is_opening; /* Its step began with no connection. */
    bool is_closing;
    int64_t close_at;
} mp_pool_slot;

struct mp_pool {
    TAILQ_ENTRY(mp_pool) in_process;
    _Atomic int64_t removals;
    mp_embedder_notes embedder_notes;
    mp_remote_notes remote_notes;
    size_t references;
    size_t open_clients;
    bool is_remote;
    bool is_concurrent; /* Its calls could overtake each other, and so go by lanes. */
    bool is_locked_out; /* Another process has kept its first writer waiting for a while. */
    bool was_reached;
    mp_jobs waiting;

    /* Writers. Only the first in a queue keeps trying. A file has one writer
     * and so one queue. A remote store has one writer for each domain, and so a queue for each.
     * Queues whose keys fall in one bucket share its list. */
    mp_jobs *buckets;
    size_t bucket_count;

    char *location;
    size_t slot_count;
    mp_pool_slot slots[];
};

mp_pool *mp_pool_join(const mp_target *target);
void mp_pool_leave(mp_pool *pool);

/* Whether one of its connections is being opened or closed, which may lock the store. */
bool mp_pool_is_changing(const mp_pool *pool);

/* NULL if all are taken. */
mp_pool_slot *mp_pool_take_slot(mp_pool *pool);
void mp_pool_slot_take(mp_pool_slot *slot);

/* May free the pool, if no client is left. */
void mp_pool_slot_release(mp_pool_slot *slot);

/* Closes the connections that no step has, releasing the lock meanwhile. `own` is the caller's
 * slot. False if another thread is closing one. */
bool mp_pool_finish(mp_pool_slot *own);

/* Whether that would have nothing to do. */
bool mp_pool_is_finished(const mp_pool_slot *own);

/* The idle slot whose connection should close first, and when, or NULL. */
mp_pool_slot *mp_pools_next_to_close(int64_t *when);

/* Only while no thread runs. In-memory stores stay open, since closing would lose them, and so
 * with MP_CLOSE_QUICK do remote ones, which a fork does not harm. */
void mp_pools_disconnect(mp_closing how);

/* scheduler.c */
uint64_t mp_job_submit(mempin_queue *queue, mempin_client *client, mp_call *call);

/* Cancels one of a queue's jobs or, with id 0, all of them and for good. NULL means any queue. */
void mp_jobs_cancel(mempin_queue *queue, uint64_t id);

/* Once libcurl and the encoder have forgotten their work: cancels every job, theirs included. */
void mp_jobs_end(void);

/* Does one piece of work and returns true, or says in `*idle_until` when to look again. */
bool mp_work(int64_t *idle_until);
bool mp_has_work(void);
bool mp_is_stepping(void);

/* Gives a slot to the call that has waited for one, or else back to its pool. */
void mp_slot_pass(mp_pool_slot *slot);

/* How many threads are in steps that mostly wait for a network. */
size_t mp_remote_steps(void);

/* Sees that a thread comes for the jobs that are ready, and that one watches the others' deadlines,
 * which it looks at this often. */
void mp_jobs_wake_worker(void);
#define MP_SWEEP_INTERVAL (20 * MP_MILLISECOND)

/* workers.c. How many steps that compute may run at once. Needs no lock. */
size_t mp_workers_capacity(void);

/* False if no thread runs and none can be started. */
bool mp_workers_wake(void);

/* Whether an idle thread will look at the deadlines soon, unasked. Never while stopped. */
bool mp_workers_are_watching(void);

/* Lets steps in progress end, and joins the threads, releasing the lock meanwhile. */
void mp_workers_stop(void);
void mp_workers_resume(void);

/* For how long mp_workers_stop() has been waiting, or 0. Needs no lock. */
int64_t mp_workers_awaited_for(void);

#endif

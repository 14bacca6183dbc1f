/* A job is a call with what the scheduler knows of it. */
#ifndef MP_JOB_H
#define MP_JOB_H

#include "api/runtime.h"
#include "encoder/runner/encoder.h"
#include "net/curl.h"

typedef enum {
    MP_HELD,     /* In a lane, behind a call that it must not overtake. */
    MP_WAITING,  /* For a slot. */
    MP_READY,    /* For a thread. It has a slot, unless its request is still to be read. */
    MP_RUNNING,  /* Its thread alone may touch its call, or end it. */
    MP_FETCHING, /* The same, with the libcurl driver in that thread's place. */
    MP_ENCODING, /* The same, with the encoder. */
    MP_SLEEPING, /* Until `wake_at`, or until the host answers its request. */
    MP_PARKED,   /* Until it is first in its write queue. */
} mp_job_state;

struct mp_job {
    TAILQ_ENTRY(mp_job) in_process;
    TAILQ_ENTRY(mp_job) in_state; /* Its pool's `waiting`, `ready` or `sleeping`. */
    TAILQ_ENTRY(mp_job) in_write_queue;
    mp_call *call;
    mempin_client *client;
    mp_pool_slot *slot;  /* While ready or running. */
    mempin_queue *queue; /* NULL once nobody listens. */
    mempin_event *reply; /* Made up front, so that a final event can always be posted. */
    mp_job_state state;
    mp_footprint footprint;
    mp_mode mode;
    mp_lane *lanes[2]; /* Its client's and perhaps its domain's, until it has taken effect. */
    size_t lanes_passed;
    mp_job *next_in_lane;
    bool holds_back_writes;
    uint64_t rounds[2]; /* Its places among those that wait for a slot, and to write. */
    bool has_stepped;   /* Further than to find that it is not its turn to write. */
    bool wants_lock;
    bool was_turned_away; /* In its last step, since another call of this process was writing. */
    int64_t busy_since;
    bool is_closing;
    bool is_awaited; /* By its client's `close`. */
    atomic_bool is_cancelled;
    int interruptions; /* Of its current step, by a fork. */
    int64_t deadline;  /* Its call's, for the threads that may not touch the call. */
    int64_t wake_at;   /* Also of one that is parked, and will not wait for ever. */
    int64_t pause;

    mp_transfer transfer;
    int64_t host_requests;
    bool awaits_host;
};

/* scheduler.c */
mp_job *mp_job_find(const mempin_queue *queue, uint64_t id);
void mp_job_sleep(mp_job *job, int64_t duration);

/* Schedules a job that has stopped waiting, or ends it if it is cancelled or too late. */
void mp_job_proceed(mp_job *job);

/* The same, and if a slot is free, takes its next step on this thread. */
void mp_job_proceed_here(mp_job *job);

/* order.c. Each of these may admit jobs, which mp_order_next() then gives once each. */
void mp_order_enter(mp_job *job);
void mp_order_note_read(mp_job *job);
void mp_order_leave(mp_job *job); /* Safe to repeat. */
mp_job *mp_order_next(void);

/* Its domain's, or else its client's. */
mp_lane *mp_order_lane_of(const mp_job *job);

/* fairness.c. These put a job into its pool's `waiting`, or into a file's write queue. */
void mp_queue_for_slot(mp_job *job);
void mp_queue_to_write(mp_job *job, mp_jobs *queue);

/* Says that a job has come to the front of one of those. */
void mp_note_served(const mp_job *job, bool is_writing);

/* group.c. Lets the writers behind `leader` add to its open transaction, and commits that. Returns
 * how many jobs are in the group. They are the first of the write queue, and are all running. */
size_t mp_group_gather(mp_job *leader, mp_step *last_step);

/* The next writer, if it could join the transaction of `job`. */
mp_job *mp_group_next(const mp_job *job);

/* write_queue.c. The first in the write queue that `job` is in or would join, or NULL. */
mp_job *mp_write_queue_first(const mp_job *job);

/* Both are safe to repeat. Leaving returns whichever job is first now, or NULL. */
void mp_write_queue_join(mp_job *job);
mp_job *mp_write_queue_leave(mp_job *job);

/* step.c. Releases the lock meanwhile. A call that has ended is gone from the job afterwards. */
mp_step mp_job_step(mp_job *job);

/* Writes the final event of a call that has ended, and frees the call. Needs no lock. */
void mp_job_take_reply(mp_job *job);

/* Posts an event that is not final, taking over `text`. False if it could not. */
bool mp_job_post(mp_job *job, mp_buf *text);

/* transport.c. Hands the call's request to libcurl or to the host. */
void mp_job_send(mp_job *job);

/* Hands the call's texts to the encoder. */
void mp_job_encode(mp_job *job);

#endif

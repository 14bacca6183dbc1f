/* Which call takes its next step, and when. A job that waits holds no thread and no lock, so it can
 * be cancelled or timed out at once, and other jobs go past it. */
#include <stdlib.h>

#include "api/job.h"

#define FIRST_PAUSE (MP_MILLISECOND / 2)
#define LONGEST_PAUSE (8 * MP_MILLISECOND)
#define LONGEST_REMOTE_PAUSE (250 * MP_MILLISECOND)

/* For this long a call that finds the store busy keeps later ones behind it. The time in which the
 * process's own connections open or close does not count. */
#define KEEPS_ORDER_FOR (50 * MP_MILLISECOND)

static mp_jobs jobs = TAILQ_HEAD_INITIALIZER(jobs);
static mp_jobs ready = TAILQ_HEAD_INITIALIZER(ready);
static mp_jobs sleeping = TAILQ_HEAD_INITIALIZER(sleeping);
static size_t job_count;
static size_t running_count;
static size_t remote_count;
static uint64_t last_id;
static int64_t next_sweep;
static uint64_t last_swept_id;
static bool is_in_use; /* Calls came between the last two sweeps, so more are likely. */

static void make_ready(mp_job *job)
{
    job->state = MP_READY;
    TAILQ_INSERT_TAIL(&ready, job, in_state);
}

static void request_slot(mp_job *job)
{
    mp_pool *pool = job->client->pool;
    job->slot = mp_pool_take_slot(pool);
    if (job->slot) {
        make_ready(job);
    } else {
        job->state = MP_WAITING;
        mp_queue_for_slot(job);
    }
}

void mp_slot_pass(mp_pool_slot *slot)
{
    mp_job *next = TAILQ_FIRST(&slot->pool->waiting);
    if (next) {
        TAILQ_REMOVE(&slot->pool->waiting, next, in_state);
        mp_note_served(next, false);
        next->slot = slot;
        make_ready(next);
    } else {
        mp_pool_slot_release(slot);
    }
}

void mp_job_sleep(mp_job *job, int64_t duration)
{
    job->wake_at = mp_time_monotonic() + duration;
    job->state = MP_SLEEPING;
    mp_job *earlier = TAILQ_LAST(&sleeping, mp_jobs);
    if (earlier && TAILQ_FIRST(&sleeping)->wake_at > job->wake_at)
        earlier = NULL;
    while (earlier && earlier->wake_at > job->wake_at)
        earlier = TAILQ_PREV(earlier, mp_jobs, in_state);
    if (earlier)
        TAILQ_INSERT_AFTER(&sleeping, earlier, job, in_state);
    else
        TAILQ_INSERT_HEAD(&sleeping, job, in_state);
}

static void pause_job(mp_job *job)
{
    int64_t longest = job->client->pool->is_remote ? LONGEST_REMOTE_PAUSE : LONGEST_PAUSE;
    job->pause = job->pause ? job->pause * 2 : FIRST_PAUSE;
    job->pause = job->pause < longest ? job->pause : longest;
    mp_job_sleep(job, job->pause);
}

static void join_write_queue(mp_job *job, void (*when_first)(mp_job *))
{
    mp_write_queue_join(job);
    if (mp_write_queue_first(job) == job)
        when_first(job);
    else
        job->state = MP_PARKED;
}

static void leave_write_queue(mp_job *job)
{
    mp_job *first = mp_write_queue_leave(job);
    if (first && first->state == MP_PARKED)
        request_slot(first);
}

/* Reads go past a write that waits for another process. It takes a step even so, since it may be
 * one that is refused, and need not wait at all. */
static void step_aside(mp_job *job)
{
    mp_order_leave(job);
    if (job->state == MP_PARKED && !job->has_stepped)
        request_slot(job);
}

/* With several slots, writes would pass each other, and could take up all of them. */
static void start_admitted(void)
{
    for (mp_job *job = NULL; (job = mp_order_next());) {
        const mp_pool *pool = job->client->pool;
        if (job->footprint.writes && (!pool->is_remote || job->footprint.may_be_in_one))
            join_write_queue(job, request_slot);
        else
            request_slot(job);
        if (pool->is_remote)
            mp_order_leave(job);
        else if (pool->is_locked_out && job->state == MP_PARKED)
            step_aside(job);
    }
}

static void retire(mp_job *job)
{
    leave_write_queue(job);
    mp_order_leave(job);
    start_admitted();
    TAILQ_REMOVE(&jobs, job, in_process);
    job_count--;
    job->client->jobs -= job->is_awaited;
    if (job->queue) {
        job->queue->jobs--;
        mp_queue_post(job->queue, job->reply);
    } else {
        mempin_event_free(job->reply);
    }
    mp_client_release(job->client);
    free(job);
}

/* Ends a job that no thread and no driver holds. */
static void abandon(mp_job *job, mp_code why)
{
    mp_pool *pool = job->client->pool;
    if (job->state == MP_WAITING) {
        TAILQ_REMOVE(&pool->waiting, job, in_state);
    } else if (job->state == MP_SLEEPING) {
        TAILQ_REMOVE(&sleeping, job, in_state);
    } else if (job->state == MP_READY) {
        TAILQ_REMOVE(&ready, job, in_state);
        if (job->slot)
            mp_slot_pass(job->slot);
    }
    mp_call_abandon(job->call, why);
    mp_job_take_reply(job);
    retire(job);
}

/* False if the job has ended, and is gone. */
static bool proceed(mp_job *job)
{
    if (job->state == MP_SLEEPING)
        TAILQ_REMOVE(&sleeping, job, in_state);
    job->state = MP_PARKED;
    job->awaits_host = false;
    bool is_cancelled = atomic_load(&job->is_cancelled);
    bool goes_on = !is_cancelled && job->deadline > mp_time_monotonic();
    if (goes_on)
        request_slot(job);
    else
        abandon(job, is_cancelled ? MP_CANCELLED : MP_TIMEOUT);
    return goes_on;
}

void mp_job_proceed(mp_job *job)
{
    proceed(job);
}

/* A job that a thread, libcurl or the encoder has ends only when that hands it back. */
static void stop_job(mp_job *job, mp_code why)
{
    if (why == MP_CANCELLED)
        atomic_store(&job->is_cancelled, true);
    if (job->state == MP_FETCHING)
        mp_curl_cancel(&job->transfer);
    else if (job->state == MP_ENCODING)
        mp_encoder_cancel(mp_call_encoding(job->call));
    else if (job->state != MP_RUNNING)
        abandon(job, why);
}

void mp_jobs_wake_worker(void)
{
    bool is_urgent = !TAILQ_EMPTY(&ready) || !TAILQ_EMPTY(&sleeping);
    if (is_urgent || (job_count > running_count && !mp_workers_are_watching()))
        mp_workers_wake();
}

static void run(mp_job *job);

static void enter(mp_job *job)
{
    mempin_client *client = job->client;
    bool is_close = mp_call_is_close(job->call);
    /* At once, since a later call may get its first step before this one does. */
    if (is_close && !client->is_closed) {
        client->close_id = job->reply->id;
        mp_client_mark_closed(client);
    }
    if (is_close || !client->pool->is_concurrent) {
        request_slot(job);
        return;
    }
    if (!mp_call_is_read(job->call))
        make_ready(job);
    mp_order_enter(job);
    start_admitted();
}

/* Whether waking a thread for its first step would cost more than the step. */
static bool is_brief(const mp_job *job)
{
    if (mp_call_is_close(job->call) && job->client->jobs == 1 && mp_pool_is_finished(job->slot))
        return true;
    return mp_call_is_brief(job->call) && mp_workers_are_watching();
}

uint64_t mp_job_submit(mempin_queue *queue, mempin_client *client, mp_call *call)
{
    mp_job *job = calloc(1, sizeof *job);
    mempin_event *reply = calloc(1, sizeof *reply);
    if (!job || !reply) {
        free(job);
        free(reply);
        mp_call_free(call);
        return 0;
    }
    uint64_t id = reply->id = ++last_id;
    *job = (mp_job){.call = call, .client = client, .queue = queue, .reply = reply};
    mp_call_start_clock(call);
    job->deadline = mp_call_deadline(call);
    TAILQ_INSERT_TAIL(&jobs, job, in_process);
    job_count++;
    queue->jobs++;
    job->is_awaited = !mp_call_is_follow_up(call);
    client->jobs += job->is_awaited;
    client->references++;
    enter(job);
    if (mp_process_has_exited()) {
        abandon(job, MP_CLOSED);
    } else if (job->state == MP_READY && is_brief(job)) {
        run(job);
        mp_jobs_wake_worker();
    } else if ((job->state == MP_READY || !mp_workers_are_watching()) && !mp_workers_wake()) {
        abandon(job, MP_OUT_OF_MEMORY);
    }
    return id;
}

mp_job *mp_job_find(const mempin_queue *queue, uint64_t id)
{
    mp_job *job = TAILQ_FIRST(&jobs);
    while (job && job->reply->id != id)
        job = TAILQ_NEXT(job, in_process);
    return job && queue && job->queue == queue ? job : NULL;
}

void mp_jobs_cancel(mempin_queue *queue, uint64_t id)
{
    mp_job *job = id ? mp_job_find(queue, id) : TAILQ_FIRST(&jobs);
    for (mp_job *next = NULL; job; job = next) {
        next = id ? NULL : TAILQ_NEXT(job, in_process);
        if (queue && job->queue != queue)
            continue;
        if (queue && !id)
            job->queue = NULL;
        stop_job(job, MP_CANCELLED);
    }
    if (!TAILQ_EMPTY(&ready))
        mp_workers_wake();
}

void mp_jobs_end(void)
{
    while (!TAILQ_EMPTY(&jobs))
        abandon(TAILQ_FIRST(&jobs), MP_CANCELLED);
}

static void wait_for_lock(mp_job *job)
{
    int64_t patience = mp_call_sleep_time(job->call);
    job->wake_at = patience ? mp_time_monotonic() + patience : 0;
    join_write_queue(job, job->was_turned_away ? request_slot : pause_job);
}

static void follow_up(mp_job *job, mp_step step)
{
    if (step == MP_STEP_MORE) {
        job->pause = 0;
        job->interruptions = 0;
    }
    if (step == MP_STEP_MORE || step == MP_STEP_STOPPED || atomic_load(&job->is_cancelled))
        mp_job_proceed(job);
    else if (step == MP_STEP_HTTP)
        mp_job_send(job);
    else if (step == MP_STEP_ENCODE)
        mp_job_encode(job);
    else if (step == MP_STEP_SLEEP)
        mp_job_sleep(job, mp_call_sleep_time(job->call));
    else if (step == MP_STEP_LOCKED)
        wait_for_lock(job);
    else
        pause_job(job);
}

/* Once another process has kept the lock for a while, reads go past the writes that wait for it. */
static void update_order(mp_job *job, mp_step step)
{
    mp_pool *pool = job->client->pool;
    bool is_held_up = step == MP_STEP_LOCKED || step == MP_STEP_RETRY;
    if (job->was_turned_away && is_held_up) {
        if (!job->footprint.writes)
            mp_order_leave(job);
        return;
    }
    int64_t now = mp_time_monotonic();
    bool starts_anew = !job->busy_since || mp_pool_is_changing(pool);
    job->busy_since = !is_held_up ? 0 : starts_anew ? now : job->busy_since;
    if (is_held_up && now - job->busy_since < KEEPS_ORDER_FOR && !pool->is_locked_out)
        return;
    mp_order_leave(job);
    if (!job->wants_lock || pool->is_remote)
        return;
    bool was_locked_out = pool->is_locked_out;
    pool->is_locked_out = step == MP_STEP_LOCKED;
    for (mp_job *next = job; next && pool->is_locked_out && !was_locked_out;
         next = TAILQ_NEXT(next, in_write_queue))
        step_aside(next);
}

static void end_step(mp_job *job, mp_step step)
{
    job->interruptions += step == MP_STEP_STOPPED;
    /* One that gave way to a fork keeps its places. */
    if (step != MP_STEP_STOPPED)
        update_order(job, step);
    if (step != MP_STEP_LOCKED && step != MP_STEP_STOPPED)
        leave_write_queue(job);
    start_admitted();
    if (job->call)
        follow_up(job, step);
    else
        retire(job);
}

/* Each member but perhaps the last has yet to learn how the commit ended. */
static void run_group(mp_job *job)
{
    mp_step last_step = MP_STEP_GROUPED;
    for (size_t left = mp_group_gather(job, &last_step); left; left--) {
        mp_job *next = TAILQ_NEXT(job, in_write_queue);
        mp_step step = left > 1 || last_step == MP_STEP_GROUPED ? mp_job_step(job) : last_step;
        if (left == 1)
            mp_slot_pass(job->slot);
        end_step(job, step);
        job = next;
    }
}

static void read_request(mp_job *job)
{
    mp_unlock();
    mp_call_read(job->call);
    mp_lock();
    job->deadline = mp_call_deadline(job->call);
    job->state = MP_HELD;
    if (atomic_load(&job->is_cancelled)) {
        abandon(job, MP_CANCELLED);
    } else {
        mp_order_note_read(job);
        start_admitted();
    }
}

static void take_step(mp_job *job)
{
    mp_pool_slot *slot = job->slot;
    bool is_remote = slot->pool->is_remote;
    slot->link.group = !job->has_stepped && mp_group_next(job) ? MP_GROUP_OFFERED : MP_NO_GROUP;
    slot->is_opening = !slot->link.db;
    remote_count += is_remote;
    mp_jobs_wake_worker();
    mp_step step = mp_job_step(job);
    slot->is_opening = false;
    remote_count -= is_remote;
    if (step == MP_STEP_GROUPED) {
        run_group(job);
    } else if (step == MP_STEP_STOPPED && !atomic_load(&job->is_cancelled) &&
               mp_time_monotonic() < job->deadline) {
        job->interruptions++;
        make_ready(job); /* It gave way to a fork, and keeps its slot. */
    } else {
        mp_slot_pass(slot);
        end_step(job, step);
    }
}

/* Another thread keeps watch over the other jobs, however long this takes. */
static void run(mp_job *job)
{
    TAILQ_REMOVE(&ready, job, in_state);
    job->state = MP_RUNNING;
    running_count++;
    if (job->slot) {
        take_step(job);
    } else {
        mp_jobs_wake_worker();
        read_request(job);
    }
    running_count--;
}

void mp_job_proceed_here(mp_job *job)
{
    if (proceed(job) && job->state == MP_READY)
        run(job);
}

static void run_timers(int64_t now)
{
    while (!TAILQ_EMPTY(&sleeping) && TAILQ_FIRST(&sleeping)->wake_at <= now)
        mp_job_proceed(TAILQ_FIRST(&sleeping));
    if (now < next_sweep)
        return;
    next_sweep = now + MP_SWEEP_INTERVAL;
    is_in_use = last_id != last_swept_id;
    last_swept_id = last_id;
    for (mp_job *job = TAILQ_FIRST(&jobs), *next = NULL; job; job = next) {
        next = TAILQ_NEXT(job, in_process);
        if (job->deadline <= now) {
            stop_job(job, MP_TIMEOUT);
        } else if (job->state == MP_PARKED && job->wake_at && job->wake_at <= now) {
            leave_write_queue(job);
            request_slot(job);
        }
    }
}

static void close_connection(mp_pool_slot *slot)
{
    mp_pool_slot_take(slot);
    slot->is_closing = true;
    mp_jobs_wake_worker();
    mp_unlock();
    mp_link_disconnect(&slot->link, MP_CLOSE_CLEAN);
    mp_lock();
    slot->is_closing = false;
    mp_slot_pass(slot);
}

bool mp_work(int64_t *idle_until)
{
    int64_t now = mp_time_monotonic();
    run_timers(now);
    mp_pool_slot *slot = mp_pools_next_to_close(idle_until);
    if (slot && *idle_until <= now) {
        close_connection(slot);
        return true;
    }
    if (!TAILQ_EMPTY(&ready)) {
        run(TAILQ_FIRST(&ready));
        return true;
    }
    if ((job_count > running_count || is_in_use) && next_sweep < *idle_until)
        *idle_until = next_sweep;
    if (!TAILQ_EMPTY(&sleeping) && TAILQ_FIRST(&sleeping)->wake_at < *idle_until)
        *idle_until = TAILQ_FIRST(&sleeping)->wake_at;
    return false;
}

bool mp_has_work(void)
{
    return job_count > 0;
}

bool mp_is_stepping(void)
{
    return running_count > 0;
}

size_t mp_remote_steps(void)
{
    return remote_count;
}

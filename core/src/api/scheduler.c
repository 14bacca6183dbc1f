/* Which call takes its next step, and when. A job that waits holds no thread and no lock, so it can
 * be cancelled or timed out at once, and other jobs go past it. */
#include <stdlib.h>

#include "api/job.h"

#define FIRST_PAUSE (MP_MILLISECOND / 2)
#define LONGEST_PAUSE (8 * MP_MILLISECOND)
#define LONGEST_REMOTE_PAUSE (250 * MP_MILLISECOND)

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
        TAILQ_INSERT_TAIL(&pool->waiting, job, in_state);
    }
}

static void pass_slot(mp_pool_slot *slot)
{
    mp_job *next = TAILQ_FIRST(&slot->pool->waiting);
    if (next) {
        TAILQ_REMOVE(&slot->pool->waiting, next, in_state);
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

static void retire(mp_job *job)
{
    leave_write_queue(job);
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
        pass_slot(job->slot);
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

/* One that is held ends when its holder lets go. */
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

/* With several slots, writes to one domain would pass each other, and could take up all of them. */
static void enter(mp_job *job)
{
    if (job->client->pool->is_remote && mp_call_may_write(job->call, &job->write_key))
        join_write_queue(job, request_slot);
    else
        request_slot(job);
}

/* Whether waking a thread for its first step would cost more than the step. */
static bool is_brief(const mp_job *job)
{
    const mp_link *link = &job->slot->link;
    if (mp_call_is_close(job->call) && job->client->jobs == 1 && !link->db &&
        !link->was_closed_quickly)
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
    } else if (!mp_workers_wake()) {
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
        join_write_queue(job, pause_job);
    else
        pause_job(job);
}

static void run(mp_job *job)
{
    TAILQ_REMOVE(&ready, job, in_state);
    job->state = MP_RUNNING;
    /* Another thread keeps watch over the other jobs, however long this step takes. */
    running_count++;
    remote_count += job->client->pool->is_remote;
    mp_jobs_wake_worker();
    mp_step step = mp_job_step(job);
    running_count--;
    remote_count -= job->client->pool->is_remote;
    job->interruptions += step == MP_STEP_STOPPED;
    if (step == MP_STEP_STOPPED && !atomic_load(&job->is_cancelled) &&
        mp_time_monotonic() < job->deadline) {
        make_ready(job); /* It gave way to a fork, and keeps its slot. */
        return;
    }
    pass_slot(job->slot);
    if (step != MP_STEP_LOCKED)
        leave_write_queue(job);
    if (job->call)
        follow_up(job, step);
    else
        retire(job);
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
        if (job->deadline <= now)
            stop_job(job, MP_TIMEOUT);
    }
}

static void close_connection(mp_pool_slot *slot)
{
    mp_pool_slot_take(slot);
    mp_jobs_wake_worker();
    mp_unlock();
    mp_link_disconnect(&slot->link, MP_CLOSE_CLEAN);
    mp_lock();
    pass_slot(slot);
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

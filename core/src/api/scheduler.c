/* Which call takes its next step, and when. A job that waits holds no thread and no lock, so it can
 * be cancelled or timed out at once, and other jobs go past it. */
#include <stdlib.h>

#include "api/runtime.h"

#define SWEEP_INTERVAL (20 * MP_MILLISECOND)
#define FIRST_PAUSE (MP_MILLISECOND / 2)
#define LONGEST_PAUSE (8 * MP_MILLISECOND)

typedef enum {
    WAITING,  /* For its lane. */
    READY,    /* Has its lane, and waits for a thread. */
    RUNNING,  /* Its thread alone may touch its call, or end it. */
    SLEEPING, /* Until `wake_at`. */
    PARKED,   /* Until it is first in line for the write lock. */
} job_state;

struct mp_job {
    TAILQ_ENTRY(mp_job) in_process;
    TAILQ_ENTRY(mp_job) in_state; /* Its lane's `waiting`, `ready` or `sleeping`. */
    TAILQ_ENTRY(mp_job) in_lock_line;
    mp_call *call;
    mempin_client *client;
    mempin_queue *queue; /* NULL once nobody listens. */
    mempin_event *reply; /* Made up front, so that a final event can always be posted. */
    job_state state;
    bool has_started;
    bool wants_lock;
    bool is_closing;
    atomic_bool is_cancelled;
    int64_t deadline;
    int64_t wake_at;
    int64_t pause;
};

static mp_jobs jobs = TAILQ_HEAD_INITIALIZER(jobs);
static mp_jobs ready = TAILQ_HEAD_INITIALIZER(ready);
static mp_jobs sleeping = TAILQ_HEAD_INITIALIZER(sleeping);
static size_t job_count;
static size_t running_count;
static uint64_t last_id;
static int64_t next_sweep;

static void make_ready(mp_job *job)
{
    job->state = READY;
    TAILQ_INSERT_TAIL(&ready, job, in_state);
}

static void ask_for_turn(mp_job *job)
{
    mp_lane *lane = job->client->lane;
    if (lane->is_taken) {
        job->state = WAITING;
        TAILQ_INSERT_TAIL(&lane->waiting, job, in_state);
    } else {
        mp_lane_take(lane);
        make_ready(job);
    }
}

static void pass_turn(mp_lane *lane)
{
    mp_job *next = TAILQ_FIRST(&lane->waiting);
    if (next) {
        TAILQ_REMOVE(&lane->waiting, next, in_state);
        make_ready(next);
    } else {
        mp_lane_give_back(lane);
    }
}

static void pause_job(mp_job *job)
{
    job->pause = job->pause ? job->pause * 2 : FIRST_PAUSE;
    job->pause = job->pause < LONGEST_PAUSE ? job->pause : LONGEST_PAUSE;
    job->wake_at = mp_time_monotonic() + job->pause;
    job->state = SLEEPING;
    mp_job *later = TAILQ_FIRST(&sleeping);
    while (later && later->wake_at <= job->wake_at)
        later = TAILQ_NEXT(later, in_state);
    if (later)
        TAILQ_INSERT_BEFORE(later, job, in_state);
    else
        TAILQ_INSERT_TAIL(&sleeping, job, in_state);
}

static void join_lock_line(mp_job *job)
{
    mp_jobs *line = &job->client->lane->wanting_lock;
    if (!job->wants_lock)
        TAILQ_INSERT_TAIL(line, job, in_lock_line);
    job->wants_lock = true;
    if (TAILQ_FIRST(line) == job)
        pause_job(job);
    else
        job->state = PARKED;
}

static void leave_lock_line(mp_job *job)
{
    mp_jobs *line = &job->client->lane->wanting_lock;
    if (!job->wants_lock)
        return;
    job->wants_lock = false;
    TAILQ_REMOVE(line, job, in_lock_line);
    mp_job *first = TAILQ_FIRST(line);
    if (first && first->state == PARKED)
        ask_for_turn(first);
}

/* Neither of these two needs the lock. */
static void take_reply(mp_job *job)
{
    mp_call_write_reply(job->call, &job->reply->text);
    mp_call_free(job->call);
    job->call = NULL;
}

static bool should_stop(void *context)
{
    mp_job *job = context;
    return atomic_load(&job->is_cancelled) || mp_time_monotonic() >= job->deadline;
}

static void retire(mp_job *job)
{
    leave_lock_line(job);
    TAILQ_REMOVE(&jobs, job, in_process);
    job_count--;
    job->client->jobs -= !job->is_closing;
    if (job->queue) {
        job->queue->jobs--;
        mp_queue_post(job->queue, job->reply);
    } else {
        mempin_event_free(job->reply);
    }
    mp_client_release(job->client);
    free(job);
}

/* Ends a job that is not running. */
static void abandon(mp_job *job, mp_code why)
{
    mp_lane *lane = job->client->lane;
    if (job->state == WAITING) {
        TAILQ_REMOVE(&lane->waiting, job, in_state);
    } else if (job->state == SLEEPING) {
        TAILQ_REMOVE(&sleeping, job, in_state);
    } else if (job->state == READY) {
        TAILQ_REMOVE(&ready, job, in_state);
        pass_turn(lane);
    }
    mp_call_abandon(job->call, why);
    take_reply(job);
    retire(job);
}

static void renew_deadline(mp_job *job)
{
    job->deadline = mp_time_monotonic() + job->client->config.deadline_ms * MP_MILLISECOND;
    job->pause = 0;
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
    renew_deadline(job);
    TAILQ_INSERT_TAIL(&jobs, job, in_process);
    job_count++;
    queue->jobs++;
    client->jobs++;
    client->references++;
    ask_for_turn(job);
    if (mp_process_has_exited())
        abandon(job, MP_CLOSED);
    else if (!mp_workers_summon())
        abandon(job, MP_OUT_OF_MEMORY);
    return id;
}

void mp_jobs_cancel(mempin_queue *queue, uint64_t id)
{
    for (mp_job *job = TAILQ_FIRST(&jobs), *next = NULL; job; job = next) {
        next = TAILQ_NEXT(job, in_process);
        if ((queue && job->queue != queue) || (id && job->reply->id != id))
            continue;
        if (queue && !id)
            job->queue = NULL;
        if (job->state == RUNNING)
            atomic_store(&job->is_cancelled, true);
        else
            abandon(job, MP_CANCELLED);
        if (id)
            break;
    }
    if (!TAILQ_EMPTY(&ready))
        mp_workers_summon();
}

/* `close` waits for the client's other calls. The last client to close takes the connection with
 * it, so that the file can then be copied or replaced. */
static mp_step close_client(mp_job *job)
{
    mempin_client *client = job->client;
    client->jobs -= !job->is_closing;
    job->is_closing = true;
    job->deadline = INT64_MAX;
    mp_client_mark_closed(client);
    if (client->jobs)
        return MP_STEP_RETRY;
    bool is_last = !client->lane->open_clients;
    mp_unlock();
    if (is_last)
        mp_link_finish(&client->lane->link);
    take_reply(job);
    mp_lock();
    return MP_STEP_DONE;
}

static void post_progress(mp_job *job, mp_buf *text)
{
    mempin_event *event = job->queue && text->size && !text->failed ? malloc(sizeof *event) : NULL;
    if (!event) {
        mp_buf_free(text);
        return;
    }
    *event = (mempin_event){.id = job->reply->id, .text = *text};
    mp_queue_post(job->queue, event);
}

/* Releases the lock for the step. A call that has ended is gone from the job afterwards. */
static mp_step take_step(mp_job *job)
{
    mp_lane *lane = job->client->lane;
    mp_job *first_for_lock = TAILQ_FIRST(&lane->wanting_lock);
    mp_buf progress = {0};
    lane->link.should_stop = should_stop;
    lane->link.stop_context = job;
    lane->link.has_writer_ahead = first_for_lock && first_for_lock != job;
    bool is_refused = job->client->is_closed && !job->has_started;
    job->has_started = true;
    mp_unlock();

    mp_step step =
        is_refused ? mp_call_step_closed(job->call) : mp_call_step(job->call, &lane->link);
    if (step == MP_STEP_FAILED && mp_call_was_interrupted(job->call))
        mp_call_abandon(job->call, atomic_load(&job->is_cancelled) ? MP_CANCELLED : MP_TIMEOUT);
    mp_call_write_progress(job->call, &progress);
    if (step == MP_STEP_DONE || step == MP_STEP_FAILED)
        take_reply(job);

    mp_lock();
    post_progress(job, &progress);
    return step;
}

static void run(mp_job *job)
{
    TAILQ_REMOVE(&ready, job, in_state);
    job->state = RUNNING;
    /* Another thread keeps watch over the other jobs, however long this step takes. */
    if (++running_count < job_count)
        mp_workers_summon();
    mp_step step = job->is_closing ? MP_STEP_CLOSE : take_step(job);
    if (step == MP_STEP_CLOSE)
        step = close_client(job);
    running_count--;
    if (step != MP_STEP_LOCKED)
        leave_lock_line(job);
    pass_turn(job->client->lane);

    if (!job->call) {
        retire(job);
    } else if (atomic_load(&job->is_cancelled)) {
        abandon(job, MP_CANCELLED);
    } else if (step == MP_STEP_MORE) {
        renew_deadline(job);
        ask_for_turn(job);
    } else if (step == MP_STEP_LOCKED) {
        join_lock_line(job);
    } else {
        pause_job(job);
    }
}

static void attend_to_clocks(int64_t now)
{
    for (mp_job *job = TAILQ_FIRST(&sleeping); job && job->wake_at <= now;
         job = TAILQ_FIRST(&sleeping)) {
        TAILQ_REMOVE(&sleeping, job, in_state);
        ask_for_turn(job);
    }
    if (now < next_sweep)
        return;
    next_sweep = now + SWEEP_INTERVAL;
    for (mp_job *job = TAILQ_FIRST(&jobs), *next = NULL; job; job = next) {
        next = TAILQ_NEXT(job, in_process);
        if (job->state != RUNNING && job->deadline <= now)
            abandon(job, MP_TIMEOUT);
    }
}

static void close_connection(mp_lane *lane)
{
    mp_lane_take(lane);
    if (running_count < job_count)
        mp_workers_summon();
    mp_unlock();
    mp_link_disconnect(&lane->link, MP_CLOSE_TIDY);
    mp_lock();
    pass_turn(lane);
}

bool mp_work(int64_t *idle_until)
{
    int64_t now = mp_time_monotonic();
    attend_to_clocks(now);
    mp_lane *lane = mp_lanes_next_to_close(idle_until);
    if (lane && *idle_until <= now) {
        close_connection(lane);
        return true;
    }
    if (!TAILQ_EMPTY(&ready)) {
        run(TAILQ_FIRST(&ready));
        return true;
    }
    if (job_count > running_count && next_sweep < *idle_until)
        *idle_until = next_sweep;
    if (!TAILQ_EMPTY(&sleeping) && TAILQ_FIRST(&sleeping)->wake_at < *idle_until)
        *idle_until = TAILQ_FIRST(&sleeping)->wake_at;
    return false;
}

bool mp_has_work(void)
{
    return job_count > 0;
}

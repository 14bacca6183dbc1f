/* One step of a job that has a slot and a thread, and the events that come of it. */
#include <stdlib.h>

#include "api/job.h"

#define FORK_PATIENCE (10 * MP_MILLISECOND)
#define LAST_FORK_PATIENCE MP_SECOND

void mp_job_take_reply(mp_job *job)
{
    mp_call_write_reply(job->call, &job->reply->text);
    mp_call_free(job->call);
    job->call = NULL;
}

/* A fork waits for every step, and the host's thread with it: in Node, each spawn is one. So a
 * long step gives way and starts again afterwards, though not so often that it can never end.
 * One that waits for a network always does in the end, since its answer may never come.
 * Runs without the lock. */
static bool should_stop(void *context)
{
    enum { MAX_INTERRUPTIONS = 8 };
    mp_job *job = context;
    int64_t patience = job->interruptions < MAX_INTERRUPTIONS ? FORK_PATIENCE
                       : job->client->pool->is_remote         ? LAST_FORK_PATIENCE
                                                              : INT64_MAX;
    const mp_db *db = job->slot->link.db;
    bool is_late = mp_time_monotonic() >= job->deadline && !(db && db->ignores_deadline);
    return atomic_load(&job->is_cancelled) || is_late || mp_workers_awaited_for() > patience;
}

/* A remote store has locks of its own, so there a call queues only when it finds one taken. Runs
 * without the lock. */
static bool take_turn(void *context)
{
    mp_job *job = context;
    mp_lock();
    if (!job->client->pool->is_remote)
        mp_write_queue_join(job);
    const mp_job *first = mp_write_queue_first(job);
    job->was_turned_away = first && first != job;
    mp_unlock();
    return !job->was_turned_away;
}

/* `close` waits for the client's other calls. The last client to close takes the connections with
 * it, so that the file can then be copied or replaced. Connections to a database server are left
 * for the next client. */
static mp_step close_client(mp_job *job)
{
    mempin_client *client = job->client;
    client->jobs -= job->is_awaited;
    job->is_awaited = false;
    job->is_closing = true;
    job->deadline = INT64_MAX;
    if (!client->is_closed)
        client->close_id = job->reply->id;
    mp_client_mark_closed(client);
    bool is_last = !client->pool->open_clients && !client->pool->is_remote;
    if (client->jobs || (is_last && !mp_pool_finish(job->slot)))
        return MP_STEP_RETRY;
    mp_unlock();
    mp_job_take_reply(job);
    mp_lock();
    return MP_STEP_DONE;
}

bool mp_job_post(mp_job *job, mp_buf *text)
{
    mempin_event *event = job->queue && text->size && !text->failed ? malloc(sizeof *event) : NULL;
    if (!event) {
        mp_buf_free(text);
        return false;
    }
    *event = (mempin_event){.id = job->reply->id, .text = *text};
    mp_queue_post(job->queue, event);
    return true;
}

static mp_step take_step(mp_job *job)
{
    mp_pool *pool = job->client->pool;
    mp_link *link = &job->slot->link;
    mp_buf progress = {0};
    mp_step_context context = {
        .link = link,
        .embedder_notes = &pool->embedder_notes,
        .removals = &pool->removals,
        .recalls = &job->client->recalls,
        .time_left_ms = mp_call_time_left_ms(job->call),
        .is_closed =
            job->is_awaited && job->client->is_closed && job->reply->id > job->client->close_id,
    };
    link->should_stop = should_stop;
    link->stop_context = job;
    link->time_left_ms = context.time_left_ms;
    link->remote_notes = &pool->remote_notes;
    link->was_reached = pool->was_reached;
    link->take_turn = take_turn;
    job->was_turned_away = false;
    mp_unlock();

    mp_step step = mp_call_step(job->call, &context);
    mp_call_write_progress(job->call, &progress);
    if (step == MP_STEP_DONE || step == MP_STEP_FAILED)
        mp_job_take_reply(job);

    mp_lock();
    job->has_stepped |= !job->was_turned_away || step != MP_STEP_LOCKED;
    pool->was_reached |= link->was_reached;
    if (job->call)
        job->deadline = mp_call_deadline(job->call);
    mp_job_post(job, &progress);
    return step;
}

mp_step mp_job_step(mp_job *job)
{
    mp_step step = job->is_closing ? MP_STEP_CLOSE : take_step(job);
    return step == MP_STEP_CLOSE ? close_client(job) : step;
}

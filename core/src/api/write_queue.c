/* The queues in which writers wait for a store's lock. */
#include "api/job.h"

static uint64_t key_of(const mp_job *job)
{
    return job->client->pool->is_remote ? job->footprint.key : 0;
}

static mp_jobs *bucket_of(const mp_job *job)
{
    mp_pool *pool = job->client->pool;
    return &pool->buckets[key_of(job) % pool->bucket_count];
}

mp_job *mp_write_queue_first(const mp_job *job)
{
    mp_job *first = TAILQ_FIRST(bucket_of(job));
    while (first && key_of(first) != key_of(job))
        first = TAILQ_NEXT(first, in_write_queue);
    return first;
}

void mp_write_queue_join(mp_job *job)
{
    if (job->wants_lock)
        return;
    job->wants_lock = true;
    if (job->client->pool->is_remote)
        TAILQ_INSERT_TAIL(bucket_of(job), job, in_write_queue);
    else
        mp_queue_to_write(job, bucket_of(job));
}

mp_job *mp_write_queue_leave(mp_job *job)
{
    if (!job->wants_lock)
        return NULL;
    if (job == mp_write_queue_first(job))
        mp_note_served(job, true);
    job->wants_lock = false;
    TAILQ_REMOVE(bucket_of(job), job, in_write_queue);
    return mp_write_queue_first(job);
}

/* The queues in which writers wait for a store's lock, in order of arrival. */
#include "api/job.h"

static mp_jobs *bucket_of(const mp_job *job)
{
    mp_pool *pool = job->client->pool;
    return &pool->buckets[job->write_key % pool->bucket_count];
}

mp_job *mp_write_queue_first(const mp_job *job)
{
    mp_job *first = TAILQ_FIRST(bucket_of(job));
    while (first && first->write_key != job->write_key)
        first = TAILQ_NEXT(first, in_write_queue);
    return first;
}

void mp_write_queue_join(mp_job *job)
{
    if (!job->wants_lock)
        TAILQ_INSERT_TAIL(bucket_of(job), job, in_write_queue);
    job->wants_lock = true;
}

mp_job *mp_write_queue_leave(mp_job *job)
{
    if (!job->wants_lock)
        return NULL;
    job->wants_lock = false;
    TAILQ_REMOVE(bucket_of(job), job, in_write_queue);
    return mp_write_queue_first(job);
}

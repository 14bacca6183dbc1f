/* Group commit. Writers that wait behind another add to its transaction, on its thread and its
 * connection, and are answered after the one sync. No write waits for others to arrive. */
#include "api/job.h"

enum { LARGEST_GROUP = 128 };
#define LONGEST_GROUP (20 * MP_MILLISECOND)

mp_job *mp_group_next(const mp_job *job)
{
    const mp_pool *pool = job->client->pool;
    if (!job->wants_lock || !job->footprint.only_adds || pool->is_remote || !pool->is_concurrent)
        return NULL;
    mp_job *next = TAILQ_NEXT(job, in_write_queue);
    return next && next->state == MP_PARKED && next->footprint.only_adds && !next->has_stepped
               ? next
               : NULL;
}

size_t mp_group_gather(mp_job *leader, mp_step *last_step)
{
    mp_link *link = &leader->slot->link;
    int64_t until = mp_time_monotonic() + LONGEST_GROUP;
    size_t count = 1;
    for (mp_job *job = leader;
         *last_step == MP_STEP_GROUPED && link->group == MP_GROUP_OPEN && count < LARGEST_GROUP &&
         mp_time_monotonic() < until && (job = mp_group_next(job));
         count++) {
        job->state = MP_RUNNING;
        job->slot = leader->slot;
        *last_step = mp_job_step(job);
    }
    link->db->should_stop = NULL;
    mp_unlock();
    mp_link_commit_group(link);
    mp_lock();
    return count;
}

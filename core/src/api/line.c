/* The lines in which writers wait for a store's lock, in order of arrival. */
#include "api/job.h"

static mp_jobs *list_of_line(const mp_job *job)
{
    mp_lane *lane = job->client->lane;
    return &lane->lines[job->line % lane->line_count];
}

mp_job *mp_line_first(const mp_job *job)
{
    mp_job *first = TAILQ_FIRST(list_of_line(job));
    while (first && first->line != job->line)
        first = TAILQ_NEXT(first, in_lock_line);
    return first;
}

void mp_line_join(mp_job *job)
{
    if (!job->wants_lock)
        TAILQ_INSERT_TAIL(list_of_line(job), job, in_lock_line);
    job->wants_lock = true;
}

mp_job *mp_line_leave(mp_job *job)
{
    if (!job->wants_lock)
        return NULL;
    job->wants_lock = false;
    TAILQ_REMOVE(list_of_line(job), job, in_lock_line);
    return mp_line_first(job);
}

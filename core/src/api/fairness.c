/* Domains take turns. Each call that has to wait gets the round after its domain's last one, and is
 * served by rounds. So a newcomer waits for one call of each busy domain, however many that has. */
#include "api/job.h"

enum { FOR_SLOT, TO_WRITE };
static uint64_t current_round[2];

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t next_round(mp_lane *lane, size_t kind, uint64_t earliest)
{
    lane->last_round[kind] =
        later(later(lane->last_round[kind], current_round[kind]) + 1, earliest);
    return lane->last_round[kind];
}

void mp_note_served(const mp_job *job, bool is_writing)
{
    current_round[is_writing] = later(current_round[is_writing], job->rounds[is_writing]);
}

void mp_queue_for_slot(mp_job *job)
{
    mp_pool *pool = job->client->pool;
    mp_job *earlier = TAILQ_LAST(&pool->waiting, mp_jobs);
    job->rounds[FOR_SLOT] = 0;
    /* It is first to write, so it goes to the front: all of the file's writers wait for it. */
    if (pool->is_concurrent && job->wants_lock && !pool->is_remote)
        earlier = NULL;
    else if (pool->is_concurrent)
        job->rounds[FOR_SLOT] = next_round(mp_order_lane_of(job), FOR_SLOT, 0);
    while (earlier && earlier->rounds[FOR_SLOT] > job->rounds[FOR_SLOT])
        earlier = TAILQ_PREV(earlier, mp_jobs, in_state);
    if (earlier)
        TAILQ_INSERT_AFTER(&pool->waiting, earlier, job, in_state);
    else
        TAILQ_INSERT_HEAD(&pool->waiting, job, in_state);
}

/* One client's writes keep their order, whatever their domains, and those that have begun keep
 * their places. */
void mp_queue_to_write(mp_job *job, mp_jobs *queue)
{
    uint64_t *clients = &job->client->lane.last_round[TO_WRITE];
    mp_job *earlier = TAILQ_LAST(queue, mp_jobs);
    *clients = job->rounds[TO_WRITE] = next_round(mp_order_lane_of(job), TO_WRITE, *clients);
    while (earlier && earlier->state == MP_PARKED && earlier != TAILQ_FIRST(queue) &&
           earlier->rounds[TO_WRITE] > job->rounds[TO_WRITE])
        earlier = TAILQ_PREV(earlier, mp_jobs, in_write_queue);
    if (earlier)
        TAILQ_INSERT_AFTER(queue, earlier, job, in_write_queue);
    else
        TAILQ_INSERT_HEAD(queue, job, in_write_queue);
}

/* A call sees the writes that its client submitted before it, and none of those after it. So do
 * clients that keep to the same domain, among themselves. Other calls run at once.
 *
 * This is locking with intentions, in order of arrival: a call passes its client's lane, and if it
 * keeps to one domain then that one's too. Writes pass together, since the write queue orders
 * them. */
#include "api/job.h"

/* Domains that share a lane by chance wait for each other, which costs only time. */
static mp_lane domain_lanes[4096];
static mp_jobs admitted = TAILQ_HEAD_INITIALIZER(admitted);

mp_lane *mp_order_lane_of(const mp_job *job)
{
    uint64_t place = job->footprint.key + (uintptr_t)job->client->pool / sizeof(mp_pool);
    return job->footprint.is_in_domain ? &domain_lanes[place % MP_COUNT(domain_lanes)]
                                       : &job->client->lane;
}

static bool may_pass(const mp_job *job, const mp_lane *lane)
{
    const size_t *in = lane->admitted;
    bool is_domains = lane != &job->client->lane;
    /* However slow one user's reads are, they leave a connection to the others. */
    size_t most_reads = mp_workers_capacity() - 1;
    if (job->footprint.writes && lane->held_writes && lane->held_in != mp_order_lane_of(job))
        return false;
    switch (job->mode) {
    case MP_READS_ONE:
        return is_domains ? !in[MP_WRITES_ONE] && in[MP_READS_ONE] < most_reads
                          : !in[MP_WRITES_ANY];
    case MP_WRITES_ONE:
        return is_domains ? !in[MP_READS_ONE] : !in[MP_READS_ANY] && !in[MP_WRITES_ANY];
    case MP_READS_ANY:
        return !in[MP_WRITES_ONE] && !in[MP_WRITES_ANY] && in[MP_READS_ANY] < most_reads;
    case MP_WRITES_ANY:
        return !in[MP_READS_ONE] && !in[MP_WRITES_ONE] && !in[MP_READS_ANY];
    default:
        return false;
    }
}

static void wait_in(mp_lane *lane, mp_job *job)
{
    job->lanes[job->lanes_passed] = lane;
    job->next_in_lane = NULL;
    *(lane->first ? &lane->last->next_in_lane : &lane->first) = job;
    lane->last = job;
}

static void advance(mp_lane *lane)
{
    while (lane->first && may_pass(lane->first, lane)) {
        mp_job *job = lane->first;
        mp_lane *next = mp_order_lane_of(job);
        lane->first = job->next_in_lane;
        lane->admitted[job->mode]++;
        job->lanes_passed++;
        if (next == lane || job->client->pool->is_remote) {
            TAILQ_INSERT_TAIL(&admitted, job, in_state);
        } else {
            wait_in(next, job);
            advance(next);
            job->holds_back_writes = job->footprint.writes && job->lanes_passed == 1;
            if (job->holds_back_writes) {
                lane->held_writes++;
                lane->held_in = next;
            }
        }
    }
}

static void classify(mp_job *job)
{
    job->footprint = mp_call_footprint(job->call);
    if (job->footprint.is_in_domain)
        job->mode = job->footprint.writes ? MP_WRITES_ONE : MP_READS_ONE;
    else
        job->mode = job->footprint.writes ? MP_WRITES_ANY : MP_READS_ANY;
}

void mp_order_enter(mp_job *job)
{
    job->mode = MP_UNREAD;
    if (mp_call_is_read(job->call))
        classify(job);
    /* On a remote store a read may overtake a write. */
    if (job->client->pool->is_remote && job->mode != MP_UNREAD && !job->footprint.writes) {
        TAILQ_INSERT_TAIL(&admitted, job, in_state);
        return;
    }
    wait_in(&job->client->lane, job);
    advance(&job->client->lane);
}

void mp_order_note_read(mp_job *job)
{
    classify(job);
    advance(&job->client->lane);
}

static void stop_waiting(mp_lane *lane, const mp_job *job)
{
    mp_job *before = NULL;
    for (mp_job *next = lane->first; next != job; next = next->next_in_lane)
        before = next;
    *(before ? &before->next_in_lane : &lane->first) = job->next_in_lane;
    if (lane->last == job)
        lane->last = before;
}

static bool stop_holding_back(mp_job *job)
{
    bool was_holding = job->holds_back_writes;
    job->client->lane.held_writes -= was_holding;
    job->holds_back_writes = false;
    return was_holding;
}

void mp_order_leave(mp_job *job)
{
    stop_holding_back(job);
    for (size_t i = MP_COUNT(job->lanes); i-- > 0;) {
        mp_lane *lane = job->lanes[i];
        if (!lane)
            continue;
        job->lanes[i] = NULL;
        if (i < job->lanes_passed)
            lane->admitted[job->mode]--;
        else
            stop_waiting(lane, job);
        advance(lane);
    }
}

mp_job *mp_order_next(void)
{
    mp_job *job = TAILQ_FIRST(&admitted);
    if (!job)
        return NULL;
    TAILQ_REMOVE(&admitted, job, in_state);
    if (stop_holding_back(job))
        advance(&job->client->lane);
    return job;
}

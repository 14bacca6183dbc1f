#include <stdlib.h>

#include "api/runtime.h"

/* A server with a file per user must not run out of descriptors. */
enum { MAX_IDLE_CONNECTIONS = 32 };
#define IDLE_TIME (10 * MP_SECOND)

static TAILQ_HEAD(, mp_lane) lanes = TAILQ_HEAD_INITIALIZER(lanes);
static TAILQ_HEAD(, mp_lane) idle_lanes = TAILQ_HEAD_INITIALIZER(idle_lanes);
static size_t idle_count;

/* A lane that no other client can name. */
static bool is_private(const char *location)
{
    return strcmp(location, MP_IN_MEMORY) == 0;
}

static mp_lane *find(const mp_driver *driver, const char *location)
{
    if (is_private(location))
        return NULL;
    for (mp_lane *lane = TAILQ_FIRST(&lanes); lane; lane = TAILQ_NEXT(lane, in_process)) {
        if (lane->link.driver == driver && strcmp(lane->location, location) == 0)
            return lane;
    }
    return NULL;
}

static mp_lane *create(const mp_driver *driver, const char *location)
{
    mp_lane *lane = calloc(1, sizeof *lane + strlen(location) + 1);
    if (!lane)
        return NULL;
    memcpy(lane->location, location, strlen(location) + 1);
    lane->link = (mp_link){.driver = driver, .location = lane->location};
    TAILQ_INIT(&lane->waiting);
    TAILQ_INIT(&lane->wanting_lock);
    if (!is_private(location))
        TAILQ_INSERT_HEAD(&lanes, lane, in_process);
    return lane;
}

mp_lane *mp_lane_join(const mp_target *target)
{
    const char *location = target->location;
    mp_lane *lane = find(target->backend->driver, location);
    if (!lane)
        lane = create(target->backend->driver, location);
    if (lane) {
        lane->references++;
        lane->open_clients++;
    }
    return lane;
}

void mp_lane_take(mp_lane *lane)
{
    if (lane->is_idle) {
        TAILQ_REMOVE(&idle_lanes, lane, in_idle);
        idle_count--;
    }
    lane->is_idle = false;
    lane->is_taken = true;
}

void mp_lane_give_back(mp_lane *lane)
{
    bool is_shared = !is_private(lane->location);
    lane->is_taken = false;
    if (!lane->link.db && !lane->references) {
        if (is_shared)
            TAILQ_REMOVE(&lanes, lane, in_process);
        free(lane);
    } else if (lane->link.db && (is_shared || !lane->references)) {
        lane->is_idle = true;
        idle_count++;
        lane->close_at = is_shared ? mp_time_monotonic() + IDLE_TIME : 0;
        if (is_shared) {
            TAILQ_INSERT_TAIL(&idle_lanes, lane, in_idle);
        } else {
            TAILQ_INSERT_HEAD(&idle_lanes, lane, in_idle);
            mp_workers_summon();
        }
    }
}

void mp_lane_leave(mp_lane *lane)
{
    if (--lane->references == 0 && !lane->is_taken && !lane->is_idle)
        mp_lane_give_back(lane);
}

mp_lane *mp_lanes_next_to_close(int64_t *when)
{
    mp_lane *lane = TAILQ_FIRST(&idle_lanes);
    if (lane)
        *when = idle_count > MAX_IDLE_CONNECTIONS ? 0 : lane->close_at;
    return lane;
}

void mp_lanes_disconnect(mp_closing how)
{
    for (mp_lane *lane = TAILQ_FIRST(&lanes), *next = NULL; lane; lane = next) {
        next = TAILQ_NEXT(lane, in_process);
        mp_link_disconnect(&lane->link, how);
        if (lane->is_idle) {
            mp_lane_take(lane);
            mp_lane_give_back(lane);
        }
    }
}

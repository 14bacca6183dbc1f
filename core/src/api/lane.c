#include <stdlib.h>

#include "api/runtime.h"

/* A server with a file per user must not run out of descriptors. */
enum { MAX_IDLE_CONNECTIONS = 32, REMOTE_LINES = 256 };
#define IDLE_TIME (10 * MP_SECOND)

static TAILQ_HEAD(, mp_lane) lanes = TAILQ_HEAD_INITIALIZER(lanes);
static TAILQ_HEAD(, mp_seat) idle_seats = TAILQ_HEAD_INITIALIZER(idle_seats);
static size_t idle_count;

/* A lane that no other client can name. */
static bool is_private(const char *location)
{
    return strcmp(location, MP_IN_MEMORY) == 0;
}

static size_t seats_for(const mp_target *target)
{
    return target->pool_size ? target->pool_size : 1;
}

/* A connection that one client's authorities have vouched for is not another's to use. */
static const char *ca_file_of(const mp_target *target)
{
    const mp_driver *driver = target->backend->driver;
    return driver && driver->remote ? target->route.ca_file : NULL;
}

static bool trusts_alike(const char *ca_file, const char *other)
{
    return ca_file && other ? strcmp(ca_file, other) == 0 : ca_file == other;
}

static mp_lane *find(const mp_target *target)
{
    if (is_private(target->location))
        return NULL;
    for (mp_lane *lane = TAILQ_FIRST(&lanes); lane; lane = TAILQ_NEXT(lane, in_process)) {
        if (lane->seats->link.driver == target->backend->driver &&
            lane->seat_count == seats_for(target) &&
            strcmp(lane->location, target->location) == 0 &&
            trusts_alike(lane->seats->link.ca_file, ca_file_of(target)))
            return lane;
    }
    return NULL;
}

/* One block holds the lane, its seats, its lines, its location and its `ca_file`. */
static mp_lane *create(const mp_target *target)
{
    const mp_driver *driver = target->backend->driver;
    bool is_remote = driver && driver->remote;
    size_t seats = seats_for(target);
    size_t lines = is_remote ? REMOTE_LINES : 1;
    size_t size = strlen(target->location) + 1;
    const char *ca_file = ca_file_of(target);
    size_t ca_size = ca_file ? strlen(ca_file) + 1 : 0;
    mp_lane *lane = calloc(1, sizeof *lane + seats * sizeof(mp_seat) + lines * sizeof(mp_jobs) +
                                  size + ca_size);
    if (!lane)
        return NULL;
    lane->is_remote = is_remote;
    lane->seat_count = seats;
    lane->line_count = lines;
    lane->lines = (void *)(lane->seats + seats);
    lane->location = memcpy(lane->lines + lines, target->location, size);
    if (ca_file)
        ca_file = memcpy((char *)(lane->lines + lines) + size, ca_file, ca_size);
    for (size_t i = 0; i < seats; i++)
        lane->seats[i] = (mp_seat){
            .lane = lane, .link = {driver, .location = lane->location, .ca_file = ca_file}};
    for (size_t i = 0; i < lines; i++)
        TAILQ_INIT(&lane->lines[i]);
    TAILQ_INIT(&lane->waiting);
    if (!is_private(lane->location))
        TAILQ_INSERT_HEAD(&lanes, lane, in_process);
    return lane;
}

static void free_if_unused(mp_lane *lane)
{
    bool is_used = lane->references > 0;
    for (size_t i = 0; !is_used && i < lane->seat_count; i++)
        is_used = lane->seats[i].is_taken || lane->seats[i].link.db;
    if (is_used)
        return;
    if (!is_private(lane->location))
        TAILQ_REMOVE(&lanes, lane, in_process);
    free(lane);
}

mp_lane *mp_lane_join(const mp_target *target)
{
    mp_lane *lane = find(target);
    if (!lane)
        lane = create(target);
    if (lane) {
        lane->references++;
        lane->open_clients++;
    }
    return lane;
}

void mp_seat_take(mp_seat *seat)
{
    if (seat->is_idle) {
        TAILQ_REMOVE(&idle_seats, seat, in_idle);
        idle_count--;
    }
    seat->is_idle = false;
    seat->is_taken = true;
}

/* Always the first that is free, so that those that a burst opened fall idle and close. */
mp_seat *mp_lane_take_seat(mp_lane *lane)
{
    for (mp_seat *seat = lane->seats; seat < lane->seats + lane->seat_count; seat++) {
        if (!seat->is_taken) {
            mp_seat_take(seat);
            return seat;
        }
    }
    return NULL;
}

void mp_seat_give_back(mp_seat *seat)
{
    bool is_shared = !is_private(seat->lane->location);
    seat->is_taken = false;
    if (!seat->link.db) {
        free_if_unused(seat->lane);
    } else if (is_shared || !seat->lane->references) {
        seat->is_idle = true;
        idle_count++;
        seat->close_at = is_shared ? mp_time_monotonic() + IDLE_TIME : 0;
        if (is_shared) {
            TAILQ_INSERT_TAIL(&idle_seats, seat, in_idle);
        } else {
            TAILQ_INSERT_HEAD(&idle_seats, seat, in_idle);
            mp_workers_summon();
        }
    }
}

void mp_lane_leave(mp_lane *lane)
{
    mp_seat *first = lane->seats;
    if (--lane->references)
        return;
    if (first->is_taken || first->is_idle)
        return;
    mp_seat_give_back(first);
}

mp_seat *mp_seats_next_to_close(int64_t *when)
{
    mp_seat *seat = TAILQ_FIRST(&idle_seats);
    if (seat)
        *when = idle_count > MAX_IDLE_CONNECTIONS ? 0 : seat->close_at;
    return seat;
}

static void disconnect(mp_lane *lane, mp_closing how)
{
    for (mp_seat *seat = lane->seats; seat < lane->seats + lane->seat_count; seat++) {
        mp_link_disconnect(&seat->link, how);
        if (seat->is_idle) {
            mp_seat_take(seat);
            seat->is_taken = false;
        }
    }
    free_if_unused(lane);
}

void mp_lanes_disconnect(mp_closing how)
{
    for (mp_lane *lane = TAILQ_FIRST(&lanes), *next = NULL; lane; lane = next) {
        next = TAILQ_NEXT(lane, in_process);
        if (how != MP_CLOSE_QUICK || !lane->is_remote)
            disconnect(lane, how);
    }
}

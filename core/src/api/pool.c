#include <stdlib.h>

#include "api/runtime.h"

/* A server with a file per user must not run out of descriptors. */
enum { MAX_IDLE_CONNECTIONS = 32 };

enum { REMOTE_BUCKETS = 256 };
#define IDLE_TIME (10 * MP_SECOND)

static TAILQ_HEAD(, mp_pool) pools = TAILQ_HEAD_INITIALIZER(pools);
static TAILQ_HEAD(, mp_pool_slot) idle_slots = TAILQ_HEAD_INITIALIZER(idle_slots);
static size_t idle_count;

/* A pool that no other client can name. */
static bool is_private(const char *location)
{
    return strcmp(location, MP_IN_MEMORY) == 0;
}

/* Any of a file's connections may read or write. So calls that come one at a time all find their
 * pages in the first one's cache, which another's commit would empty. */
static size_t slots_for(const mp_target *target)
{
    if (target->pool_size)
        return target->pool_size;
    return target->backend->driver && !is_private(target->location) ? mp_workers_capacity() : 1;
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

static mp_pool *find(const mp_target *target)
{
    if (is_private(target->location))
        return NULL;
    for (mp_pool *pool = TAILQ_FIRST(&pools); pool; pool = TAILQ_NEXT(pool, in_process)) {
        if (pool->slots->link.driver == target->backend->driver &&
            pool->slot_count == slots_for(target) &&
            strcmp(pool->location, target->location) == 0 &&
            trusts_alike(pool->slots->link.ca_file, ca_file_of(target)))
            return pool;
    }
    return NULL;
}

/* One block holds the pool, its slots, its write queues, its location and its `ca_file`. */
static mp_pool *create(const mp_target *target)
{
    const mp_driver *driver = target->backend->driver;
    bool is_remote = driver && driver->remote;
    size_t slots = slots_for(target);
    size_t buckets = is_remote ? REMOTE_BUCKETS : 1;
    size_t size = strlen(target->location) + 1;
    const char *ca_file = ca_file_of(target);
    size_t ca_size = ca_file ? strlen(ca_file) + 1 : 0;
    mp_pool *pool = calloc(1, sizeof *pool + slots * sizeof(mp_pool_slot) +
                                  buckets * sizeof(mp_jobs) + size + ca_size);
    if (!pool)
        return NULL;
    pool->is_remote = is_remote;
    pool->is_concurrent = is_remote || slots > 1;
    pool->slot_count = slots;
    pool->bucket_count = buckets;
    pool->buckets = (void *)(pool->slots + slots);
    pool->location = memcpy(pool->buckets + buckets, target->location, size);
    if (ca_file)
        ca_file = memcpy((char *)(pool->buckets + buckets) + size, ca_file, ca_size);
    for (size_t i = 0; i < slots; i++)
        pool->slots[i] = (mp_pool_slot){
            .pool = pool, .link = {driver, .location = pool->location, .ca_file = ca_file}};
    for (size_t i = 0; i < buckets; i++)
        TAILQ_INIT(&pool->buckets[i]);
    TAILQ_INIT(&pool->waiting);
    if (!is_private(pool->location))
        TAILQ_INSERT_HEAD(&pools, pool, in_process);
    return pool;
}

static void free_if_unused(mp_pool *pool)
{
    bool is_used = pool->references > 0;
    for (size_t i = 0; !is_used && i < pool->slot_count; i++)
        is_used = pool->slots[i].is_taken || pool->slots[i].link.db;
    if (is_used)
        return;
    if (!is_private(pool->location))
        TAILQ_REMOVE(&pools, pool, in_process);
    free(pool);
}

mp_pool *mp_pool_join(const mp_target *target)
{
    mp_pool *pool = find(target);
    if (!pool)
        pool = create(target);
    if (pool) {
        pool->references++;
        pool->open_clients++;
    }
    return pool;
}

void mp_pool_slot_take(mp_pool_slot *slot)
{
    if (slot->is_idle) {
        TAILQ_REMOVE(&idle_slots, slot, in_idle);
        idle_count--;
    }
    slot->is_idle = false;
    slot->is_taken = true;
}

bool mp_pool_is_changing(const mp_pool *pool)
{
    for (const mp_pool_slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++) {
        if (slot->is_opening || slot->is_closing)
            return true;
    }
    return false;
}

/* Always the first that is free, so that those that a burst opened fall idle and close. */
mp_pool_slot *mp_pool_take_slot(mp_pool *pool)
{
    for (mp_pool_slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++) {
        if (!slot->is_taken) {
            mp_pool_slot_take(slot);
            return slot;
        }
    }
    return NULL;
}

void mp_pool_slot_release(mp_pool_slot *slot)
{
    bool is_shared = !is_private(slot->pool->location);
    slot->is_taken = false;
    if (!slot->link.db) {
        free_if_unused(slot->pool);
    } else if (is_shared || !slot->pool->references) {
        slot->is_idle = true;
        idle_count++;
        slot->close_at = is_shared ? mp_time_monotonic() + IDLE_TIME : 0;
        if (is_shared) {
            TAILQ_INSERT_TAIL(&idle_slots, slot, in_idle);
        } else {
            TAILQ_INSERT_HEAD(&idle_slots, slot, in_idle);
            mp_workers_wake();
        }
    }
}

void mp_pool_leave(mp_pool *pool)
{
    mp_pool_slot *first = pool->slots;
    if (--pool->references)
        return;
    if (first->is_taken || first->is_idle)
        return;
    mp_pool_slot_release(first);
}

static bool needs_finishing(const mp_pool_slot *slot, const mp_pool_slot *own)
{
    return (!slot->is_taken || slot == own) && (slot->link.db || slot->link.was_closed_quickly);
}

bool mp_pool_is_finished(const mp_pool_slot *own)
{
    const mp_pool *pool = own->pool;
    bool is_finished = true;
    for (const mp_pool_slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++)
        is_finished &= !needs_finishing(slot, own);
    return is_finished;
}

bool mp_pool_finish(mp_pool_slot *own)
{
    mp_pool *pool = own->pool;
    mp_pool_slot *end = pool->slots + pool->slot_count;
    for (const mp_pool_slot *slot = pool->slots; slot < end; slot++) {
        if (slot->is_closing)
            return false;
    }
    for (mp_pool_slot *slot = pool->slots; slot < end; slot++) {
        bool is_free = !slot->is_taken;
        if (!needs_finishing(slot, own))
            continue;
        if (is_free)
            mp_pool_slot_take(slot);
        slot->is_closing = true;
        mp_unlock();
        mp_link_finish(&slot->link);
        mp_lock();
        slot->is_closing = false;
        if (is_free)
            mp_slot_pass(slot);
    }
    return true;
}

mp_pool_slot *mp_pools_next_to_close(int64_t *when)
{
    mp_pool_slot *slot = TAILQ_FIRST(&idle_slots);
    if (slot)
        *when = idle_count > MAX_IDLE_CONNECTIONS ? 0 : slot->close_at;
    return slot;
}

static void disconnect(mp_pool *pool, mp_closing how)
{
    for (mp_pool_slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++) {
        mp_link_disconnect(&slot->link, how);
        if (slot->is_idle) {
            mp_pool_slot_take(slot);
            slot->is_taken = false;
        }
    }
    free_if_unused(pool);
}

void mp_pools_disconnect(mp_closing how)
{
    for (mp_pool *pool = TAILQ_FIRST(&pools), *next = NULL; pool; pool = next) {
        next = TAILQ_NEXT(pool, in_process);
        if (how != MP_CLOSE_QUICK || !pool->is_remote)
            disconnect(pool, how);
    }
}

#include "store/sqlite/wal.h"

#include <sched.h>
#include <stdatomic.h>
#include <stddef.h>

/* The locks and the layout are part of the file format: sqlite.org/walformat.html. */
enum { WRITE_LOCK = 0, CHECKPOINT_LOCK = 1, BACKFILL_LOCK = 3, RESET_LOCKS = 4, RESET_COUNT = 4 };
enum { REGION_SIZE = 32768, SALT_WORD = 8 };
enum {
    TAKE = SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE,
    RELEASE = SQLITE_SHM_UNLOCK | SQLITE_SHM_EXCLUSIVE
};

/* Every reset changes it. 0 while the WAL has no index. */
static uint64_t read_salt(const mp_wal_guard *guard, sqlite3_file *file)
{
    volatile void *region = NULL;
    if (guard->system->xShmMap(file, 0, REGION_SIZE, 0, &region) != SQLITE_OK || !region)
        return 0;
    const volatile uint32_t *words = region;
    uint64_t salt = (uint64_t)words[SALT_WORD] << 32 | words[SALT_WORD + 1];
    guard->system->xShmBarrier(file);
    return salt;
}

/* A writer updates the header's two copies one after the other, and holds no lock that we see. */
mp_wal_state mp_wal_state_of(sqlite3_file *store)
{
    enum { FRAMES_WORD = 4, COPY_WORD = 12, BACKFILLED_WORD = 24, MOST_TRIES = 1000 };
    volatile void *region = NULL;
    mp_wal_state state = {0};
    if (store->pMethods->xShmMap(store, 0, REGION_SIZE, 0, &region) != SQLITE_OK || !region)
        return state;
    const volatile _Atomic uint32_t *words = region;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        uint32_t salt[] = {words[SALT_WORD], words[SALT_WORD + 1]};
        state = (mp_wal_state){(uint64_t)salt[0] << 32 | salt[1], words[FRAMES_WORD],
                               words[BACKFILLED_WORD]};
        if (state.frames == words[COPY_WORD + FRAMES_WORD] &&
            salt[0] == words[COPY_WORD + SALT_WORD] && salt[1] == words[COPY_WORD + SALT_WORD + 1])
            break;
        sched_yield();
    }
    state.backfilled = state.backfilled < state.frames ? state.backfilled : state.frames;
    return state;
}

/* A writer resets the WAL only while no checkpoint runs. When refused, it appends. */
static int lock_for_reset(const mp_wal_guard *guard, sqlite3_file *file, int flags)
{
    int rc = flags == TAKE ? guard->system->xShmLock(file, CHECKPOINT_LOCK, 1, TAKE) : SQLITE_OK;
    if (rc != SQLITE_OK)
        return rc;
    rc = guard->system->xShmLock(file, RESET_LOCKS, RESET_COUNT, flags);
    if (flags == RELEASE || rc != SQLITE_OK)
        guard->system->xShmLock(file, CHECKPOINT_LOCK, 1, RELEASE);
    return rc;
}

/* A checkpoint copies only if the WAL was not reset since it began, as in SQLite's own fix. No
 * reset can come while this lock is held. When refused, it leaves the frames to the next one. */
static int lock_for_backfill(const mp_wal_guard *guard, sqlite3_file *file)
{
    int rc = guard->system->xShmLock(file, BACKFILL_LOCK, 1, TAKE);
    if (rc != SQLITE_OK || read_salt(guard, file) == guard->salt)
        return rc;
    guard->system->xShmLock(file, BACKFILL_LOCK, 1, RELEASE);
    return SQLITE_BUSY;
}

int mp_wal_guard_lock(mp_wal_guard *guard, sqlite3_file *file, int offset, int count, int flags)
{
    if (!guard->is_checkpointing && offset == RESET_LOCKS && count == RESET_COUNT)
        return lock_for_reset(guard, file, flags);
    if (guard->is_checkpointing && offset == BACKFILL_LOCK && count == 1 && flags == TAKE)
        return lock_for_backfill(guard, file);

    int rc = guard->system->xShmLock(file, offset, count, flags);
    bool is_taken = rc == SQLITE_OK && flags == TAKE;
    if (offset == CHECKPOINT_LOCK && count == 1)
        guard->is_checkpointing = is_taken;
    /* The header is read after the last of these two. */
    if (guard->is_checkpointing && is_taken && (offset == CHECKPOINT_LOCK || offset == WRITE_LOCK))
        guard->salt = read_salt(guard, file);
    return rc;
}

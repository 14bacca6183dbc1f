/* When the WAL is copied into the store's file and emptied, and the reads that would prevent it. */
#include <errno.h>

#include "base/time.h"
#include "store/sqlite/connection.h"
#include "store/sqlite/page.h"

/* Long enough for other connections' reads to drain while a checkpoint holds writers back. */
#define DRAIN_TIME (20 * MP_MILLISECOND)
enum { MOST_DOUBLINGS = 7 };

typedef struct {
    mp_db *db;
    int64_t until;
} drain;

static int wait_for_readers(void *context, int count)
{
    const drain *wait = context;
    (void)count;
    if (mp_time_monotonic() >= wait->until || mp_db_should_stop(wait->db))
        return false;
    sqlite3_sleep(1);
    return true;
}

static int checkpoint_with_patience(mp_sqlite *db, int mode, int64_t patience)
{
    drain wait = {&db->base, mp_time_monotonic() + patience};
    sqlite3_busy_handler(db->handle, wait_for_readers, &wait);
    errno = 0;
    int rc = sqlite3_wal_checkpoint_v2(db->handle, NULL, mode, NULL, NULL);
    sqlite3_busy_handler(db->handle, NULL, NULL);
    return rc;
}

/* Slow reads that overlap never leave a gap, unless writers are held back for longer. That is tried
 * only while the oldest read keeps changing, since it would not help against one that stays. */
static void note_try(mp_scrub_tries *tries, mp_wal_state wal)
{
    uint64_t progress = wal.salt + wal.backfilled;
    tries->is_advancing = tries->progress && tries->progress != progress;
    tries->doublings += tries->is_advancing && tries->doublings < MOST_DOUBLINGS;
    tries->progress = progress;
}

bool mp_sqlite_scrub(mp_db *base, mp_scrub_tries *tries, mp_error *err)
{
    mp_sqlite *db = (mp_sqlite *)base;
    int rc = checkpoint_with_patience(db, SQLITE_CHECKPOINT_TRUNCATE,
                                      DRAIN_TIME << (tries->is_advancing ? tries->doublings : 0));
    if (rc == SQLITE_BUSY && db->wal)
        note_try(tries, mp_wal_state_of(db->file));
    bool ok = rc == SQLITE_OK || mp_sqlite_fail(db, rc, err);
    /* Cached pages still have their gaps, and would carry them into the next WAL. */
    sqlite3_db_release_memory(db->handle);
    return ok;
}

/* A WAL starts over only at a moment when nobody reads it, which on a busy store never comes. */
int mp_sqlite_after_commit(void *context, sqlite3 *handle, const char *name, int frames)
{
    enum { TO_COPY = 1000, TO_RESTART = 4000 };
    mp_sqlite *db = context;
    if (frames < db->frames_at_last_restart)
        db->frames_at_last_restart = 0;
    if (frames >= db->frames_at_last_restart + TO_RESTART) {
        db->frames_at_last_restart = frames;
        checkpoint_with_patience(db, SQLITE_CHECKPOINT_RESTART, DRAIN_TIME);
    } else if (frames >= TO_COPY && frames - (int)mp_wal_state_of(db->file).backfilled >= TO_COPY) {
        sqlite3_wal_checkpoint(handle, name);
    }
    return SQLITE_OK;
}

/* Any read of a small store is soon over. */
void mp_sqlite_watch(mp_sqlite *db)
{
    enum { SMALL = 2 << 20 };
    sqlite3_int64 size = 0;
    if (!db->wal)
        return;
    sqlite3_wal_checkpoint(db->handle, NULL);
    db->watched = mp_wal_state_of(db->file);
    db->file->pMethods->xFileSize(db->file, &size);
    db->is_watching = size + (int64_t)db->watched.frames * MP_PAGE_SIZE > SMALL;
}

/* A read that began with nothing left in the WAL holds up no one, until somebody writes. */
bool mp_sqlite_is_in_the_way(mp_db *base)
{
    mp_sqlite *db = (mp_sqlite *)base;
    if (!db->is_watching)
        return false;
    mp_wal_state now = mp_wal_state_of(db->file);
    return db->watched.backfilled < db->watched.frames ||
           (now.frames && (now.salt != db->watched.salt || now.frames != db->watched.frames));
}

/* Closes the WAL-reset race of SQLite before 3.51.3: sqlite.org/wal.html#walresetbug.
 *
 * A checkpoint reads the WAL's header. A writer then starts the WAL over, and the checkpoint marks
 * the old number of frames as copied, so later commits never reach the file. Either side can
 * prevent that. Ours do both, since the other side may be any program with any SQLite. */
#ifndef MP_SQLITE_WAL_H
#define MP_SQLITE_WAL_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "store/sqlite/page.h"

/* One for each open store file. */
typedef struct {
    const sqlite3_io_methods *system;
    bool is_checkpointing;
    uint64_t salt; /* The WAL's, from before the checkpoint read the header. */
} mp_wal_guard;

/* The file's xShmLock. It never waits: it refuses a lock as a reader would, with SQLITE_BUSY. */
int mp_wal_guard_lock(mp_wal_guard *guard, sqlite3_file *file, int offset, int count, int flags);

/* What the WAL's index says. The salt changes whenever the WAL starts over. */
typedef struct {
    uint64_t salt;
    uint32_t frames;     /* Those that are committed, */
    uint32_t backfilled; /* and the first so many of them are in the store's file too. */
} mp_wal_state;

/* For a store whose connection has read from its WAL. */
mp_wal_state mp_wal_state_of(sqlite3_file *store);

enum {
    MP_WAL_HEADER_SIZE = 32,
    MP_FRAME_HEADER_SIZE = 24,
    MP_FRAME_SIZE = MP_FRAME_HEADER_SIZE + MP_PAGE_SIZE
};

#endif

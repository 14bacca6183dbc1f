/* A connection of the SQLite driver, for the driver's own files. */
#ifndef MP_SQLITE_CONNECTION_H
#define MP_SQLITE_CONNECTION_H

#include <sys/queue.h>

#include "store/db.h"
#include "store/sqlite/wal.h"

typedef struct {
    const char *text;
    sqlite3_stmt *statement;
} mp_prepared;

typedef struct mp_sqlite {
    mp_db base;
    sqlite3 *handle;
    sqlite3_file *file; /* NULL in memory. */
    uint64_t wal;       /* Its inode, or 0. */
    uint64_t inode;
    LIST_ENTRY(mp_sqlite) in_process; /* Those that have a WAL. */
    bool is_copy;                     /* Of the store at `path`, in a file that has no name. */
    bool is_ending;                   /* A commit or a rollback is never interrupted. */
    bool skips_sync;
    int frames_at_last_restart;
    bool is_watching;
    mp_wal_state watched; /* From before a read that gives way. */
    mp_prepared statements[MP_STATEMENT_SLOTS];
    char path[];
} mp_sqlite;

/* driver.c */

/* Sets the error for SQLite's `rc`, and returns false. */
bool mp_sqlite_fail(mp_sqlite *db, int rc, mp_error *err);
bool mp_sqlite_execute(mp_sqlite *db, const char *script, mp_error *err);
int mp_sqlite_bind(sqlite3_stmt *statement, int index, const mp_value *value);

/* Inside a transaction that changes the schema. */
bool mp_sqlite_set_format(mp_db *base, int64_t format, mp_error *err);

/* connection.c */

mp_db *mp_sqlite_open(const char *path, mp_error *err);
void mp_sqlite_close(mp_db *base, mp_closing how);
bool mp_sqlite_is_stale(mp_db *base);

/* Opens the file `name`, which may be empty still, as a copy of the store at `path`. */
mp_sqlite *mp_sqlite_open_copy(const char *path, const char *name, mp_error *err);

bool mp_sqlite_add_checksums(mp_db *base, mp_error *err);

/* checkpoint.c */

bool mp_sqlite_scrub(mp_db *base, mp_scrub_tries *tries, mp_error *err);

/* SQLite's hook for each commit. */
int mp_sqlite_after_commit(void *context, sqlite3 *handle, const char *name, int frames);

/* For a long read that gives way. mp_sqlite_watch() comes before its transaction begins. */
void mp_sqlite_watch(mp_sqlite *db);
bool mp_sqlite_is_in_the_way(mp_db *base);

/* snapshot.c */

/* Reads every page of a file, as they are at one instant, and writes them to `fd` unless that is
 * -1. `is_intact` says whether all passed their checksums. A failure to write leaves `errno`. */
bool mp_sqlite_read_pages(mp_sqlite *db, int fd, bool *is_intact, mp_error *err);

bool mp_sqlite_verify(mp_db *base, mp_error *err);
mp_db *mp_sqlite_copy(mp_db *base, mp_error *err);

/* backup.c */

/* Has `fill` write a file under a name of its own, which takes `path` only once it is whole. */
typedef bool mp_draft_filler(void *context, int fd, const char *draft, mp_error *err);
bool mp_sqlite_write_new(const char *path, mp_draft_filler *fill, void *context, int64_t *size,
                         mp_error *err);

bool mp_sqlite_backup(mp_db *db, const char *path, int64_t *size, mp_error *err);

#endif

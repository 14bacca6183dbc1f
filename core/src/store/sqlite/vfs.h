/* How the library's private copy of SQLite touches files. */
#ifndef MP_SQLITE_VFS_H
#define MP_SQLITE_VFS_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

/* Sets SQLite up on first use, and returns the name of the VFS to open stores with, or NULL. */
const char *mp_sqlite_vfs(void);

/* Whether locks belong to our descriptors rather than to the process. Only then is WAL safe. */
bool mp_sqlite_vfs_owns_locks(void);

/* Whether the store has checksums. A page that fails its own is read as SQLITE_IOERR_DATA. */
bool mp_sqlite_vfs_verifies(sqlite3_file *store);

/* Whether the pages that this connection writes from now on have room for one. */
void mp_sqlite_vfs_seal(sqlite3_file *store, bool seals);

/* From a store's file or its WAL, with no check. */
int mp_sqlite_vfs_read_as_is(sqlite3_file *file, void *data, int size, int64_t offset);

#endif

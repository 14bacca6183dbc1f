/* How the library's private copy of SQLite touches files. */
#ifndef MP_SQLITE_VFS_H
#define MP_SQLITE_VFS_H

#include <stdbool.h>

/* Sets SQLite up on first use, and returns the name of the VFS to open stores with, or NULL. */
const char *mp_sqlite_vfs(void);

/* Whether locks belong to our descriptors rather than to the process. Only then is WAL safe. */
bool mp_sqlite_vfs_owns_locks(void);

#endif

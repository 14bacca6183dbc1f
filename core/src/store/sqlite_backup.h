/* The SQLite driver's `backup`. */
#ifndef MP_SQLITE_BACKUP_H
#define MP_SQLITE_BACKUP_H

#include "store/db.h"

bool mp_sqlite_backup(mp_db *db, const char *path, int64_t *size, mp_error *err);

#endif

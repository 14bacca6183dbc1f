/* The SQLite driver's `recover`. */
#ifndef MP_SQLITE_RECOVER_H
#define MP_SQLITE_RECOVER_H

#include "store/db.h"

json_t *mp_sqlite_recover(const char *from, const char *to, mp_db *caller, mp_error *err);

#endif

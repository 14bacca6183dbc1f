/* Brings a store of an earlier format up to date, on either engine. */
#ifndef MP_MIGRATION_H
#define MP_MIGRATION_H

#include "store/db.h"

/* Starts with the first set, and the rest zero. */
typedef struct {
    bool is_programs_own; /* The store in the program's data folder. */

    bool is_done;
    int64_t position; /* Until then, how far the current step has come, */
    int64_t end;      /* and how far it goes. */
} mp_migration;

/* Does a bounded amount of the work, in one transaction that also records its place. So any process
 * can go on from there, after any failure. */
bool mp_migration_advance(mp_db *db, mp_migration *migration, mp_error *err);

#endif

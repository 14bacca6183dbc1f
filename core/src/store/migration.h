/* Brings a store of an earlier format up to date, on either engine. */
#ifndef MP_MIGRATION_H
#define MP_MIGRATION_H

#include "store/db.h"

typedef struct mp_migration mp_migration;

/* Indexes a batch of the memories after the migration's `domain_id` and `seq`, moves those on, and
 * counts the memories in `position`. Sets `*is_done` when none is left. */
typedef bool mp_migration_indexer(mp_migration *migration, bool *is_done);

/* Starts with the first three set, and the rest zero. */
struct mp_migration {
    bool is_programs_own;        /* The store in the program's data folder. */
    mp_migration_indexer *index; /* Handed in, since the index is built on the store. */
    void *context;               /* For `index`. */

    bool is_done;
    int64_t position; /* Until then, how far the current step has come, */
    int64_t end;      /* and how far it goes. */

    int64_t domain_id; /* The last memory that a step over memories has done. */
    int64_t seq;
};

/* Does a bounded amount of the work, in one transaction that also records its place. So any process
 * can go on from there, after any failure. */
bool mp_migration_advance(mp_db *db, mp_migration *migration, mp_error *err);

#endif

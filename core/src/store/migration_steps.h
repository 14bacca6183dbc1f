/* What each format changed, in order. A released step is never edited. */
#ifndef MP_MIGRATION_STEPS_H
#define MP_MIGRATION_STEPS_H

#include "store/migration.h"

/* Either a script, or work on rows that is done in batches. */
typedef struct {
    int64_t format;       /* The one that it leads to. */
    const char *script;   /* As in schema.c. It may scan a table to index it, but rewrites none. */
    bool is_for_postgres; /* And left out on SQLite. */

    /* Does the batch after `position`, moves that on, and sets `end`. It is over once they meet. */
    bool (*batch)(mp_db *db, mp_migration *migration, mp_error *err);
} mp_migration_step;

extern const mp_migration_step mp_migration_steps[];
extern const size_t mp_migration_step_count;

#endif

/* A store that is part of the way to a format has the table `migration`, whose one row is its
 * place. A small store never is: it goes all the way in one transaction. */
#include "store/migration.h"

#include "store/migration_steps.h"
#include "store/schema.h"

/* Sets `*step` to the first that is not yet done. */
static bool load_place(mp_db *db, size_t *step, mp_migration *migration, mp_error *err)
{
    if (db->format < MP_MIGRATING_TO) {
        while (*step < mp_migration_step_count && mp_migration_steps[*step].format <= db->format)
            ++*step;
        return true;
    }
    static const char sql[] = "SELECT step, place, total, domain_id, seq FROM migration";
    mp_rows rows = mp_db_query(db, MP_SQL_PLAIN(sql), err);
    *step = SIZE_MAX;
    while (mp_rows_next(&rows)) {
        *step = (size_t)rows.column[0].number;
        migration->position = rows.column[1].number;
        migration->end = rows.column[2].number;
        migration->domain_id = rows.column[3].number;
        migration->seq = rows.column[4].number;
    }
    return mp_rows_end(&rows) &&
           (*step < mp_migration_step_count ||
            mp_fail(err, MP_STORE_CORRUPT, "its place is lost; restore the store from a backup"));
}

static bool save_place(mp_db *db, size_t step, const mp_migration *migration, mp_error *err)
{
    static const char create[] = "CREATE TABLE IF NOT EXISTS migration ("
                                 "  id INTEGER PRIMARY KEY,"
                                 "  step INTEGER NOT NULL,"
                                 "  place INTEGER NOT NULL,"
                                 "  total INTEGER NOT NULL,"
                                 "  domain_id INTEGER NOT NULL,"
                                 "  seq INTEGER NOT NULL);";
    static const char save[] =
        "INSERT INTO migration VALUES (1, $1, $2, $3, $4, $5) ON CONFLICT (id)"
        " DO UPDATE SET step = $1, place = $2, total = $3, domain_id = $4, seq = $5";
    mp_sql row =
        MP_SQL(save, mp_int((int64_t)step), mp_int(migration->position), mp_int(migration->end),
               mp_int(migration->domain_id), mp_int(migration->seq));
    bool is_new = db->format < MP_MIGRATING_TO;
    return db->driver->run_script(db, create, err) &&
           (!is_new || !db->driver->remote ||
            db->driver->run_script(db, MP_SCHEMA_SHARE("migration"), err)) &&
           mp_db_run(db, row, err) &&
           db->driver->set_format(db, MP_MIGRATING_TO + mp_migration_steps[step].format, err);
}

static bool run_steps(mp_db *db, mp_migration *migration, mp_error *err)
{
    size_t next = 0;
    if (!load_place(db, &next, migration, err))
        return false;
    for (; next < mp_migration_step_count; next++) {
        const mp_migration_step *step = &mp_migration_steps[next];
        if (step->is_for_postgres && !db->driver->remote)
            continue;
        if (!(step->batch ? step->batch(db, migration, err)
                          : db->driver->run_script(db, step->script, err)))
            return false;
        if (migration->position < migration->end)
            return save_place(db, next, migration, err);
        migration->position = migration->end = migration->domain_id = migration->seq = 0;
    }
    migration->is_done = true;
    return db->driver->run_script(db, "DROP TABLE IF EXISTS migration;", err) &&
           db->driver->set_format(db, MP_FORMAT_VERSION, err);
}

bool mp_migration_advance(mp_db *db, mp_migration *migration, mp_error *err)
{
    bool ok = db->driver->begin(db, MP_CHANGING_SCHEMA, err);
    /* Another process may have finished while this one waited for the lock. */
    migration->is_done = ok && db->format == MP_FORMAT_VERSION;
    if (ok && (migration->is_done || run_steps(db, migration, err)) &&
        db->driver->commit(db, err) == MP_COMMITTED &&
        (!migration->is_done || !db->lacks_checksums || db->driver->add_checksums(db, err)))
        return true;
    db->driver->rollback(db);
    if (err->code == MP_STORE_READ_ONLY && db->driver->remote)
        mp_error_set(err, MP_STORE_READ_ONLY,
                     "run `mempin doctor` once as the owner of its tables, on the primary");
    if (err->code != MP_OUT_OF_MEMORY && err->code != MP_STORE_TOO_NEW)
        mp_error_prefix(err, "the store must first be migrated to format %d: ", MP_FORMAT_VERSION);
    return false;
}

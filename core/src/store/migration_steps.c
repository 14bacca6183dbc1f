#include "store/migration_steps.h"

#include "store/schema.h"

/* Format 1 did not record who made a domain. In the program's own store it was that person,
 * unless the domain was served to someone with a key of their own. */
static bool make_domains_private(mp_db *db, mp_migration *migration, mp_error *err)
{
    enum { BATCH = 5000 };
    static const char last[] = "SELECT max(id) FROM domain";
    static const char batch_end[] =
        "SELECT max(id) FROM (SELECT id FROM domain WHERE id > $1 ORDER BY id LIMIT $2) batch";
    static const char update[] =
        "UPDATE domain SET is_private = 1 WHERE id > $1 AND id <= $2"
        " AND account_id <> 0 AND name <> 'general' AND ($3 = 0 OR EXISTS (SELECT 1"
        " FROM access_key k WHERE k.account_id = domain.account_id AND k.domain = domain.name))";
    mp_value after = mp_int(migration->position);
    mp_value is_own = mp_int(migration->is_programs_own);
    return mp_db_int(db, MP_SQL_PLAIN(last), &migration->end, err) &&
           mp_db_int(db, MP_SQL(batch_end, after, mp_int(BATCH)), &migration->position, err) &&
           mp_db_run(db, MP_SQL(update, after, mp_int(migration->position), is_own), err);
}

const mp_migration_step mp_migration_steps[] = {
    {2, .script = "ALTER TABLE domain ADD COLUMN is_private INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE vector_space ADD COLUMN probe BLOB;"
                  "CREATE TABLE nonce ("
                  "  hash BLOB PRIMARY KEY,"
                  "  expires_at INTEGER NOT NULL,"
                  "  outcome TEXT NOT NULL) WITHOUT ROWID;"
                  "CREATE INDEX nonce_by_expiry ON nonce (expires_at);"},
    {2, .script = MP_SCHEMA_SHARE("nonce"), .is_for_postgres = true},
    {2, .batch = make_domains_private},
    {2, .script = "ALTER TABLE memory ADD COLUMN thread TEXT;"
                  "ALTER TABLE memory ADD COLUMN is_document INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE memory ADD COLUMN is_indexed INTEGER NOT NULL DEFAULT 1;"
                  "ALTER TABLE memory ADD COLUMN updated_at INTEGER;"
                  "ALTER TABLE memory ADD COLUMN expires_at INTEGER;"
                  "CREATE INDEX memory_by_thread ON memory (domain_id, thread, seq)"
                  "  WHERE thread IS NOT NULL;"},
    {2, .script = mp_schema_without_samples, .is_for_postgres = true},
};
const size_t mp_migration_step_count = MP_COUNT(mp_migration_steps);

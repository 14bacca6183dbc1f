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

/* Deletes the table's first rows, and gives one if there were any. */
#define DELETE_FIRST(table, key, backwards, count)                                                 \
    "DELETE FROM " table " WHERE (" key ") <= (SELECT " key " FROM (SELECT " key " FROM " table    \
    " ORDER BY " key " LIMIT " count ") batch ORDER BY " backwards " LIMIT 1) RETURNING 1"

/* Dropping the tables would overwrite all of their pages in one transaction. */
static bool empty_index(mp_db *db, mp_migration *migration, mp_error *err)
{
    enum { STATEMENTS_IN_A_BATCH = 8 };
    static const char *const statements[] = {
        (DELETE_FIRST("posting", "domain_id, term, block", "1 DESC, 2 DESC, 3 DESC", "5000")),
        (DELETE_FIRST("trait", "domain_id, block", "1 DESC, 2 DESC", "1000")),
        (DELETE_FIRST("collection", "domain_id", "1 DESC", "5000")),
    };
    size_t table = 0;
    for (int i = 0; i < STATEMENTS_IN_A_BATCH && table < MP_COUNT(statements); i++) {
        int64_t had_rows = 0;
        if (!mp_db_int(db, MP_SQL_PLAIN(statements[table]), &had_rows, err))
            return false;
        table += !had_rows;
    }
    /* Counting what is left would read all of it. */
    migration->end = ++migration->position + (table < MP_COUNT(statements));
    return true;
}

static bool fill_index(mp_db *db, mp_migration *migration, mp_error *err)
{
    static const char count[] =
        "SELECT CAST(coalesce(sum(memories), 0) AS BIGINT) FROM domain WHERE name IS NOT NULL";
    bool is_done = false;
    if ((!migration->end && !mp_db_int(db, MP_SQL_PLAIN(count), &migration->end, err)) ||
        !migration->index(migration, &is_done))
        return false;
    /* The rows say when it is over. The count is only for the progress. */
    if (is_done || migration->end <= migration->position)
        migration->end = migration->position + !is_done;
    return true;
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
                  "ALTER TABLE memory ADD COLUMN is_hidden INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE memory ADD COLUMN is_date INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE memory ADD COLUMN updated_at INTEGER;"
                  "ALTER TABLE memory ADD COLUMN expires_at INTEGER;"
                  "CREATE INDEX memory_by_prefix ON memory (domain_id, ref, seq)"
                  " WHERE ref IS NOT NULL;"
                  "CREATE INDEX memory_by_thread ON memory (domain_id, thread, seq)"
                  "  WHERE thread IS NOT NULL;"
                  "CREATE INDEX memory_by_expiry ON memory (domain_id, expires_at)"
                  " WHERE expires_at IS NOT NULL;"
                  "CREATE INDEX memory_by_turn_time ON memory (domain_id, timestamp)"
                  "  WHERE speaker IS NOT NULL AND is_document = 0;"},
    {2, .script = "ALTER TABLE domain ADD COLUMN trail_key BLOB;"
                  "CREATE TABLE trail ("
                  "  domain_id INTEGER NOT NULL,"
                  "  thread BLOB NOT NULL,"
                  "  number INTEGER NOT NULL,"
                  "  parent INTEGER NOT NULL,"
                  "  flags INTEGER NOT NULL,"
                  "  text_hash INTEGER NOT NULL,"
                  "  id_hash INTEGER NOT NULL,"
                  "  memory_id BLOB,"
                  "  said_at INTEGER NOT NULL,"
                  "  expires_at INTEGER,"
                  "  PRIMARY KEY (domain_id, thread, number)) WITHOUT ROWID;"
                  "CREATE INDEX trail_by_expiry ON trail (domain_id, expires_at)"
                  " WHERE expires_at IS NOT NULL;"},
    {2, .script = MP_SCHEMA_SHARE("trail"), .is_for_postgres = true},
    {2, .script = "ALTER TABLE collection ADD COLUMN further_passages INTEGER NOT NULL DEFAULT 0;"
                  "CREATE TABLE passage_vector ("
                  "  domain_id INTEGER NOT NULL,"
                  "  space_id INTEGER NOT NULL,"
                  "  seq INTEGER NOT NULL,"
                  "  number INTEGER NOT NULL,"
                  "  data BLOB,"
                  "  PRIMARY KEY (domain_id, space_id, seq, number));"
                  "CREATE INDEX passage_vector_pending ON passage_vector (domain_id, space_id, seq)"
                  "  WHERE data IS NULL;"},
    {2, .script = MP_SCHEMA_SHARE("passage_vector"), .is_for_postgres = true},
    {2, .script = "ALTER TABLE collection ADD COLUMN pending BLOB;"},
    {2, .script = "ALTER TABLE collection SET (toast_tuple_target = 8160);",
     .is_for_postgres = true},
    {2, .script = "CREATE TABLE sentence_vector ("
                  "  domain_id INTEGER NOT NULL,"
                  "  space_id INTEGER NOT NULL,"
                  "  seq INTEGER NOT NULL,"
                  "  data BLOB NOT NULL,"
                  "  PRIMARY KEY (domain_id, space_id, seq));"
                  "CREATE TABLE setting ("
                  "  name TEXT PRIMARY KEY,"
                  "  value TEXT NOT NULL) WITHOUT ROWID;"},
    {2, .script = MP_SCHEMA_SHARE("sentence_vector"), .is_for_postgres = true},
    {2, .script = MP_SCHEMA_SHARE("setting"), .is_for_postgres = true},
    {2,
     .script =
         "ALTER TABLE domain ADD COLUMN first_unread INTEGER NOT NULL DEFAULT 0;"
         "ALTER TABLE memory ADD COLUMN is_standing INTEGER NOT NULL DEFAULT 0;"
         "CREATE INDEX memory_by_fact_date"
         "  ON memory (domain_id, is_standing, (coalesce(updated_at, timestamp)), seq)"
         "  WHERE speaker IS NULL AND is_document = 0 AND is_hidden = 0 AND superseded_by IS NULL;"
         "CREATE TABLE source ("
         "  domain_id INTEGER NOT NULL,"
         "  seq INTEGER NOT NULL,"
         "  place INTEGER NOT NULL,"
         "  turn_id BLOB NOT NULL,"
         "  quote TEXT NOT NULL,"
         "  PRIMARY KEY (domain_id, seq, place));"
         "CREATE INDEX source_by_turn ON source (domain_id, turn_id);"
         "CREATE TABLE batch ("
         "  domain_id INTEGER NOT NULL,"
         "  first_seq INTEGER NOT NULL,"
         "  last_seq INTEGER NOT NULL,"
         "  failures INTEGER NOT NULL,"
         "  token INTEGER NOT NULL,"
         "  machine INTEGER NOT NULL,"
         "  process INTEGER NOT NULL,"
         "  free_at INTEGER NOT NULL,"
         "  PRIMARY KEY (domain_id, first_seq)) WITHOUT ROWID;"
         "CREATE TABLE given ("
         "  domain_hash BLOB NOT NULL,"
         "  thread_hash BLOB NOT NULL,"
         "  given_at INTEGER NOT NULL,"
         "  record TEXT NOT NULL,"
         "  PRIMARY KEY (domain_hash, thread_hash));"
         "CREATE INDEX given_by_time ON given (given_at);"},
    {2, .script = MP_SCHEMA_SHARE("source"), .is_for_postgres = true},
    {2, .script = MP_SCHEMA_SHARE("batch"), .is_for_postgres = true},
    {2, .script = MP_SCHEMA_SHARE("given"), .is_for_postgres = true},
    {2, .script = "ALTER TABLE domain ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE access_key ADD COLUMN max_bytes INTEGER;"},
    {2, .script = mp_schema_without_samples, .is_for_postgres = true},
    /* Last, since indexing is today's code and needs today's tables. */
    {2, .batch = empty_index},
    {2, .batch = fill_index},
};
const size_t mp_migration_step_count = MP_COUNT(mp_migration_steps);

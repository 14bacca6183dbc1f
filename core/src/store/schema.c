#include "store/schema.h"

#include <string.h>

#include "base/text.h"

/* Every row below `domain` is keyed by its domain, and every domain by its account. */
const char mp_sqlite_schema[] =
    "CREATE TABLE account ("
    "  id INTEGER PRIMARY KEY,"
    "  name TEXT NOT NULL UNIQUE);"

    /* An erased domain loses its name at once, and its rows batch by batch. Ids are never reused,
     * so an id and a generation together name one state of one domain: see store/cache.h.
     * For `is_private`, see backends/own/rows/domain.h. */
    "CREATE TABLE domain ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  account_id INTEGER NOT NULL,"
    "  name TEXT,"
    "  generation INTEGER NOT NULL DEFAULT 0,"
    "  revision INTEGER NOT NULL DEFAULT 0,"
    "  memories INTEGER NOT NULL DEFAULT 0,"
    "  next_seq INTEGER NOT NULL DEFAULT 0,"
    "  is_rated INTEGER NOT NULL DEFAULT 0,"
    "  is_private INTEGER NOT NULL DEFAULT 0,"
    "  trail_key BLOB,"
    "  first_unread INTEGER NOT NULL DEFAULT 0,"
    "  bytes INTEGER NOT NULL DEFAULT 0,"
    "  UNIQUE (account_id, name));"
    "CREATE INDEX domain_erased ON domain (id) WHERE name IS NULL;"

    /* `seq` is the order of writing. `writer` is an account's name in a room, and '' elsewhere.
     * `fingerprint` finds a fact that is stored again. The long columns come late, so that those
     * before them are read without following overflow pages. A migration can add only after them.
     */
    "CREATE TABLE memory ("
    "  domain_id INTEGER NOT NULL,"
    "  seq INTEGER NOT NULL,"
    "  id BLOB NOT NULL,"
    "  timestamp INTEGER NOT NULL,"
    "  fingerprint BLOB,"
    "  superseded_by BLOB,"
    "  writer TEXT NOT NULL,"
    "  ref TEXT,"
    "  speaker TEXT,"
    "  author TEXT,"
    "  label TEXT,"
    "  concepts TEXT,"
    "  metadata TEXT,"
    "  content TEXT NOT NULL,"
    "  thread TEXT,"
    "  is_document INTEGER NOT NULL DEFAULT 0,"
    "  is_hidden INTEGER NOT NULL DEFAULT 0,"
    "  is_date INTEGER NOT NULL DEFAULT 0,"
    "  updated_at INTEGER,"
    "  expires_at INTEGER,"
    "  is_standing INTEGER NOT NULL DEFAULT 0,"
    "  PRIMARY KEY (domain_id, seq));"
    "CREATE INDEX memory_by_id ON memory (id, domain_id);"
    "CREATE INDEX memory_by_time ON memory (domain_id, timestamp, seq);"
    "CREATE UNIQUE INDEX memory_by_ref ON memory (domain_id, ref, writer) WHERE ref IS NOT NULL;"
    /* With `seq`, a filter by prefix reads no row. */
    "CREATE INDEX memory_by_prefix ON memory (domain_id, ref, seq) WHERE ref IS NOT NULL;"
    "CREATE INDEX memory_by_fingerprint ON memory (domain_id, fingerprint)"
    "  WHERE fingerprint IS NOT NULL AND superseded_by IS NULL;"
    "CREATE INDEX memory_by_successor ON memory (domain_id, superseded_by)"
    "  WHERE superseded_by IS NOT NULL;"
    "CREATE INDEX memory_by_thread ON memory (domain_id, thread, seq) WHERE thread IS NOT NULL;"
    "CREATE INDEX memory_by_expiry ON memory (domain_id, expires_at) WHERE expires_at IS NOT NULL;"
    "CREATE INDEX memory_by_turn_time ON memory (domain_id, timestamp)"
    "  WHERE speaker IS NOT NULL AND is_document = 0;"
    "CREATE INDEX memory_by_fact_date"
    "  ON memory (domain_id, is_standing, (coalesce(updated_at, timestamp)), seq)"
    "  WHERE speaker IS NULL AND is_document = 0 AND is_hidden = 0 AND superseded_by IS NULL;"

    /* See backends/own/facts/source.h. */
    "CREATE TABLE source ("
    "  domain_id INTEGER NOT NULL,"
    "  seq INTEGER NOT NULL,"
    "  place INTEGER NOT NULL,"
    "  turn_id BLOB NOT NULL,"
    "  quote TEXT NOT NULL,"
    "  PRIMARY KEY (domain_id, seq, place));"
    "CREATE INDEX source_by_turn ON source (domain_id, turn_id);"

    /* With a domain's `first_unread`: see backends/own/extraction/batch.h. */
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

    /* See backends/own/recall/given.c. */
    "CREATE TABLE given ("
    "  domain_hash BLOB NOT NULL,"
    "  thread_hash BLOB NOT NULL,"
    "  given_at INTEGER NOT NULL,"
    "  record TEXT NOT NULL,"
    "  PRIMARY KEY (domain_hash, thread_hash));"
    "CREATE INDEX given_by_time ON given (given_at);"

    /* See backends/own/threads/trail.h. */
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
    "CREATE INDEX trail_by_expiry ON trail (domain_id, expires_at) WHERE expires_at IS NOT NULL;"

    /* A room's memories are the domain that is named by its address. `barred_through` is the last
     * invitation, by `number`, that no longer admits a removed member. */
    "CREATE TABLE room ("
    "  id TEXT PRIMARY KEY,"
    "  owner_id INTEGER NOT NULL,"
    "  name TEXT NOT NULL,"
    "  description TEXT,"
    "  created_at INTEGER NOT NULL,"
    "  archived INTEGER NOT NULL DEFAULT 0,"
    "  UNIQUE (owner_id, name)) WITHOUT ROWID;"
    "CREATE TABLE member ("
    "  account_id INTEGER NOT NULL,"
    "  room_id TEXT NOT NULL,"
    "  can_write INTEGER NOT NULL,"
    "  joined_at INTEGER NOT NULL,"
    "  is_active INTEGER NOT NULL DEFAULT 1,"
    "  barred_through INTEGER NOT NULL DEFAULT 0,"
    "  PRIMARY KEY (room_id, account_id)) WITHOUT ROWID;"
    "CREATE INDEX member_by_account ON member (account_id);"
    "CREATE TABLE invite ("
    "  room_id TEXT NOT NULL,"
    "  number INTEGER NOT NULL,"
    "  id TEXT NOT NULL UNIQUE,"
    "  code_hash BLOB NOT NULL UNIQUE,"
    "  can_write INTEGER NOT NULL,"
    "  expires_at INTEGER NOT NULL,"
    "  max_uses INTEGER NOT NULL,"
    "  uses INTEGER NOT NULL DEFAULT 0,"
    "  revoked INTEGER NOT NULL DEFAULT 0,"
    "  PRIMARY KEY (room_id, number)) WITHOUT ROWID;"

    "CREATE TABLE secret ("
    "  account_id INTEGER NOT NULL,"
    "  alias TEXT NOT NULL,"
    "  created_at INTEGER NOT NULL,"
    "  concepts TEXT NOT NULL,"
    "  context TEXT NOT NULL,"
    "  sealed BLOB NOT NULL,"
    "  PRIMARY KEY (account_id, alias));"

    "CREATE TABLE access_key ("
    "  id TEXT PRIMARY KEY,"
    "  hash BLOB NOT NULL UNIQUE,"
    "  account_id INTEGER NOT NULL,"
    "  domain TEXT,"
    "  label TEXT,"
    "  max_memories INTEGER,"
    "  created_at INTEGER NOT NULL,"
    "  revoked INTEGER NOT NULL DEFAULT 0,"
    "  max_bytes INTEGER) WITHOUT ROWID;"
    "CREATE INDEX access_key_by_account ON access_key (account_id, domain);"

    /* A claim names the account that had the first key to a domain's name. It outlasts that key,
     * as the domain's memories in a hosted backend do, so it holds a hash: `erase` removes names.
     */
    "CREATE TABLE claim ("
    "  domain_hash BLOB PRIMARY KEY,"
    "  account_id INTEGER NOT NULL) WITHOUT ROWID;"

    /* What may be used only once. See backends/own/transaction/nonce.h. */
    "CREATE TABLE nonce ("
    "  hash BLOB PRIMARY KEY,"
    "  expires_at INTEGER NOT NULL,"
    "  outcome TEXT NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX nonce_by_expiry ON nonce (expires_at);"

    /* Feedback and associations: see backends/own/learning. `edge_moment` counts an
     * edge's shares by their time, so that a forgotten memory's time goes with it. */
    "CREATE TABLE rating ("
    "  domain_id INTEGER NOT NULL,"
    "  seq INTEGER NOT NULL,"
    "  partner INTEGER NOT NULL,"
    "  count INTEGER NOT NULL,"
    "  valence INTEGER NOT NULL,"
    "  rated_at INTEGER NOT NULL,"
    "  PRIMARY KEY (domain_id, seq, partner)) WITHOUT ROWID;"
    "CREATE INDEX rating_by_partner ON rating (domain_id, partner, count, valence, rated_at)"
    "  WHERE seq <> partner;"
    "CREATE TABLE concept ("
    "  domain_id INTEGER NOT NULL,"
    "  seq INTEGER NOT NULL,"
    "  place INTEGER NOT NULL,"
    "  name BLOB NOT NULL,"
    "  PRIMARY KEY (domain_id, seq, place)) WITHOUT ROWID;"
    "CREATE INDEX concept_by_name ON concept (domain_id, name, seq);"
    "CREATE TABLE edge ("
    "  domain_id INTEGER NOT NULL,"
    "  source BLOB NOT NULL,"
    "  target BLOB NOT NULL,"
    "  count INTEGER NOT NULL,"
    "  strength INTEGER NOT NULL,"
    "  valence INTEGER NOT NULL,"
    "  PRIMARY KEY (domain_id, source, target)) WITHOUT ROWID;"
    "CREATE INDEX edge_by_target ON edge (domain_id, target, count, strength, valence);"
    "CREATE TABLE edge_moment ("
    "  domain_id INTEGER NOT NULL,"
    "  source BLOB NOT NULL,"
    "  target BLOB NOT NULL,"
    "  moment INTEGER NOT NULL,"
    "  shares INTEGER NOT NULL,"
    "  PRIMARY KEY (domain_id, source, target, moment)) WITHOUT ROWID;"

    /* A space is one model's vectors in one domain. See search/vectors/vector_table.h. */
    "CREATE TABLE vector_space ("
    "  domain_id INTEGER NOT NULL,"
    "  id INTEGER NOT NULL,"
    "  model TEXT NOT NULL,"
    "  recipe INTEGER NOT NULL,"
    "  dimensions INTEGER NOT NULL,"
    "  covered INTEGER NOT NULL DEFAULT 0,"
    "  first_gap INTEGER NOT NULL DEFAULT 0,"
    "  probe BLOB,"
    "  PRIMARY KEY (domain_id, id),"
    "  UNIQUE (domain_id, model, recipe, dimensions)) WITHOUT ROWID;"
    "CREATE TABLE vector ("
    "  domain_id INTEGER NOT NULL,"
    "  space_id INTEGER NOT NULL,"
    "  block INTEGER NOT NULL,"
    "  data BLOB NOT NULL,"
    "  PRIMARY KEY (domain_id, space_id, block));"
    "CREATE TABLE passage_vector ("
    "  domain_id INTEGER NOT NULL,"
    "  space_id INTEGER NOT NULL,"
    "  seq INTEGER NOT NULL,"
    "  number INTEGER NOT NULL,"
    "  data BLOB,"
    "  PRIMARY KEY (domain_id, space_id, seq, number));"
    "CREATE INDEX passage_vector_pending ON passage_vector (domain_id, space_id, seq)"
    "  WHERE data IS NULL;"
    "CREATE TABLE sentence_vector ("
    "  domain_id INTEGER NOT NULL,"
    "  space_id INTEGER NOT NULL,"
    "  seq INTEGER NOT NULL,"
    "  data BLOB NOT NULL,"
    "  PRIMARY KEY (domain_id, space_id, seq));"

    /* Of the whole store. `embedder` is the local model that it last used. `probe` is what
     * `try_write` changes. */
    "CREATE TABLE setting ("
    "  name TEXT PRIMARY KEY,"
    "  value TEXT NOT NULL) WITHOUT ROWID;"

    /* The search index. */
    "CREATE TABLE posting ("
    "  domain_id INTEGER NOT NULL,"
    "  term BLOB NOT NULL,"
    "  block INTEGER NOT NULL,"
    "  data BLOB NOT NULL,"
    "  PRIMARY KEY (domain_id, term, block)) WITHOUT ROWID;"
    "CREATE TABLE trait ("
    "  domain_id INTEGER NOT NULL,"
    "  block INTEGER NOT NULL,"
    "  earliest INTEGER NOT NULL,"
    "  latest INTEGER NOT NULL,"
    "  data BLOB NOT NULL,"
    "  PRIMARY KEY (domain_id, block));"
    "CREATE TABLE collection ("
    "  domain_id INTEGER PRIMARY KEY,"
    "  memories INTEGER NOT NULL,"
    "  length INTEGER NOT NULL,"
    "  further_passages INTEGER NOT NULL DEFAULT 0,"
    "  pending BLOB);";

/* ANALYZE would copy values to pg_stats, where they outlast an erasure. Giving a column the type
 * that it has drops its samples, rewrites nothing, and resets its storage. A view on the column
 * forbids that, and must not hold up a migration. */
#define UNSAMPLED(table, column, type)                                                             \
    "ALTER TABLE " table " ALTER " column " SET STATISTICS 0;"                                     \
    "DO $$ BEGIN ALTER TABLE " table " ALTER " column " TYPE " type ";"                            \
    " EXCEPTION WHEN feature_not_supported THEN NULL; END $$;"
/* clang-format off */
const char mp_schema_without_samples[] =
    UNSAMPLED("memory", "speaker", "TEXT")
    UNSAMPLED("memory", "author", "TEXT")
    UNSAMPLED("memory", "label", "TEXT")
    UNSAMPLED("memory", "concepts", "TEXT")
    UNSAMPLED("memory", "metadata", "TEXT")
    UNSAMPLED("memory", "content", "TEXT")
    UNSAMPLED("memory", "thread", "TEXT")
    UNSAMPLED("domain", "trail_key", "BLOB")
    UNSAMPLED("source", "quote", "TEXT")
    UNSAMPLED("given", "record", "TEXT")
    UNSAMPLED("secret", "concepts", "TEXT")
    UNSAMPLED("secret", "context", "TEXT")
    UNSAMPLED("secret", "sealed", "BLOB")
    UNSAMPLED("concept", "name", "BLOB")
    UNSAMPLED("edge", "source", "BLOB")
    UNSAMPLED("edge", "target", "BLOB")
    UNSAMPLED("edge_moment", "source", "BLOB")
    UNSAMPLED("edge_moment", "target", "BLOB")
    UNSAMPLED("posting", "term", "BLOB")
    UNSAMPLED("collection", "pending", "BLOB")
    UNSAMPLED("vector", "data", "BLOB")
    UNSAMPLED("passage_vector", "data", "BLOB")
    UNSAMPLED("sentence_vector", "data", "BLOB")
    "ALTER TABLE vector ALTER data SET STORAGE EXTERNAL;";
/* clang-format on */

void mp_schema_translate(mp_buf *script, const char *statements)
{
#define SERIAL " id BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY"
    static const char *const words[][2] = {
        {" id INTEGER PRIMARY KEY AUTOINCREMENT", SERIAL},
        {" id INTEGER PRIMARY KEY", SERIAL},
        {" INTEGER", " BIGINT"},
        {" TEXT", " TEXT COLLATE \"C\""}, /* Sorted byte by byte, as in SQLite. */
        {" BLOB", " BYTEA"},
        {" WITHOUT ROWID", ""},
    };
    for (const char *at = statements; *at;) {
        size_t i = 0;
        while (i < MP_COUNT(words) && !mp_text_starts_with(at, words[i][0]))
            i++;
        if (i == MP_COUNT(words)) {
            mp_buf_add(script, at++, 1);
        } else {
            mp_buf_puts(script, words[i][1]);
            at += strlen(words[i][0]);
        }
    }
}

void mp_schema_for_postgres(mp_buf *script)
{
    mp_buf_puts(script, "SET LOCAL search_path = mempin;");
    mp_schema_translate(script, mp_sqlite_schema);
    mp_schema_translate(script, mp_schema_without_samples);
    /* Compressing a block would cost every write more than it saves. With room in its page, a row
     * that each write changes is changed without touching an index. */
    mp_buf_printf(script,
                  "ALTER TABLE trait SET (toast_tuple_target = 8160);"
                  "ALTER TABLE domain SET (fillfactor = 50);"
                  "ALTER TABLE collection SET (fillfactor = 50, toast_tuple_target = 8160);"
                  "ALTER TABLE posting SET (fillfactor = 80);"
                  "CREATE TABLE receipt ("
                  "  connection BYTEA PRIMARY KEY,"
                  "  number BIGINT NOT NULL,"
                  "  written TIMESTAMPTZ NOT NULL DEFAULT now()) WITH (fillfactor = 50);"
                  "CREATE TABLE format (version BIGINT PRIMARY KEY);"
                  "INSERT INTO format VALUES (%d);",
                  MP_FORMAT_VERSION);
}

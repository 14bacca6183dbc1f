#include "store/schema.h"

/* Every row below `domain` is keyed by its domain, and every domain by its account. */
const char mp_sqlite_schema[] =
    "CREATE TABLE account ("
    "  id INTEGER PRIMARY KEY,"
    "  name TEXT NOT NULL UNIQUE);"

    /* An erased domain loses its name at once, and its rows batch by batch. Ids are never reused,
     * so an id and a generation together name one state of one domain. */
    "CREATE TABLE domain ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  account_id INTEGER NOT NULL,"
    "  name TEXT,"
    "  generation INTEGER NOT NULL DEFAULT 0,"
    "  memories INTEGER NOT NULL DEFAULT 0,"
    "  next_seq INTEGER NOT NULL DEFAULT 0,"
    "  UNIQUE (account_id, name));"
    "CREATE INDEX domain_erased ON domain (id) WHERE name IS NULL;"

    /* `seq` is the order of writing. `fingerprint` finds a fact that is stored again. The long
     * columns come last, so that the others are read without following overflow pages. */
    "CREATE TABLE memory ("
    "  domain_id INTEGER NOT NULL,"
    "  seq INTEGER NOT NULL,"
    "  id BLOB NOT NULL,"
    "  timestamp INTEGER NOT NULL,"
    "  fingerprint BLOB,"
    "  ref TEXT,"
    "  speaker TEXT,"
    "  author TEXT,"
    "  label TEXT,"
    "  concepts TEXT,"
    "  metadata TEXT,"
    "  content TEXT NOT NULL,"
    "  PRIMARY KEY (domain_id, seq));"
    "CREATE INDEX memory_by_id ON memory (id);"
    "CREATE INDEX memory_by_time ON memory (domain_id, timestamp, seq);"
    "CREATE UNIQUE INDEX memory_by_ref ON memory (domain_id, ref) WHERE ref IS NOT NULL;"
    "CREATE INDEX memory_by_fingerprint ON memory (domain_id, fingerprint)"
    "  WHERE fingerprint IS NOT NULL;"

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
    "  length INTEGER NOT NULL);";

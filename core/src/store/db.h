/* The seam between the store's logic and a SQL engine. Code above it writes only SQL that SQLite
 * and PostgreSQL share, with $1, $2 for parameters. One thread uses a connection at a time. */
#ifndef MP_DB_H
#define MP_DB_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "base/id.h"
#include "base/json.h"
#include "store/cache.h"

typedef struct {
    enum { MP_NULL, MP_INT, MP_TEXT, MP_BLOB } type;
    int64_t number;
    const void *data; /* Text from a row ends in a NUL. NULL for a SQL NULL. */
    size_t size;
} mp_value;

static inline mp_value mp_int(int64_t number)
{
    return (mp_value){.type = MP_INT, .number = number};
}

/* A NULL pointer is a SQL NULL, here and in mp_blob(). */
static inline mp_value mp_text(const char *text)
{
    return (mp_value){text ? MP_TEXT : MP_NULL, 0, text, text ? strlen(text) : 0};
}

static inline mp_value mp_blob(const void *data, size_t size)
{
    return (mp_value){data ? MP_BLOB : MP_NULL, 0, data, size};
}

/* `text` must be a constant: drivers keep prepared statements by its address. */
typedef struct {
    const char *text;
    const mp_value *params;
    size_t count;
} mp_sql;

/* Parameters are borrowed, and must outlive the statement's rows. */
#define MP_SQL(text, ...)                                                                          \
    ((mp_sql){text, (const mp_value[]){__VA_ARGS__},                                               \
              sizeof((const mp_value[]){__VA_ARGS__}) / sizeof(mp_value)})
#define MP_SQL_PLAIN(text) ((mp_sql){text, NULL, 0})

typedef struct mp_db mp_db;
enum { MP_MAX_COLUMNS = 24 };

/* More than the library has statements, and a prime. */
enum { MP_STATEMENT_SLOTS = 503 };

/*     mp_rows rows = mp_db_query(db, MP_SQL("SELECT a FROM t WHERE b = $1", mp_int(b)), err);
 *     while (mp_rows_next(&rows))
 *         use(rows.column[0]);
 *     return mp_rows_end(&rows);
 *
 * A column lasts until the next row. Other statements may run meanwhile, but not the same one. */
typedef struct {
    mp_db *db;
    void *statement;
    mp_error *err;
    bool failed;
    mp_value column[MP_MAX_COLUMNS];
} mp_rows;

typedef enum {
    MP_READING,
    MP_WRITING,
    MP_WRITING_UNSYNCED, /* A write that is safe to repeat and that a power cut may lose, so it
                   needs no sync. */
    MP_CHANGING_SCHEMA   /* Excludes every other writer, and accepts an earlier format. */
} mp_access;
typedef enum {
    MP_CLOSE_CLEAN,
    MP_CLOSE_QUICK,
    MP_CLOSE_INHERITED /* In a fork's child. */
} mp_closing;
typedef enum { MP_NOT_COMMITTED, MP_COMMITTED, MP_IN_DOUBT /* The answer never came. */ } mp_commit;

/* Names one transaction that writes. */
typedef struct {
    mp_id connection;
    int64_t number;
} mp_receipt;

/* What the connections of one pool to a remote engine share. Starts as zero. */
typedef struct {
    atomic_size_t long_waiters; /* Transactions that may wait long for a lock. */
    atomic_size_t last_host;    /* Of several, the one to try first. */
    atomic_bool has_preferred_host;
    atomic_bool has_had_preferred_host;
} mp_remote_notes;

/* How a call's earlier tries have fared with locks. Starts as zero. */
typedef struct {
    bool has_timed_out;
    int64_t rests_until; /* On the monotonic clock. It leaves the long waits to others meanwhile. */
} mp_lock_history;

/* How a call's earlier tries to scrub have fared with readers. Starts as zero. */
typedef struct {
    uint64_t progress;
    bool is_advancing;
    int doublings;
} mp_scrub_tries;

typedef struct {
    int64_t name; /* Any number. */
    /* MP_LOCK_WHOLE excludes those who hold the lock as MP_LOCK_SHARED. Whoever shares a lock must
     * also hold some exclusive one. */
    enum { MP_LOCK_EXCLUSIVE, MP_LOCK_SHARED, MP_LOCK_WHOLE } mode;
} mp_db_lock;

/* What an engine across a network adds. It has many writers at once, each question costs a round
 * trip, and a connection may break at any time. Its driver waits, but only while it may continue.
 */
typedef struct {
    /* Loads what the driver needs, and connects to nothing. */
    bool (*check_location)(const char *location, mp_error *err);
    /* Chooses how long this transaction waits for any lock. `history` must outlive it. */
    void (*limit_waits)(mp_db *db, mp_lock_history *history, size_t pool_size);
    /* In this order, and until the transaction ends. */
    void (*lock)(mp_db *db, const mp_db_lock *locks, size_t count);
    /* Inside a transaction that writes: how one that was in doubt has ended. */
    bool (*find_out)(mp_db *db, mp_receipt receipt, bool *was_committed, mp_error *err);

    /* See mp_db_run(), mp_db_expect() and mp_db_forget_expected(). */
    bool (*defer)(mp_db *db, mp_sql sql, mp_error *err);
    void (*expect)(mp_db *db, mp_sql sql);
    void (*forget_expected)(mp_db *db);
} mp_remote;

/* A lock that is not to be had soon fails with MP_STORE_BUSY. */
typedef struct {
    mp_db *(*open)(const char *location, mp_error *err);
    void (*close)(mp_db *db, mp_closing how);
    /* Whether `location` now leads somewhere else, so that this connection must be replaced.
     * This and `scrub` may be NULL. */
    bool (*is_stale)(mp_db *db);

    bool (*begin)(mp_db *db, mp_access access, mp_error *err);
    mp_commit (*commit)(mp_db *db, mp_error *err);
    void (*rollback)(mp_db *db);

    void *(*start)(mp_db *db, mp_sql sql, mp_error *err);
    /* 1 for a row, 0 at the end, -1 on failure. */
    int (*step)(mp_db *db, void *statement, mp_value *columns, mp_error *err);
    void (*finish)(void *statement);
    /* Whether the last INSERT added a row. NULL where asking would cost a round trip. */
    bool (*has_inserted)(mp_db *db);

    /* While changing the schema. A script is in SQLite's dialect, with a semicolon after each
     * statement. */
    bool (*run_script)(mp_db *db, const char *script, mp_error *err);
    bool (*set_format)(mp_db *db, int64_t format, mp_error *err);

    /* Removes deleted data from every file that the engine keeps. */
    bool (*scrub)(mp_db *db, mp_scrub_tries *tries, mp_error *err);
    /* Adds facts about the engine to `report`, and a sentence to `problems` for each fault. */
    bool (*check)(mp_db *db, json_t *report, json_t *problems, mp_error *err);

    /* The rest is only for a store in a file, and all but `is_in_the_way` runs outside any
     * transaction. */

    /* Writes the whole store, as it is at one instant, to a new file. */
    bool (*backup)(mp_db *db, const char *path, int64_t *size, mp_error *err);
    bool (*add_checksums)(mp_db *db, mp_error *err);
    /* Reads all of it, and fails if any is damaged. */
    bool (*verify)(mp_db *db, mp_error *err);
    /* Whether the read that `gives_way` would now hold up an erasure. */
    bool (*is_in_the_way)(mp_db *db);
    /* A connection to a private copy, which goes when it is closed. */
    mp_db *(*copy)(mp_db *db, mp_error *err);
    /* Writes what can be read at `from`, which nobody has open, to a new store, and says what is
     * lost. `caller` is only asked whether to stop. */
    json_t *(*recover)(const char *from, const char *to, mp_db *caller, mp_error *err);

    const mp_remote *remote; /* NULL for an engine inside the process. */
} mp_driver;

typedef enum {
    MP_FOR_POSTINGS,
    MP_FOR_SLOTS,
    MP_FOR_SIMILARITIES,
    MP_FOR_CANDIDATES,
    MP_SPARE_COUNT
} mp_spare;

struct mp_db {
    const mp_driver *driver;
    /* Polled during long work. Once it returns true, that work fails with MP_CANCELLED. */
    bool (*should_stop)(void *context);
    void *stop_context;
    int64_t time_left_ms;
    bool must_exist;      /* A remote engine that holds no store then fails with MP_NOT_FOUND. */
    int64_t format;       /* As this transaction found it, or 0 if it has not looked yet. */
    bool lacks_checksums; /* As this transaction found the file. */
    bool ignores_deadline;
    bool gives_way; /* Set for a long read, which then stops if it is in an erasure's way... */
    bool gave_way;  /* ...and sets this. */

    const char *ca_file; /* See mp_link. */
    mp_remote_notes *notes;

    mp_cache vector_cache; /* See search/vectors/vector_scan.c, */
    mp_cache slot_cache;   /* and search/ranking/slot_cache.c. */
    uint64_t origin;       /* Of both. */
    mp_buf spares[MP_SPARE_COUNT];

    /* Set by a remote driver. */
    mp_receipt receipt;    /* Of the last transaction that wrote. */
    bool failure_may_pass; /* The last failure is what a restart of the server looks like. */
};

extern const mp_driver mp_sqlite_driver;
extern const mp_driver mp_postgres_driver;

/* The location of a SQLite store that lives and ends with its connection. */
#define MP_IN_MEMORY ":memory:"

mp_rows mp_db_query(mp_db *db, mp_sql sql, mp_error *err);
bool mp_rows_next(mp_rows *rows);

/* Must follow every query. False if the query failed. */
bool mp_rows_end(mp_rows *rows);

/* Runs a statement, ignoring any rows. A remote engine may report its failure only at the next
 * query or the commit. */
bool mp_db_run(mp_db *db, mp_sql sql, mp_error *err);

/* Says that this very query is about to be asked, so that a remote engine can answer many in one
 * round trip. Nothing that is written before its first asking may change its answer. */
void mp_db_expect(mp_db *db, mp_sql sql);

/* Withdraws what was expected and has not been asked. The transaction's end does so too. */
void mp_db_forget_expected(mp_db *db);

/* How many rows are worth expecting at once, where not all may be needed: 1 inside the process. */
size_t mp_db_stride(const mp_db *db);
enum { MP_MAX_STRIDE = 128 };

/* Runs a statement to its end and keeps its first integer. With none, `*number` is untouched. */
bool mp_db_int(mp_db *db, mp_sql sql, int64_t *number, mp_error *err);

/* Deletes a batch of a domain's rows. By a range of keys, since for `(key) IN (...)` SQLite reads
 * all of the domain's rows. */
#define MP_DELETE_SOME(table, key, backwards)                                                      \
    "DELETE FROM " table " WHERE domain_id = $1 AND (" key ") <= (SELECT " key                     \
    " FROM (SELECT " key " FROM " table " WHERE domain_id = $1 ORDER BY " key " LIMIT 1000) batch" \
    " ORDER BY " backwards " LIMIT 1) RETURNING 1"

/* Runs the first of such statements that has anything left to delete. Sets `*done` if none has. */
bool mp_db_delete_some(mp_db *db, const char *const *statements, size_t count, int64_t domain_id,
                       bool *done, mp_error *err);

/* Invalidates every connection's caches of the domain. Adding a memory or a vector need not. */
bool mp_db_revise(mp_db *db, int64_t domain_id, mp_error *err);

/* A restore or a failover takes a domain's counters back, to reach the same values by other writes.
 * So before a transaction's first row, a driver gives a number that any such event changes. */
void mp_db_note_origin(mp_db *db, uint64_t origin);

/* A large search would spend a third of its time on getting fresh pages from the system. So a
 * connection lends it the last one's arrays, emptied. */
mp_buf mp_db_lend(mp_db *db, mp_spare use);
void mp_db_take_back(mp_db *db, mp_spare use, mp_buf *array);

/* Whether the transaction found a format that must be migrated, and has failed for that reason. */
bool mp_db_is_outdated(const mp_db *db);
bool mp_db_fail_as_outdated(mp_error *err);

void mp_db_close(mp_db *db, mp_closing how);

bool mp_db_should_stop(mp_db *db);

/* For long loops between statements: fails with MP_CANCELLED once the work should stop. */
bool mp_db_may_continue(mp_db *db, mp_error *err);

#endif

/* The seam between the store's logic and a SQL engine. Code above it writes only SQL that SQLite
 * and PostgreSQL share, with $1, $2 for parameters. One thread uses a connection at a time. */
#ifndef MP_DB_H
#define MP_DB_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"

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
enum { MP_MAX_COLUMNS = 16 };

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

typedef enum { MP_READING, MP_WRITING } mp_access;
typedef enum { MP_CLOSE_TIDY, MP_CLOSE_QUICK } mp_closing;

/* No function waits for another connection's lock: each fails with MP_STORE_BUSY instead. */
typedef struct {
    mp_db *(*open)(const char *location, mp_error *err);
    void (*close)(mp_db *db, mp_closing how);
    /* Whether `location` now leads somewhere else, so that this connection must be replaced. */
    bool (*is_stale)(mp_db *db);

    bool (*begin)(mp_db *db, mp_access access, mp_error *err);
    bool (*commit)(mp_db *db, mp_error *err);
    void (*rollback)(mp_db *db);

    void *(*start)(mp_db *db, mp_sql sql, mp_error *err);
    /* 1 for a row, 0 at the end, -1 on failure. */
    int (*step)(mp_db *db, void *statement, mp_value *columns, mp_error *err);
    void (*finish)(void *statement);

    /* Removes deleted data from every file that the engine keeps. */
    bool (*scrub)(mp_db *db, mp_error *err);
    /* Adds facts about the engine to `report`, and a sentence to `problems` for each fault. */
    bool (*check)(mp_db *db, json_t *report, json_t *problems, mp_error *err);
} mp_driver;

struct mp_db {
    const mp_driver *driver;
    /* Polled during long work. Once it returns true, that work fails with MP_CANCELLED. */
    bool (*should_stop)(void *context);
    void *stop_context;
};

extern const mp_driver mp_sqlite_driver;

/* The location of a SQLite store that lives and ends with its connection. */
#define MP_IN_MEMORY ":memory:"

mp_rows mp_db_query(mp_db *db, mp_sql sql, mp_error *err);
bool mp_rows_next(mp_rows *rows);

/* Must follow every query. False if the query failed. */
bool mp_rows_end(mp_rows *rows);

/* Runs a statement to its end, ignoring any rows. */
bool mp_db_run(mp_db *db, mp_sql sql, mp_error *err);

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

/* For long loops between statements: fails with MP_CANCELLED once the work should stop. */
bool mp_db_may_continue(mp_db *db, mp_error *err);

#endif

/* The PostgreSQL driver. Nothing that it sets outlasts a transaction, so a pooler may give each
 * one another session. */
#include "store/postgres/driver.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "store/schema.h"

typedef struct {
    PGresult *result;
    int row;
} cursor;

static bool fail(const mp_pg *db, mp_error *err)
{
    *err = db->failure;
    return false;
}

/* libpq would take the rest of such a password for a host's name, and send it to be looked up. */
static bool has_stray_at_sign(const char *url)
{
    if (!mp_text_starts_with(url, "postgres://") && !mp_text_starts_with(url, "postgresql://"))
        return false;
    const char *rest = strchr(url, '/') + 2;
    size_t login = strcspn(rest, "@/");
    rest += rest[login] == '@' ? login + 1 : 0;
    return rest[strcspn(rest, "@?")] == '@';
}

static bool check_location(const char *url, mp_error *err)
{
    if (!mp_libpq_load(err))
        return false;
    void *settings = libpq.conninfoParse(url, NULL);
    libpq.conninfoFree(settings);
    return (settings && !has_stray_at_sign(url)) ||
           mp_fail(err, MP_INVALID_OPTION,
                   "`url` is not one that libpq can read; write postgres://USER:PASSWORD@HOST/"
                   "DATABASE, with any @, / or %% in the password percent-encoded");
}

static mp_db *open_connection(const char *url, mp_error *err)
{
    mp_pg *db = calloc(1, sizeof *db + strlen(url) + 1);
    if (!db) {
        mp_no_memory(err);
        return NULL;
    }
    db->base.driver = &mp_postgres_driver;
    memcpy(db->url, url, strlen(url) + 1);
    return &db->base;
}

static void forget_expected(mp_db *base)
{
    mp_pg *db = (mp_pg *)base;
    json_decref(db->expected);
    db->expected = NULL;
}

static void close_connection(mp_db *base, mp_closing how)
{
    mp_pg *db = (mp_pg *)base;
    /* libpq would say goodbye on the parent's behalf, so its handle is left behind. */
    if (how == MP_CLOSE_INHERITED && db->conn) {
        close(libpq.socket(db->conn));
        db->conn = NULL;
    }
    mp_pg_drop(db);
    free(db);
}

/* The first query of every transaction, and so the first in `results`.
 * - The store's origin is another once it is restored into any database, or the server is replaced.
 * - Each statement is a lookup by key, and must be planned as one however small its table was.
 * - An answered write must outlast a crash, whatever the server's default.
 * - The server gives up soon after this process has, or has hung up to cancel. */
static void ask_for_format(mp_pg *db)
{
    enum { GRACE_MS = 1000, LONGEST_IDLE_MS = 30000 };
    static const char sql[] =
        "SELECT version, concat(pg_relation_filepath(tableoid), ' ', xmin, ' ',"
        " pg_postmaster_start_time()), set_config('search_path', 'mempin, pg_temp', true),"
        " set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),"
        " set_config('plan_cache_mode', 'force_generic_plan', true),"
        " set_config('jit', 'off', true),"
        " CASE current_setting('synchronous_commit')"
        "  WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END,"
        " set_config('statement_timeout', CAST($1 AS text), true),"
        " set_config('lock_timeout', CAST($4 AS text), true),"
        " set_config('idle_in_transaction_session_timeout', CAST($3 AS text), true),"
        " set_config('client_connection_check_interval', $2, true) FROM mempin.format";
    int64_t time_ms = db->base.time_left_ms > 0 ? db->base.time_left_ms + GRACE_MS : GRACE_MS;
    mp_pg_ask(db, MP_SQL(sql, mp_int(time_ms < INT32_MAX ? time_ms : INT32_MAX),
                         mp_text(db->server_sees_hangups ? "100" : "0"),
                         mp_int(time_ms < LONGEST_IDLE_MS ? time_ms : LONGEST_IDLE_MS),
                         mp_int(mp_pg_first_wait_ms(db->access))));
    db->is_format_known = false;
}

/* No row is believed, and nothing is committed, before this. Another format is also the true cause
 * of any failure that followed it down the pipeline. */
static bool check_format(mp_pg *db)
{
    if (db->is_format_known)
        return db->conn != NULL;
    PGresult *result = mp_pg_take(db, 0);
    if (!result)
        return false;
    int64_t format = db->base.format = mp_pg_value(result, 0, 0).number;
    bool is_outdated = mp_db_is_outdated(&db->base);
    mp_value origin = mp_pg_value(result, 0, 1);
    mp_db_note_origin(&db->base, mp_hash(0, origin.data, origin.size));
    libpq.clear(result);
    db->is_format_known =
        format == MP_FORMAT_VERSION || (is_outdated && db->access == MP_CHANGING_SCHEMA);
    if (mp_format_is_too_new(format))
        mp_error_set(&db->failure, MP_STORE_TOO_NEW,
                     "a later mempin wrote this database, which was left as it is; upgrade mempin");
    else if (!db->is_format_known && is_outdated)
        mp_db_fail_as_outdated(&db->failure);
    else if (!db->is_format_known)
        mp_error_set(&db->failure, MP_STORE_CORRUPT,
                     "the table mempin.format has lost its row; restore the store from a backup");
    return db->is_format_known ? db->conn != NULL : mp_pg_drop(db);
}

/* Written first, so that its row is locked for as long as the outcome is open. */
static void write_receipt(mp_pg *db)
{
    static const char put[] =
        "INSERT INTO receipt (connection, number) VALUES ($1, $2)"
        " ON CONFLICT (connection) DO UPDATE SET number = $2, written = now()";
    static const char sweep[] =
        "DELETE FROM receipt WHERE connection IN (SELECT connection FROM receipt"
        " WHERE written < now() - interval '1 day' FOR UPDATE SKIP LOCKED)";
    enum { CONNECTIONS_PER_SWEEP = 16 };
    mp_receipt *receipt = &db->base.receipt;
    if (!receipt->number++ && receipt->connection.bytes[15] % CONNECTIONS_PER_SWEEP == 0)
        mp_pg_send(db, MP_SQL_PLAIN(sweep));
    mp_pg_send(db,
               MP_SQL(put, mp_blob(&receipt->connection, sizeof(mp_id)), mp_int(receipt->number)));
}

/* Every transaction of every version starts by reading this table, so none runs beside this one. */
static void lock_out_others(mp_pg *db)
{
    mp_pg_send(db, MP_SQL_PLAIN("SET LOCAL lock_timeout = '2s'"));
    mp_pg_send(db, MP_SQL_PLAIN("LOCK TABLE mempin.format IN ACCESS EXCLUSIVE MODE"));
}

static bool begin(mp_db *base, mp_access access, mp_error *err)
{
    mp_pg *db = (mp_pg *)base;
    /* The end of the last read is still to be heard. If that fails, it was only the connection. */
    if (db->conn)
        mp_pg_collect(db);
    base->failure_may_pass = db->was_refused = db->is_unreplicated = false;
    base->format = 0;
    db->access = access;
    mp_pg_review_host(db);
    if (!db->conn && !mp_pg_connect(db))
        return fail(db, err);
    mp_pg_forget_results(db);
    /* A write must see what was committed while it waited for its locks. */
    mp_pg_send(db, MP_SQL_PLAIN(access != MP_READING
                                    ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                    : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"));
    if (access == MP_CHANGING_SCHEMA)
        lock_out_others(db);
    ask_for_format(db);
    if (access == MP_WRITING)
        write_receipt(db);
    if (access == MP_WRITING_UNSYNCED)
        mp_pg_send(db, MP_SQL_PLAIN("SET LOCAL synchronous_commit = off"));
    return (access == MP_CHANGING_SCHEMA ? check_format(db) : db->conn != NULL) || fail(db, err);
}

static void end_transaction(mp_pg *db)
{
    forget_expected(&db->base);
    mp_pg_forget_results(db);
}

static mp_commit commit(mp_db *base, mp_error *err)
{
    mp_pg *db = (mp_pg *)base;
    mp_commit outcome = check_format(db) ? MP_COMMITTED : MP_NOT_COMMITTED;
    end_transaction(db);
    mp_pg_send(db, MP_SQL_PLAIN("COMMIT"));
    if (db->access == MP_READING) {
        mp_pg_dispatch(db); /* Its answer could change nothing. */
    } else if (outcome == MP_COMMITTED && !mp_pg_collect(db)) {
        outcome = db->was_refused ? MP_NOT_COMMITTED : MP_IN_DOUBT;
    } else if (outcome == MP_COMMITTED && db->is_unreplicated) {
        /* A failover could still undo it. Finding out is a commit too, which waits anew. */
        mp_pg_fail_as_unreplicated(db);
        outcome = MP_IN_DOUBT;
    }
    mp_pg_end_waits(db, outcome == MP_COMMITTED);
    if (outcome != MP_COMMITTED)
        fail(db, err);
    return outcome;
}

static void rollback(mp_db *base)
{
    mp_pg *db = (mp_pg *)base;
    bool failure_may_pass = base->failure_may_pass;
    end_transaction(db);
    /* The body may have failed before it heard that a lock had timed out. */
    if (db->lock_history)
        mp_pg_collect(db);
    mp_pg_end_waits(db, false);
    if (db->aborted)
        db->conn = db->aborted;
    db->aborted = NULL;
    mp_pg_send(db, MP_SQL_PLAIN("ROLLBACK"));
    mp_pg_collect(db);
    base->failure_may_pass = failure_may_pass;
}

static bool find_out(mp_db *base, mp_receipt receipt, bool *was_committed, mp_error *err)
{
    /* Unlike a SELECT, this waits for a transaction that has not ended. */
    static const char sql[] = "INSERT INTO receipt (connection, number) VALUES ($1, 0) ON CONFLICT"
                              " (connection) DO UPDATE SET written = now() RETURNING number";
    int64_t number = 0;
    bool ok =
        mp_db_int(base, MP_SQL(sql, mp_blob(&receipt.connection, sizeof(mp_id))), &number, err);
    *was_committed = number == receipt.number;
    return ok;
}

static bool defer(mp_db *base, mp_sql sql, mp_error *err)
{
    mp_pg *db = (mp_pg *)base;
    mp_pg_send(db, sql);
    return db->conn || fail(db, err);
}

static bool run_script(mp_db *base, const char *script, mp_error *err)
{
    mp_pg *db = (mp_pg *)base;
    mp_buf translated = {0};
    mp_schema_translate(&translated, script);
    mp_pg_send_script(db, &translated);
    return db->conn || fail(db, err);
}

static bool set_format(mp_db *base, int64_t format, mp_error *err)
{
    return defer(base, MP_SQL("UPDATE format SET version = $1", mp_int(format)), err);
}

static mp_buf key_of(mp_sql sql)
{
    mp_buf key = {0};
    mp_buf_add(&key, &sql.text, sizeof sql.text);
    for (const mp_value *value = sql.params; value < sql.params + sql.count; value++) {
        int64_t head[] = {value->type,
                          value->type == MP_INT ? value->number : (int64_t)value->size};
        mp_buf_add(&key, head, sizeof head);
        if (value->size)
            mp_buf_add(&key, value->data, value->size);
    }
    return key;
}

static void expect(mp_db *base, mp_sql sql)
{
    mp_pg *db = (mp_pg *)base;
    mp_buf key = key_of(sql);
    if (!db->expected)
        db->expected = json_object();
    if (!key.failed && !json_object_getn(db->expected, key.data, key.size))
        json_object_setn_new_nocheck(db->expected, key.data, key.size,
                                     json_integer((json_int_t)mp_pg_ask(db, sql)));
    mp_buf_free(&key);
}

/* An expected answer serves once, and so is never stale for a second asking. */
static size_t place_of(mp_pg *db, mp_sql sql)
{
    if (!json_object_size(db->expected))
        return mp_pg_ask(db, sql);
    mp_buf key = key_of(sql);
    if (key.failed)
        mp_pg_run_out_of_memory(db);
    const json_t *found = key.failed ? NULL : json_object_getn(db->expected, key.data, key.size);
    size_t place = found ? (size_t)json_integer_value(found) : mp_pg_ask(db, sql);
    if (found)
        json_object_deln(db->expected, key.data, key.size);
    mp_buf_free(&key);
    return place;
}

static void *start(mp_db *base, mp_sql sql, mp_error *err)
{
    mp_pg *db = (mp_pg *)base;
    size_t place = place_of(db, sql);
    PGresult *result = check_format(db) ? mp_pg_take(db, place) : NULL;
    cursor *rows = result ? malloc(sizeof *rows) : NULL;
    if (rows) {
        *rows = (cursor){result, 0};
    } else if (result) {
        libpq.clear(result);
        mp_no_memory(err);
    } else {
        fail(db, err);
    }
    return rows;
}

static int step(mp_db *base, void *statement, mp_value *columns, mp_error *err)
{
    (void)base;
    (void)err;
    cursor *rows = statement;
    if (rows->row == libpq.ntuples(rows->result))
        return 0;
    for (int i = 0; i < libpq.nfields(rows->result) && i < MP_MAX_COLUMNS; i++)
        columns[i] = mp_pg_value(rows->result, rows->row, i);
    rows->row++;
    return 1;
}

static void finish(void *statement)
{
    libpq.clear(((cursor *)statement)->result);
    free(statement);
}

static bool check(mp_db *base, json_t *report, json_t *problems, mp_error *err)
{
    static const char sql[] = "SELECT 'PostgreSQL ' || current_setting('server_version')";
    (void)problems;
    mp_rows rows = mp_db_query(base, MP_SQL_PLAIN(sql), err);
    bool ok = mp_json_put(report, "format", json_integer(MP_FORMAT_VERSION)) &&
              (!mp_rows_next(&rows) || mp_json_put_text(report, "engine", rows.column[0].data));
    return mp_rows_end(&rows) && (ok || mp_no_memory(err));
}

static const mp_remote remote = {
    .check_location = check_location,
    .limit_waits = mp_pg_limit_waits,
    .lock = mp_pg_lock,
    .find_out = find_out,
    .defer = defer,
    .expect = expect,
    .forget_expected = forget_expected,
};

const mp_driver mp_postgres_driver = {
    .open = open_connection,
    .close = close_connection,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .start = start,
    .step = step,
    .finish = finish,
    .run_script = run_script,
    .set_format = set_format,
    .check = check,
    .remote = &remote,
};

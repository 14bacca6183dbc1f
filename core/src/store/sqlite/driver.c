/* The SQLite driver: its statements and transactions. */
#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "base/text.h"
#include "store/schema.h"
#include "store/sqlite/connection.h"
#include "store/sqlite/file.h"
#include "store/sqlite/recovery/recover.h"
#include "store/sqlite/vfs.h"

bool mp_sqlite_fail(mp_sqlite *db, int rc, mp_error *err)
{
    /* SQLite's record of errno misses a failed commit, and outlives the failure that set it.
     * So each call that can touch a file clears the thread's own first. */
    int number = errno;
    if (rc == SQLITE_IOERR_NOMEM)
        return mp_no_memory(err);
    if (rc == SQLITE_IOERR_DATA)
        return mp_sqlite_file_damaged(db->path, MP_FAILS_CHECKSUM, err);
    switch (rc & 0xFF) {
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
        return mp_fail(err, MP_STORE_BUSY, "another process kept the store locked");
    case SQLITE_INTERRUPT:
        return mp_fail(err, MP_CANCELLED, "the call was cancelled");
    case SQLITE_NOMEM:
        return mp_no_memory(err);
    case SQLITE_FULL:
        return mp_sqlite_file_fail(db->path, ENOSPC, err);
    case SQLITE_READONLY:
    case SQLITE_PERM:
        return mp_sqlite_file_fail(db->path, EACCES, err);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR: /* The statements are constants that fit a sound store. */
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
        return mp_sqlite_file_damaged(db->path, sqlite3_errmsg(db->handle), err);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return mp_sqlite_file_fail(db->path, number ? number : EIO, err);
    default:
        return mp_fail(err, MP_STORE_UNAVAILABLE, "the store %s failed: %s", db->path,
                       sqlite3_errmsg(db->handle));
    }
}

bool mp_sqlite_execute(mp_sqlite *db, const char *script, mp_error *err)
{
    errno = 0;
    int rc = sqlite3_exec(db->handle, script, NULL, NULL, NULL);
    return rc == SQLITE_OK || mp_sqlite_fail(db, rc, err);
}

static mp_prepared *slot_for(mp_sqlite *db, const char *text)
{
    size_t at = (uintptr_t)text % MP_STATEMENT_SLOTS;
    for (int tries = 0; tries < MP_STATEMENT_SLOTS; tries++, at = (at + 1) % MP_STATEMENT_SLOTS) {
        if (!db->statements[at].text || db->statements[at].text == text)
            return &db->statements[at];
    }
    return NULL;
}

static int prepare(mp_sqlite *db, const char *text, mp_prepared *slot)
{
    /* SQLite numbers $2 by where it first appears, and ?2 by what it says. */
    char *own = strdup(text);
    if (!own)
        return SQLITE_NOMEM;
    for (char *dollar = strchr(own, '$'); dollar; dollar = strchr(dollar, '$'))
        *dollar = '?';
    errno = 0;
    int rc =
        sqlite3_prepare_v3(db->handle, own, -1, SQLITE_PREPARE_PERSISTENT, &slot->statement, NULL);
    if (rc == SQLITE_OK)
        slot->text = text;
    free(own);
    return rc;
}

int mp_sqlite_bind(sqlite3_stmt *statement, int index, const mp_value *value)
{
    switch (value->type) {
    case MP_INT:
        return sqlite3_bind_int64(statement, index, value->number);
    case MP_TEXT:
        return sqlite3_bind_text64(statement, index, value->data, value->size, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case MP_BLOB:
        return sqlite3_bind_blob64(statement, index, value->data, value->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

static void *start(mp_db *base, mp_sql sql, mp_error *err)
{
    mp_sqlite *db = (mp_sqlite *)base;
    mp_prepared *slot = slot_for(db, sql.text);
    int rc = slot ? SQLITE_OK : SQLITE_NOMEM;
    if (slot && !slot->text)
        rc = prepare(db, sql.text, slot);
    for (size_t i = 0; rc == SQLITE_OK && i < sql.count; i++)
        rc = mp_sqlite_bind(slot->statement, (int)i + 1, &sql.params[i]);
    if (rc != SQLITE_OK) {
        mp_sqlite_fail(db, rc, err);
        return NULL;
    }
    return slot->statement;
}

static bool read_column(sqlite3_stmt *statement, int index, mp_value *column)
{
    sqlite3_value *value = sqlite3_column_value(statement, index);
    int type = sqlite3_value_type(value);
    if (type != SQLITE_TEXT && type != SQLITE_BLOB) {
        *column = type == SQLITE_NULL ? mp_text(NULL) : mp_int(sqlite3_value_int64(value));
        return true;
    }
    const void *data = type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
    size_t size = (size_t)sqlite3_value_bytes(value);
    *column = (mp_value){type == SQLITE_TEXT ? MP_TEXT : MP_BLOB, 0, data ? data : "", size};
    return data || (type == SQLITE_BLOB && size == 0);
}

static int step(mp_db *base, void *statement, mp_value *columns, mp_error *err)
{
    errno = 0;
    int rc = sqlite3_step(statement);
    if (rc == SQLITE_DONE)
        return 0;
    int count = sqlite3_data_count(statement);
    for (int i = 0; rc == SQLITE_ROW && i < count && i < MP_MAX_COLUMNS; i++) {
        if (!read_column(statement, i, &columns[i]))
            rc = SQLITE_NOMEM;
    }
    if (rc == SQLITE_ROW)
        return 1;
    mp_sqlite_fail((mp_sqlite *)base, rc, err);
    return -1;
}

static void finish(void *statement)
{
    sqlite3_reset(statement);
}

static bool has_inserted(mp_db *base)
{
    return sqlite3_changes(((mp_sqlite *)base)->handle) > 0;
}

static bool end_with(mp_db *base, const char *statement, mp_error *err)
{
    mp_sqlite *db = (mp_sqlite *)base;
    db->is_ending = true;
    bool ok = mp_db_run(base, MP_SQL_PLAIN(statement), err);
    db->is_ending = false;
    return ok;
}

static const char rollback_sql[] = "ROLLBACK";

static bool end_if_open(mp_db *base, mp_error *err)
{
    return sqlite3_get_autocommit(((mp_sqlite *)base)->handle) || end_with(base, rollback_sql, err);
}

/* Preparing it takes memory, and the lack of that may be the reason to roll back. */
static bool prepare_rollback(mp_sqlite *db, mp_error *err)
{
    mp_prepared *slot = slot_for(db, rollback_sql);
    if (!slot)
        return mp_no_memory(err);
    if (slot->statement && !sqlite3_expired(slot->statement))
        return true;
    sqlite3_finalize(slot->statement);
    slot->statement = NULL;
    int rc = prepare(db, rollback_sql, slot);
    return rc == SQLITE_OK || mp_sqlite_fail(db, rc, err);
}

/* SQLite raises this when a backup is restored into the open file. */
static bool note_origin(mp_db *base, mp_error *err)
{
    int64_t version = 0;
    if (!mp_db_int(base, MP_SQL_PLAIN("PRAGMA schema_version"), &version, err))
        return false;
    mp_db_note_origin(base, (uint64_t)version);
    return true;
}

/* Another mempin may have migrated or restored the file since this connection was opened. */
static bool check_format(mp_sqlite *db, mp_access access, mp_error *err)
{
    if (!mp_db_int(&db->base, MP_SQL_PLAIN("PRAGMA user_version"), &db->base.format, err))
        return false;
    if (mp_format_is_too_new(db->base.format))
        return mp_sqlite_file_accept(db->path, MP_APPLICATION_ID, db->base.format, false, err);
    db->base.lacks_checksums = db->file && !mp_sqlite_vfs_verifies(db->file);
    if (db->file && access != MP_READING)
        mp_sqlite_vfs_seal(db->file, !db->base.lacks_checksums);
    return access == MP_CHANGING_SCHEMA || !mp_db_is_outdated(&db->base) ||
           mp_db_fail_as_outdated(err);
}

/* Only a write-ahead log stays whole without a sync. A later one that syncs it covers this too. */
static bool choose_sync(mp_sqlite *db, mp_access access, mp_error *err)
{
    bool skips = access == MP_WRITING_UNSYNCED && db->wal;
    if (access == MP_READING || skips == db->skips_sync)
        return true;
    if (!mp_sqlite_execute(db, skips ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = EXTRA",
                           err))
        return false;
    db->skips_sync = skips;
    return true;
}

static bool begin(mp_db *base, mp_access access, mp_error *err)
{
    mp_sqlite *db = (mp_sqlite *)base;
    base->format = 0;
    db->is_watching = false;
    if (!prepare_rollback(db, err) || !end_if_open(base, err) || !choose_sync(db, access, err))
        return false;
    if (access == MP_READING && base->gives_way)
        mp_sqlite_watch(db);
    return mp_db_run(base, MP_SQL_PLAIN(access == MP_READING ? "BEGIN" : "BEGIN IMMEDIATE"), err) &&
           check_format(db, access, err) && note_origin(base, err);
}

static mp_commit commit(mp_db *base, mp_error *err)
{
    return end_with(base, "COMMIT", err) ? MP_COMMITTED : MP_NOT_COMMITTED;
}

static void rollback(mp_db *base)
{
    mp_error ignored; /* If even this fails, begin() tries again. */
    end_if_open(base, &ignored);
}

static bool run_script(mp_db *base, const char *script, mp_error *err)
{
    return mp_sqlite_execute((mp_sqlite *)base, script, err);
}

bool mp_sqlite_set_format(mp_db *base, int64_t format, mp_error *err)
{
    char stamp[96];
    sqlite3_snprintf(sizeof stamp, stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                     MP_APPLICATION_ID, (int)format);
    return run_script(base, stamp, err);
}

static bool check(mp_db *base, json_t *report, json_t *problems, mp_error *err)
{
    mp_sqlite *db = (mp_sqlite *)base;
    /* A path from the environment need not be UTF-8, and then it is left out. */
    bool ok = (!mp_text_is_valid(db->path, strlen(db->path)) ||
               mp_json_put(report, "path", json_string(db->path))) &&
              mp_json_put(report, "format", json_integer(MP_FORMAT_VERSION)) &&
              mp_json_put(report, "engine", json_sprintf("SQLite %s", sqlite3_libversion()));
    mp_rows rows = mp_db_query(base, MP_SQL_PLAIN("PRAGMA journal_mode"), err);
    while (ok && mp_rows_next(&rows))
        ok = mp_json_put(report, "journal", json_string(db->is_copy ? "wal" : rows.column[0].data));
    if (!mp_rows_end(&rows))
        return false;
    mp_error damage = {0};
    if (!db->is_copy && !mp_sqlite_verify(base, &damage)) {
        *err = damage;
        return damage.code == MP_STORE_CORRUPT &&
               ((ok && mp_json_push(problems, json_string(MP_FAILS_CHECKSUM))) ||
                mp_no_memory(err));
    }
    rows = mp_db_query(base, MP_SQL_PLAIN("PRAGMA integrity_check(20)"), err);
    while (ok && mp_rows_next(&rows)) {
        if (strcmp(rows.column[0].data, "ok") != 0)
            ok = mp_json_push(problems, json_string(rows.column[0].data));
    }
    return mp_rows_end(&rows) && (ok || mp_no_memory(err));
}

const mp_driver mp_sqlite_driver = {
    .open = mp_sqlite_open,
    .close = mp_sqlite_close,
    .is_stale = mp_sqlite_is_stale,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .start = start,
    .step = step,
    .finish = finish,
    .has_inserted = has_inserted,
    .run_script = run_script,
    .set_format = mp_sqlite_set_format,
    .scrub = mp_sqlite_scrub,
    .check = check,
    .backup = mp_sqlite_backup,
    .add_checksums = mp_sqlite_add_checksums,
    .verify = mp_sqlite_verify,
    .is_in_the_way = mp_sqlite_is_in_the_way,
    .copy = mp_sqlite_copy,
    .recover = mp_sqlite_recover,
};

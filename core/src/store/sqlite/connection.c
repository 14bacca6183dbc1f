/* Opening and closing a store's file. */
#include "store/sqlite/connection.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "store/schema.h"
#include "store/sqlite/file.h"
#include "store/sqlite/page.h"
#include "store/sqlite/vfs.h"

/* Also held while one closes: of two that close at once, each would leave the WAL to the other. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, mp_sqlite) connections = LIST_HEAD_INITIALIZER(connections);

static const char *resolved_path(mp_sqlite *db)
{
    return sqlite3_db_filename(db->handle, "main");
}

static bool has_moved(mp_sqlite *db)
{
    int moved = 0;
    sqlite3_file_control(db->handle, NULL, SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

bool mp_sqlite_is_stale(mp_db *base)
{
    mp_sqlite *db = (mp_sqlite *)base;
    return !db->is_copy && has_moved(db);
}

static uint64_t inode_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

/* Another of the pool's connections may not have noticed yet that its file was replaced. */
static void drop_earlier_wal(const char *path)
{
    uint64_t inode = inode_of(path);
    pthread_mutex_lock(&lock);
    for (mp_sqlite *db = LIST_FIRST(&connections); db; db = LIST_NEXT(db, in_process)) {
        if (db->inode != inode && strcmp(db->path, path) == 0)
            mp_sqlite_file_drop_wal(resolved_path(db), db->wal);
    }
    pthread_mutex_unlock(&lock);
}

void mp_sqlite_close(mp_db *base, mp_closing how)
{
    mp_sqlite *db = (mp_sqlite *)base;
    for (size_t i = 0; i < MP_STATEMENT_SLOTS; i++)
        sqlite3_finalize(db->statements[i].statement);
    /* The WAL's commits follow their file, wherever it went, and stay out of its successor. */
    if (db->wal && has_moved(db)) {
        sqlite3_wal_checkpoint(db->handle, NULL);
        mp_sqlite_file_drop_wal(resolved_path(db), db->wal);
    }
    if (db->handle)
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, how == MP_CLOSE_QUICK,
                          NULL);
    pthread_mutex_lock(&lock);
    if (db->wal)
        LIST_REMOVE(db, in_process);
    sqlite3_close(db->handle);
    pthread_mutex_unlock(&lock);
    free(db);
}

/* Asks again what the header said, since the WAL may hold a later answer. */
static bool identify(mp_sqlite *db, bool *is_empty, mp_error *err)
{
    static const char sql[] = "SELECT application_id, user_version,"
                              " NOT EXISTS (SELECT 1 FROM sqlite_master)"
                              " FROM pragma_application_id, pragma_user_version";
    mp_rows rows = mp_db_query(&db->base, MP_SQL_PLAIN(sql), err);
    bool ok = mp_rows_next(&rows);
    if (ok) {
        *is_empty = rows.column[2].number;
        ok = mp_sqlite_file_accept(db->path, rows.column[0].number, rows.column[1].number,
                                   *is_empty, err);
    }
    return mp_rows_end(&rows) && ok;
}

/* For the checksums, in a file that is empty or about to be rewritten. */
static void reserve_room(mp_sqlite *db)
{
    sqlite3_file_control(db->handle, NULL, SQLITE_FCNTL_RESERVE_BYTES, &(int){MP_PAGE_RESERVE});
}

/* One transaction, which a call with a short deadline would only ever start again. */
bool mp_sqlite_add_checksums(mp_db *base, mp_error *err)
{
    enum { MOST_IN_MEMORY = 128 << 20 };
    mp_sqlite *db = (mp_sqlite *)base;
    sqlite3_int64 size = 0;
    db->file->pMethods->xFileSize(db->file, &size);
    reserve_room(db);
    mp_sqlite_vfs_seal(db->file, true);
    base->ignores_deadline = true;
    bool ok = mp_sqlite_execute(
        db, size > MOST_IN_MEMORY ? "PRAGMA temp_store = FILE; VACUUM" : "VACUUM", err);
    base->ignores_deadline = false;
    mp_sqlite_execute(db, "PRAGMA temp_store = MEMORY", &(mp_error){0});
    return ok;
}

/* Before the switch to WAL, so that the file's own header says whose it is from the start. */
static bool create_schema(mp_sqlite *db, mp_error *err)
{
    bool is_empty = false;
    if (db->file)
        reserve_room(db);
    if (!mp_sqlite_driver.begin(&db->base, MP_CHANGING_SCHEMA, err) ||
        !identify(db, &is_empty, err))
        return false;
    mp_sqlite_file_drop_orphan(resolved_path(db));
    return (!is_empty || (mp_sqlite_set_format(&db->base, MP_FORMAT_VERSION, err) &&
                          mp_sqlite_execute(db, mp_sqlite_schema, err))) &&
           mp_sqlite_driver.commit(&db->base, err) == MP_COMMITTED;
}

static int on_progress(void *context)
{
    mp_sqlite *db = context;
    return !db->is_ending && mp_db_should_stop(&db->base);
}

static bool use_wal(mp_sqlite *db, mp_error *err)
{
    /* It is the first read after the switch that opens the WAL. */
    if (!mp_sqlite_execute(db, "PRAGMA journal_mode = WAL; PRAGMA user_version", err))
        return false;
    db->wal = mp_sqlite_file_wal(resolved_path(db));
    db->inode = inode_of(db->path);
    if (!db->wal)
        return true;
    sqlite3_wal_hook(db->handle, mp_sqlite_after_commit, db);
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&connections, db, in_process);
    pthread_mutex_unlock(&lock);
    return true;
}

static bool configure(mp_sqlite *db, mp_error *err)
{
    /* max_page_count keeps page numbers from looking like page types: see page.c. */
    static const char settings[] = "PRAGMA synchronous = EXTRA;"
                                   "PRAGMA secure_delete = ON;"
                                   "PRAGMA temp_store = MEMORY;"
                                   "PRAGMA trusted_schema = OFF;"
                                   "PRAGMA cache_size = -32768;"
                                   "PRAGMA journal_size_limit = 16777216;"
                                   "PRAGMA max_page_count = 33554431";
    bool is_empty = false;
    return identify(db, &is_empty, err) && mp_sqlite_execute(db, settings, err) &&
           (!is_empty || create_schema(db, err)) &&
           (!mp_sqlite_vfs_owns_locks() || use_wal(db, err));
}

/* `name` is the file's, and `path` the one that messages give. */
static mp_sqlite *open_handle(const char *path, const char *name, mp_error *err)
{
    const char *vfs = mp_sqlite_vfs();
    mp_sqlite *db = vfs ? calloc(1, sizeof *db + strlen(path) + 1) : NULL;
    if (!db) {
        mp_no_memory(err);
        return NULL;
    }
    db->base.driver = &mp_sqlite_driver;
    memcpy(db->path, path, strlen(path) + 1);
    errno = 0;
    int rc = sqlite3_open_v2(name, &db->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, vfs);
    if (rc != SQLITE_OK) {
        mp_sqlite_fail(db, rc, err);
        mp_sqlite_close(&db->base, MP_CLOSE_QUICK);
        return NULL;
    }
    if (strcmp(name, MP_IN_MEMORY) != 0)
        sqlite3_file_control(db->handle, NULL, SQLITE_FCNTL_FILE_POINTER, (void *)&db->file);
    sqlite3_extended_result_codes(db->handle, 1);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    /* Or a statement with a bound LIMIT would be prepared again for each value. */
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL);
    sqlite3_progress_handler(db->handle, 2000, on_progress, db);
    return db;
}

mp_sqlite *mp_sqlite_open_copy(const char *path, const char *name, mp_error *err)
{
    mp_sqlite *db = open_handle(path, name, err);
    if (db)
        db->is_copy = true;
    return db;
}

mp_db *mp_sqlite_open(const char *path, mp_error *err)
{
    if (strcmp(path, MP_IN_MEMORY) != 0) {
        drop_earlier_wal(path);
        if (!mp_sqlite_file_prepare(path, err))
            return NULL;
    }
    mp_sqlite *db = open_handle(path, path, err);
    if (db && configure(db, err))
        return &db->base;
    if (db)
        mp_sqlite_close(&db->base, MP_CLOSE_QUICK);
    return NULL;
}

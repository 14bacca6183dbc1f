#include "store/db.h"

#include "store/schema.h"

mp_rows mp_db_query(mp_db *db, mp_sql sql, mp_error *err)
{
    void *statement = db->driver->start(db, sql, err);
    return (mp_rows){.db = db, .statement = statement, .err = err, .failed = !statement};
}

bool mp_rows_next(mp_rows *rows)
{
    if (!rows->statement)
        return false;
    int outcome = rows->db->driver->step(rows->db, rows->statement, rows->column, rows->err);
    if (outcome > 0)
        return true;
    rows->failed = outcome < 0;
    mp_rows_end(rows);
    return false;
}

bool mp_rows_end(mp_rows *rows)
{
    if (rows->statement)
        rows->db->driver->finish(rows->statement);
    rows->statement = NULL;
    return !rows->failed;
}

bool mp_db_run(mp_db *db, mp_sql sql, mp_error *err)
{
    int64_t unused = 0;
    const mp_remote *remote = db->driver->remote;
    return remote ? remote->defer(db, sql, err) : mp_db_int(db, sql, &unused, err);
}

void mp_db_expect(mp_db *db, mp_sql sql)
{
    if (db->driver->remote)
        db->driver->remote->expect(db, sql);
}

void mp_db_forget_expected(mp_db *db)
{
    if (db->driver->remote)
        db->driver->remote->forget_expected(db);
}

size_t mp_db_stride(const mp_db *db)
{
    return db->driver->remote ? MP_MAX_STRIDE : 1;
}

bool mp_db_int(mp_db *db, mp_sql sql, int64_t *number, mp_error *err)
{
    mp_rows rows = mp_db_query(db, sql, err);
    for (bool first = true; mp_rows_next(&rows); first = false) {
        if (first && rows.column[0].type == MP_INT)
            *number = rows.column[0].number;
    }
    return mp_rows_end(&rows);
}

bool mp_db_delete_some(mp_db *db, const char *const *statements, size_t count, int64_t domain_id,
                       bool *done, mp_error *err)
{
    int64_t deleted = 0;
    bool ok = true;
    for (size_t i = 0; ok && !deleted && i < count; i++)
        ok = mp_db_int(db, MP_SQL(statements[i], mp_int(domain_id)), &deleted, err);
    *done = ok && !deleted;
    return ok;
}

bool mp_db_revise(mp_db *db, int64_t domain_id, mp_error *err)
{
    static const char sql[] = "UPDATE domain SET revision = revision + 1 WHERE id = $1";
    return mp_db_run(db, MP_SQL(sql, mp_int(domain_id)), err);
}

void mp_db_note_origin(mp_db *db, uint64_t origin)
{
    if (origin != db->origin) {
        mp_cache_drop(&db->vector_cache);
        mp_cache_drop(&db->slot_cache);
    }
    db->origin = origin;
}

mp_buf mp_db_lend(mp_db *db, mp_spare use)
{
    mp_buf array = db->spares[use];
    db->spares[use] = (mp_buf){0};
    mp_buf_truncate(&array, 0);
    return array;
}

void mp_db_take_back(mp_db *db, mp_spare use, mp_buf *array)
{
    enum { LARGEST = 4 << 20 };
    if (array->failed || array->capacity > LARGEST || db->spares[use].data) {
        mp_buf_free(array);
    } else {
        db->spares[use] = *array;
        *array = (mp_buf){0};
    }
}

bool mp_db_is_outdated(const mp_db *db)
{
    return db->format > 0 && (db->format != MP_FORMAT_VERSION || db->lacks_checksums) &&
           !mp_format_is_too_new(db->format);
}

bool mp_db_fail_as_outdated(mp_error *err)
{
    return mp_fail(err, MP_STORE_BUSY,
                   "the store is being migrated to format %d, which every call takes further and "
                   "`check` finishes",
                   MP_FORMAT_VERSION);
}

void mp_db_close(mp_db *db, mp_closing how)
{
    mp_buf_free(&db->vector_cache.data);
    mp_buf_free(&db->slot_cache.data);
    for (size_t i = 0; i < MP_SPARE_COUNT; i++)
        mp_buf_free(&db->spares[i]);
    db->driver->close(db, how);
}

bool mp_db_should_stop(mp_db *db)
{
    db->gave_way |= db->gives_way && db->driver->is_in_the_way(db);
    return db->gave_way || (db->should_stop && db->should_stop(db->stop_context));
}

bool mp_db_may_continue(mp_db *db, mp_error *err)
{
    return !mp_db_should_stop(db) || mp_fail(err, MP_CANCELLED, "the call was cancelled");
}

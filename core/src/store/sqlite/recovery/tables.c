#include "store/sqlite/recovery/tables.h"

#include <stdio.h>

/* A table with no rowid stores the columns of its key first. */
bool mp_new_table_describe(mp_new_table *table, mp_sqlite *db, mp_error *err)
{
    static const char sql[] =
        "SELECT c.name, c.type, c.\"notnull\" OR c.pk, c.dflt_value IS NOT NULL, NOT t.wr,"
        " c.pk AND NOT t.wr AND c.name = 'id' AND c.type = 'INTEGER'"
        " FROM pragma_table_list($1) t, pragma_table_info($1) c"
        " ORDER BY CASE WHEN t.wr AND c.pk THEN c.pk ELSE 100 + c.cid END";
    mp_rows rows = mp_db_query(&db->base, MP_SQL(sql, mp_text(table->name)), err);
    for (; table->count < MP_MAX_COLUMNS && mp_rows_next(&rows); table->count++) {
        const mp_value *row = rows.column;
        char type = *(const char *)row[1].data;
        mp_new_column *column = &table->columns[table->count];
        (void)snprintf(column->name, sizeof column->name, "%s", (const char *)row[0].data);
        column->type = type == 'I' ? MP_INT : type == 'T' ? MP_TEXT : MP_BLOB;
        column->may_be_null = !row[2].number;
        column->is_optional = column->may_be_null || row[3].number;
        column->is_rowid = row[5].number;
        table->has_rowid = row[4].number;
    }
    return mp_rows_end(&rows);
}

bool mp_new_table_fits(const mp_new_table *table, const mp_cell_record *record)
{
    bool fits = record->count <= table->count;
    for (size_t i = 0; fits && i < table->count; i++) {
        if (i >= record->count)
            fits = table->columns[i].is_optional;
        else if (record->columns[i].type == MP_NULL)
            fits = table->columns[i].may_be_null || table->columns[i].is_rowid;
        else
            fits = (int)record->columns[i].type == table->columns[i].type &&
                   !table->columns[i].is_rowid;
    }
    return fits;
}

static int prepare(mp_new_table *table, mp_sqlite *db, size_t count)
{
    mp_buf sql = {0};
    mp_buf_printf(&sql, "INSERT OR IGNORE INTO %s", table->name);
    for (size_t i = 0; i < count; i++)
        mp_buf_printf(&sql, "%s%s", i ? ", " : " (", table->columns[i].name);
    for (size_t i = 0; i < count; i++)
        mp_buf_puts(&sql, i ? ", ?" : ") VALUES (?");
    mp_buf_puts(&sql, ")");
    sqlite3_finalize(table->insert);
    table->insert = NULL;
    int rc = sql.failed ? SQLITE_NOMEM
                        : sqlite3_prepare_v2(db->handle, sql.data, -1, &table->insert, NULL);
    table->inserted_count = rc == SQLITE_OK ? count : 0;
    mp_buf_free(&sql);
    return rc;
}

bool mp_new_table_insert(mp_new_table *table, mp_sqlite *db, const mp_cell_record *record,
                         mp_error *err)
{
    int rc = record->count == table->inserted_count ? SQLITE_OK : prepare(table, db, record->count);
    for (size_t i = 0; rc == SQLITE_OK && i < record->count; i++) {
        mp_value value = table->columns[i].is_rowid ? mp_int(record->rowid) : record->columns[i];
        rc = mp_sqlite_bind(table->insert, (int)i + 1, &value);
    }
    rc = rc == SQLITE_OK ? sqlite3_step(table->insert) : rc;
    bool ok = rc == SQLITE_DONE || mp_sqlite_fail(db, rc, err);
    sqlite3_reset(table->insert);
    return ok;
}

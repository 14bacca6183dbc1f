/* The tables of a new store that take a damaged one's records. */
#ifndef MP_SQLITE_TABLES_H
#define MP_SQLITE_TABLES_H

#include "store/sqlite/connection.h"
#include "store/sqlite/recovery/damaged_file.h"

typedef struct {
    char name[32];
    int type;
    bool may_be_null, is_optional, is_rowid;
} mp_new_column;

/* Starts with its name, and the rest zero. */
typedef struct {
    const char *name;
    bool has_rowid;
    size_t count;
    mp_new_column columns[MP_MAX_COLUMNS]; /* In the order of a record. */
    sqlite3_stmt *insert;
    size_t inserted_count; /* Of columns, in that statement. */
} mp_new_table;

bool mp_new_table_describe(mp_new_table *table, mp_sqlite *db, mp_error *err);

/* Whether the record has the table's types. It may lack columns that a migration added. */
bool mp_new_table_fits(const mp_new_table *table, const mp_cell_record *record);

/* Leaves out one that repeats a key. */
bool mp_new_table_insert(mp_new_table *table, mp_sqlite *db, const mp_cell_record *record,
                         mp_error *err);

#endif

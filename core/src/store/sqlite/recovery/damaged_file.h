/* A damaged store, read without SQLite, which stops at the first page that it cannot follow.
 * The layout is in sqlite.org/fileformat.html, and nothing in the file is trusted. */
#ifndef MP_SQLITE_DAMAGED_FILE_H
#define MP_SQLITE_DAMAGED_FILE_H

#include "store/db.h"
#include "store/sqlite/page.h"

typedef struct {
    int fd, wal_fd;
    int64_t page_count;
    mp_buf frames; /* By page, where its last commit is in the WAL, or 0. */
    bool has_checksums;
    int64_t damaged_pages;
    mp_buf payload;
} mp_damaged_file;

/* damaged_file.c. Keeps other processes out until it is closed, which it needs even after a
 * failure. */
bool mp_damaged_file_open(mp_damaged_file *damaged, const char *path, mp_db *caller, mp_error *err);
void mp_damaged_file_close(mp_damaged_file *damaged);

/* False for one that is damaged or not there. */
bool mp_damaged_file_read(const mp_damaged_file *damaged, int64_t number,
                          uint8_t page[MP_PAGE_SIZE]);

/* cells.c. A page of a b-tree. */
typedef struct {
    enum { MP_INDEX_BRANCH = 2, MP_TABLE_BRANCH = 5, MP_INDEX_LEAF = 10, MP_TABLE_LEAF = 13 } kind;
    size_t cell_count;
    const uint8_t *header;
    uint8_t bytes[MP_PAGE_SIZE];
} mp_node;

typedef struct {
    int64_t rowid; /* In a table's leaf. */
    size_t count;
    mp_value columns[MP_MAX_COLUMNS]; /* They last until the next record, and have no NUL. */
} mp_cell_record;

bool mp_node_read(const mp_damaged_file *damaged, int64_t number, mp_node *node);

/* The page below a cell, or with `cell_count` the last. 0 if there is none. */
int64_t mp_node_child(const mp_node *node, size_t cell);

/* False if it cannot be read whole. A table's branch has none. */
bool mp_node_record(mp_damaged_file *damaged, const mp_node *node, size_t cell,
                    mp_cell_record *record);

#endif

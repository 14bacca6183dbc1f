/* Reads a whole store that is in use, without holding up an erasure.
 *
 * One long read would keep the WAL from being emptied. So the file is copied as it comes, and each
 * commit meanwhile is taken from the WAL and laid over it, as in PostgreSQL's base backup. Two
 * connections take turns to hold a short read, and each begins before the other ends. So no commit
 * can leave the WAL before it has been seen here. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/sqlite/connection.h"
#include "store/sqlite/file.h"
#include "store/sqlite/page.h"
#include "store/sqlite/vfs.h"

enum { PAGES_AT_ONCE = 64 };

/* SQLite keeps its locks there, and never writes it. */
enum { LOCK_PAGE = (1 << 30) / MP_PAGE_SIZE + 1 };

enum { FROM_WAL = 1, DAMAGED = 2 };

typedef struct {
    mp_sqlite *holders[2]; /* The first holds a read. */
    int fd;
    bool has_checksums;
    mp_wal_state seen;
    int64_t page_count;
    mp_buf marks; /* By page. */
    mp_error *err;
    uint8_t pages[PAGES_AT_ONCE][MP_PAGE_SIZE];
} reader;

static uint8_t *mark_of(reader *r, int64_t number)
{
    size_t lacking = (size_t)number < r->marks.size ? 0 : (size_t)number + 1 - r->marks.size;
    void *added = lacking ? mp_buf_grow(&r->marks, lacking) : NULL;
    if (added)
        memset(added, 0, lacking);
    return r->marks.failed ? NULL : (uint8_t *)r->marks.data + number;
}

static bool take_page(reader *r, int64_t number, uint8_t *page, uint8_t origin)
{
    uint8_t *mark = mark_of(r, number);
    if (!mark)
        return mp_no_memory(r->err);
    /* A checkpoint may have been writing this very page, but then the WAL has it too. */
    if (*mark & FROM_WAL && !origin)
        return true;
    if (number == 1) {
        r->has_checksums = page[MP_HEADER_RESERVE] != 0;
        r->page_count = mp_big_endian(page + MP_HEADER_PAGE_COUNT, 4);
        page[MP_HEADER_JOURNAL] = page[MP_HEADER_JOURNAL + 1] = 1; /* The copy has no WAL. */
    }
    *mark = origin | (number == LOCK_PAGE || mp_page_number(page) == number ? 0 : DAMAGED);
    mp_page_zero_gap(page, MP_PAGE_SIZE);
    errno = ENOSPC; /* For a write that falls short. */
    return r->fd < 0 ||
           pwrite(r->fd, page, MP_PAGE_SIZE, (number - 1) * MP_PAGE_SIZE) == MP_PAGE_SIZE ||
           mp_sqlite_file_fail("the store's copy", errno, r->err);
}

static bool read_bytes(reader *r, sqlite3_file *file, size_t size, int64_t offset)
{
    errno = 0;
    int rc = mp_sqlite_vfs_read_as_is(file, r->pages, (int)size, offset);
    return rc == SQLITE_OK || rc == SQLITE_IOERR_SHORT_READ ||
           mp_sqlite_fail(r->holders[0], rc, r->err);
}

static bool take_commits(reader *r)
{
    mp_sqlite *db = r->holders[0];
    sqlite3_file *wal = NULL;
    if (!db->wal)
        return true;
    sqlite3_file_control(db->handle, NULL, SQLITE_FCNTL_JOURNAL_POINTER, (void *)&wal);
    mp_wal_state now = mp_wal_state_of(db->file);
    int64_t first = now.salt == r->seen.salt ? r->seen.frames : 0;
    uint8_t *frame = (uint8_t *)r->pages;
    r->seen = now;
    for (int64_t i = first; i < now.frames; i++) {
        if (!read_bytes(r, wal, MP_FRAME_SIZE, MP_WAL_HEADER_SIZE + i * MP_FRAME_SIZE))
            return false;
        int64_t number = mp_big_endian(frame, 4);
        if (!number || number > MP_MOST_PAGES)
            return mp_sqlite_file_damaged(db->path, "its -wal names no page", r->err);
        if (!take_page(r, number, frame + MP_FRAME_HEADER_SIZE, FROM_WAL))
            return false;
    }
    return true;
}

static bool begin_read(mp_sqlite *db, mp_error *err)
{
    bool ok = mp_sqlite_execute(db, "BEGIN; PRAGMA user_version", err);
    if (!ok)
        mp_sqlite_driver.rollback(&db->base);
    return ok;
}

/* With no WAL a writer has to wait for the whole read. */
static bool move_on(reader *r)
{
    mp_sqlite *old = r->holders[0];
    if (!old->wal)
        return true;
    if (!begin_read(r->holders[1], r->err))
        return r->err->code == MP_STORE_BUSY;
    r->holders[0] = r->holders[1];
    r->holders[1] = old;
    return take_commits(r) && mp_sqlite_execute(old, "ROLLBACK", r->err);
}

static bool read_all(reader *r, mp_db *caller)
{
    sqlite3_int64 size = 0;
    if (!begin_read(r->holders[0], r->err))
        return false;
    sqlite3_file *file = r->holders[0]->file;
    if (r->holders[0]->wal)
        r->seen = mp_wal_state_of(file);
    r->seen.frames = r->seen.backfilled;
    int rc = file->pMethods->xFileSize(file, &size);
    bool ok = (rc == SQLITE_OK || mp_sqlite_fail(r->holders[0], rc, r->err)) && take_commits(r);
    for (int64_t done = 0; ok && done < size / MP_PAGE_SIZE;) {
        ok = read_bytes(r, file, sizeof r->pages, done * MP_PAGE_SIZE);
        for (size_t i = 0; ok && i < PAGES_AT_ONCE && done < size / MP_PAGE_SIZE; i++)
            ok = take_page(r, ++done, r->pages[i], 0);
        ok = ok && mp_db_may_continue(caller, r->err) && move_on(r);
    }
    return ok && take_commits(r) &&
           (r->fd < 0 || ftruncate(r->fd, r->page_count * MP_PAGE_SIZE) == 0 ||
            mp_sqlite_file_fail("the store's copy", errno, r->err));
}

bool mp_sqlite_read_pages(mp_sqlite *db, int fd, bool *is_intact, mp_error *err)
{
    reader *r = calloc(1, sizeof *r);
    if (!r)
        return mp_no_memory(err);
    r->fd = fd;
    r->err = err;
    bool ok = true;
    for (size_t i = 0; ok && i < MP_COUNT(r->holders); i++)
        ok = (r->holders[i] = (mp_sqlite *)mp_sqlite_open(db->path, err)) != NULL;
    ok = ok && read_all(r, &db->base);
    *is_intact = !r->has_checksums || (size_t)r->page_count < r->marks.size;
    for (int64_t number = 1; *is_intact && r->has_checksums && number <= r->page_count; number++)
        *is_intact = !(r->marks.data[number] & DAMAGED);
    for (size_t i = 0; i < MP_COUNT(r->holders) && r->holders[i]; i++)
        mp_db_close(&r->holders[i]->base, MP_CLOSE_QUICK);
    mp_buf_free(&r->marks);
    free(r);
    return ok;
}

bool mp_sqlite_verify(mp_db *base, mp_error *err)
{
    mp_sqlite *db = (mp_sqlite *)base;
    bool is_intact = true;
    return (!db->file || mp_sqlite_read_pages(db, -1, &is_intact, err)) &&
           (is_intact || mp_sqlite_file_damaged(db->path, MP_FAILS_CHECKSUM, err));
}

/* It loses its name before it holds anything, so that no crash leaves it behind. */
mp_db *mp_sqlite_copy(mp_db *base, mp_error *err)
{
    mp_sqlite *db = (mp_sqlite *)base;
    char name[PATH_MAX];
    bool is_intact = false;
    (void)snprintf(name, sizeof name, "%s.copy-XXXXXX", db->path);
    int fd = mkostemp(name, O_CLOEXEC);
    if (fd < 0) {
        mp_sqlite_file_fail(db->path, errno, err);
        return NULL;
    }
    mp_sqlite *copy = mp_sqlite_open_copy(db->path, name, err);
    unlink(name);
    bool ok =
        copy && mp_sqlite_read_pages(db, fd, &is_intact, err) &&
        (is_intact || mp_sqlite_file_damaged(db->path, MP_FAILS_CHECKSUM, err)) &&
        mp_sqlite_execute(copy, "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -32768", err);
    close(fd);
    if (copy && !ok)
        mp_db_close(&copy->base, MP_CLOSE_QUICK);
    return ok ? &copy->base : NULL;
}

#include "store/sqlite/vfs.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "store/sqlite/page.h"
#include "store/sqlite/wal.h"

static sqlite3_vfs *system_vfs;
static sqlite3_vfs store_vfs;
static bool owns_locks;
static bool is_ready;

#ifdef F_OFD_SETLK
/* POSIX locks belong to the process: when the host merely reads the file and closes it, ours are
 * gone, and the next process to leave deletes the live WAL with commits in it. Open file
 * description locks stay with our descriptor, and still exclude other copies of SQLite. */
static int fcntl_with_own_locks(int fd, int command, ...)
{
    va_list args;
    va_start(args, command);
    void *argument = va_arg(args, void *);
    va_end(args);
    if (command != F_SETLK && command != F_SETLKW && command != F_GETLK)
        return fcntl(fd, command, argument);
    ((struct flock *)argument)->l_pid = 0;
    if (command == F_GETLK)
        return fcntl(fd, F_OFD_GETLK, argument);
    return fcntl(fd, command == F_SETLK ? F_OFD_SETLK : F_OFD_SETLKW, argument);
}

static int (*system_fstat)(int, struct stat *);

/* SQLite lets connections to one inode share their locks, which is right only for POSIX locks. So
 * it is told that each descriptor is on a device of its own, and they meet as processes do. */
static int fstat_as_unshared(int fd, struct stat *status)
{
    int rc = system_fstat(fd, status);
    status->st_dev = (dev_t)fd;
    return rc;
}

static bool take_over_locking(sqlite3_vfs *vfs)
{
    system_fstat = (int (*)(int, struct stat *))vfs->xGetSystemCall(vfs, "fstat");
    return system_fstat &&
           vfs->xSetSystemCall(vfs, "fcntl", (sqlite3_syscall_ptr)fcntl_with_own_locks) ==
               SQLITE_OK &&
           vfs->xSetSystemCall(vfs, "fstat", (sqlite3_syscall_ptr)fstat_as_unshared) == SQLITE_OK;
}
#endif

static int (*system_open)(const char *, int, int);
static int (*system_stat)(const char *, struct stat *);

/* When SQLite cannot create a file it looks for it and tries to read it, which would turn the
 * reason into ENOENT. */
static int keep_reason(int result, int earlier)
{
    if (result < 0 && errno == ENOENT && (earlier == ENOSPC || earlier == EDQUOT))
        errno = earlier;
    return result;
}

static int open_keeping_reason(const char *path, int flags, int mode)
{
    int earlier = errno;
    return keep_reason(system_open(path, flags, mode), earlier);
}

static int stat_keeping_reason(const char *path, struct stat *status)
{
    int earlier = errno;
    return keep_reason(system_stat(path, status), earlier);
}

/* The system's file object comes first, so that its own methods work on this one unchanged. */
typedef struct file_tail {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *system;
    struct file_tail *store; /* Itself, or for a WAL its store's file. */
    int64_t frame_offset;    /* Of the frame's header that was written last, or 0. */
    uint8_t frame_start[4];

    /* Only in the store's. */
    mp_wal_guard guard;
    bool has_wal;
    bool verifies; /* As the first page said when it was last read or written. */
    bool seals;
} file_tail;

static file_tail *tail_of(sqlite3_file *file)
{
    return (file_tail *)((char *)file + store_vfs.szOsFile - sizeof(file_tail));
}

/* A store whose header has lost the mark of its checksums must not pass for one that has none. A
 * page of the WAL may have any number. */
static bool is_sound(file_tail *tail, const uint8_t *page, int64_t offset)
{
    file_tail *store = tail->store;
    if (mp_page_is_first(page) && (tail != store || offset == 0)) {
        store->verifies = page[MP_HEADER_RESERVE] != 0;
        return store->verifies
                   ? page[MP_HEADER_RESERVE] == MP_PAGE_RESERVE && mp_page_number(page) == 1
                   : !mp_page_number(page);
    }
    if (!store->verifies)
        return true;
    int64_t number = mp_page_number(page);
    return tail == store ? number == offset / MP_PAGE_SIZE + 1 : number != 0;
}

static int read_verified(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
    file_tail *tail = tail_of(file);
    uint8_t page[MP_PAGE_SIZE];
    /* SQLite reads the pages of a long value without their ends. */
    bool is_part = tail == tail->store && tail->verifies && offset && offset % MP_PAGE_SIZE == 0 &&
                   size < MP_PAGE_SIZE;
    int rc =
        tail->system->xRead(file, is_part ? page : data, is_part ? MP_PAGE_SIZE : size, offset);
    if (is_part)
        memcpy(data, page, (size_t)size);
    if ((rc != SQLITE_OK && (rc != SQLITE_IOERR_SHORT_READ || !offset)) ||
        (!is_part && size != MP_PAGE_SIZE))
        return rc;
    return is_sound(tail, is_part ? page : data, offset) ? rc : SQLITE_IOERR_DATA;
}

/* A frame's header names its page. It has just been written, unless the frame is written again. */
static int read_page_number(sqlite3_file *wal, int64_t offset, int64_t *number)
{
    file_tail *tail = tail_of(wal);
    int64_t header = offset - MP_FRAME_HEADER_SIZE;
    int rc = tail->frame_offset == header
                 ? SQLITE_OK
                 : tail->system->xRead(wal, tail->frame_start, sizeof tail->frame_start, header);
    tail->frame_offset = 0;
    *number = mp_big_endian(tail->frame_start, sizeof tail->frame_start);
    return rc;
}

/* In SQLite's own copy of the page, which a rollback journal may take later. What a checkpoint
 * copies is sealed already. */
static int seal(sqlite3_file *file, const void *data, int64_t offset)
{
    file_tail *store = tail_of(file)->store;
    bool is_wal = tail_of(file) != store;
    uint8_t *page = (uint8_t *)data;
    int64_t number = offset / MP_PAGE_SIZE + 1;
    if (!is_wal && store->has_wal)
        return SQLITE_OK;
    int rc = is_wal ? read_page_number(file, offset, &number) : SQLITE_OK;
    if (mp_page_is_first(page))
        store->seals = store->verifies = page[MP_HEADER_RESERVE] == MP_PAGE_RESERVE;
    if (store->seals)
        mp_page_seal(page, number);
    return rc;
}

/* secure_delete zeroes a row where it is deleted, but not the copies that it left behind when
 * pages were rebalanced earlier. Those lie in the gap, so no gap reaches the file. */
static int write_sealed(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    enum { SMALLEST_PAGE = 512, LARGEST_PAGE = 32768 };
    file_tail *tail = tail_of(file);
    uint8_t page[LARGEST_PAGE];
    int rc = size == MP_PAGE_SIZE ? seal(file, data, offset) : SQLITE_OK;
    if (rc != SQLITE_OK)
        return rc;
    if (size == MP_FRAME_HEADER_SIZE) {
        tail->frame_offset = offset;
        memcpy(tail->frame_start, data, sizeof tail->frame_start);
    }
    if (tail == tail->store && size >= SMALLEST_PAGE && size <= LARGEST_PAGE &&
        offset % size == 0) {
        data = memcpy(page, data, (size_t)size);
        mp_page_zero_gap(page, (size_t)size);
    }
    return tail->system->xWrite(file, data, size, offset);
}

static int lock_guarded(sqlite3_file *file, int offset, int count, int flags)
{
    return mp_wal_guard_lock(&tail_of(file)->guard, file, offset, count, flags);
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted)
{
    (void)vfs;
    int rc = system_vfs->xOpen(system_vfs, name, file, flags, granted);
    if (rc != SQLITE_OK || !(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)))
        return rc;
    file_tail *tail = tail_of(file);
    *tail = (file_tail){*file->pMethods, file->pMethods, tail, .guard.system = file->pMethods};
    if (flags & SQLITE_OPEN_WAL) {
        tail->store = tail_of(sqlite3_database_file_object(name));
        tail->store->has_wal = true;
    } else {
        tail->methods.xShmLock = lock_guarded;
    }
    tail->methods.xRead = read_verified;
    tail->methods.xWrite = write_sealed;
    file->pMethods = &tail->methods;
    return rc;
}

bool mp_sqlite_vfs_verifies(sqlite3_file *store)
{
    return tail_of(store)->verifies;
}

void mp_sqlite_vfs_seal(sqlite3_file *store, bool seals)
{
    tail_of(store)->seals = seals;
}

int mp_sqlite_vfs_read_as_is(sqlite3_file *file, void *data, int size, int64_t offset)
{
    return tail_of(file)->system->xRead(file, data, size, offset);
}

static void set_up(void)
{
    /* Counting memory takes a process-wide lock on every allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    system_vfs = sqlite3_vfs_find(NULL);
    if (!system_vfs)
        return;
    system_open = (int (*)(const char *, int, int))system_vfs->xGetSystemCall(system_vfs, "open");
    system_vfs->xSetSystemCall(system_vfs, "open", (sqlite3_syscall_ptr)open_keeping_reason);
    system_stat =
        (int (*)(const char *, struct stat *))system_vfs->xGetSystemCall(system_vfs, "stat");
    system_vfs->xSetSystemCall(system_vfs, "stat", (sqlite3_syscall_ptr)stat_keeping_reason);
#ifdef F_OFD_SETLK
    owns_locks = take_over_locking(system_vfs);
#endif
    store_vfs = *system_vfs;
    store_vfs.zName = "mempin";
    store_vfs.szOsFile = (system_vfs->szOsFile + 7) / 8 * 8 + (int)sizeof(file_tail);
    store_vfs.xOpen = open_file;
    is_ready = sqlite3_vfs_register(&store_vfs, 0) == SQLITE_OK;
}

const char *mp_sqlite_vfs(void)
{
    /* Not pthread_once(): a set-up that found no memory is tried again. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!is_ready)
        set_up();
    const char *name = is_ready ? store_vfs.zName : NULL;
    pthread_mutex_unlock(&lock);
    return name;
}

bool mp_sqlite_vfs_owns_locks(void)
{
    return owns_locks;
}

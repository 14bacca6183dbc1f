#include "store/sqlite_vfs.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "store/sqlite_wal.h"

static sqlite3_vfs *system_vfs;
static sqlite3_vfs scrubbing_vfs;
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
typedef struct {
    sqlite3_io_methods methods;
    int (*system_write)(sqlite3_file *, const void *, int, sqlite3_int64);
    mp_wal_guard guard;
} file_tail;

static file_tail *tail_of(sqlite3_file *file)
{
    return (file_tail *)((char *)file + scrubbing_vfs.szOsFile - sizeof(file_tail));
}

/* The unused middle of a b-tree page, between its cell pointers and its cells. Other pages start
 * with a page number, whose first byte is below 2 since the driver caps the file's size. */
static bool find_gap(const uint8_t *page, int size, int *start, int *end)
{
    bool interior = page[0] == 2 || page[0] == 5;
    if (!interior && page[0] != 10 && page[0] != 13)
        return false;
    *start = (interior ? 12 : 8) + 2 * (page[3] << 8 | page[4]);
    *end = page[5] << 8 | page[6];
    return *start < *end && *end <= size;
}

/* secure_delete zeroes a row where it is deleted, but not the copies that it left behind when
 * pages were rebalanced earlier. Those lie in the gap, so no gap reaches the file. */
static int write_scrubbed(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    enum { SMALLEST_PAGE = 512, LARGEST_PAGE = 32768 };
    uint8_t page[LARGEST_PAGE];
    int start = 0;
    int end = 0;
    bool is_page = size >= SMALLEST_PAGE && size <= LARGEST_PAGE && offset % size == 0;
    if (is_page && find_gap(data, size, &start, &end)) {
        memcpy(page, data, (size_t)size);
        memset(page + start, 0, (size_t)(end - start));
        data = page;
    }
    return tail_of(file)->system_write(file, data, size, offset);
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
    if (rc == SQLITE_OK && (flags & SQLITE_OPEN_MAIN_DB)) {
        file_tail *tail = tail_of(file);
        tail->methods = *file->pMethods;
        tail->system_write = tail->methods.xWrite;
        tail->methods.xWrite = write_scrubbed;
        tail->guard = (mp_wal_guard){.system = file->pMethods};
        tail->methods.xShmLock = lock_guarded;
        file->pMethods = &tail->methods;
    }
    return rc;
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
    scrubbing_vfs = *system_vfs;
    scrubbing_vfs.zName = "mempin";
    scrubbing_vfs.szOsFile = (system_vfs->szOsFile + 7) / 8 * 8 + (int)sizeof(file_tail);
    scrubbing_vfs.xOpen = open_file;
    is_ready = sqlite3_vfs_register(&scrubbing_vfs, 0) == SQLITE_OK;
}

const char *mp_sqlite_vfs(void)
{
    /* Not pthread_once(): a set-up that found no memory is tried again. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!is_ready)
        set_up();
    const char *name = is_ready ? scrubbing_vfs.zName : NULL;
    pthread_mutex_unlock(&lock);
    return name;
}

bool mp_sqlite_vfs_owns_locks(void)
{
    return owns_locks;
}

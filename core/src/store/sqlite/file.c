#include "store/sqlite/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/schema.h"
#include "store/sqlite/page.h"

bool mp_sqlite_file_fail(const char *path, int number, mp_error *err)
{
    if (number == ENOSPC || number == EDQUOT || number == EFBIG)
        return mp_fail(err, MP_STORE_FULL,
                       "the disk or quota is full, so %s cannot be written; free some space", path);
    if (number == EACCES || number == EPERM || number == EROFS)
        return mp_fail(err, MP_STORE_READ_ONLY,
                       "%s or its folder is read-only; allow writing, or set `path` to a copy",
                       path);
    return mp_fail(err, MP_STORE_UNAVAILABLE, "cannot use %s as the store: %s; check `path`", path,
                   mp_strerror(number));
}

bool mp_sqlite_file_damaged(const char *path, const char *symptom, mp_error *err)
{
    return mp_fail(
        err, MP_STORE_CORRUPT,
        "%s is damaged (%s); restore it from a backup, or save what is left with `mempin recover`",
        path, symptom);
}

bool mp_sqlite_file_accept(const char *path, int64_t application_id, int64_t format, bool is_empty,
                           mp_error *err)
{
    if (is_empty && application_id == 0 && format == 0)
        return true;
    if (application_id != MP_APPLICATION_ID || format < 1)
        return mp_fail(err, MP_STORE_FOREIGN,
                       "%s is not a mempin store and was left as it is; set `path` to another file",
                       path);
    if (mp_format_is_too_new(format))
        return mp_fail(err, MP_STORE_TOO_NEW,
                       "%s has format %" PRId64 ", newer than this mempin's %d, and was left as it "
                       "is; upgrade mempin",
                       path, format % MP_MIGRATING_TO, MP_FORMAT_VERSION);
    return true;
}

/* The default folder sits in a project's tree, where `git add .` would publish it. */
static void hide_from_git(int folder)
{
    int fd = openat(folder, ".gitignore", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    if (write(fd, "*\n", 2) != 2)
        unlinkat(folder, ".gitignore", 0);
    close(fd);
}

static void finish_folder(const char *path, bool is_new)
{
    const char *name = strrchr(path, '/');
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    if (strcmp(name ? name + 1 : path, ".mempin") == 0)
        hide_from_git(folder);
    /* A power cut must not take the folder away from under an acknowledged write. */
    int parent = is_new ? openat(folder, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (parent >= 0) {
        fsync(parent);
        close(parent);
    }
    close(folder);
}

static bool make_folders(const char *path, mp_error *err)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s", path) >= (int)sizeof folder)
        return mp_sqlite_file_fail(path, ENAMETOOLONG, err);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool is_new = mkdir(folder, 0700) == 0;
        int number = errno;
        if (!is_new && access(folder, F_OK) != 0)
            return mp_sqlite_file_fail(path, number, err);
        if (is_new || !strchr(slash + 1, '/'))
            finish_folder(folder, is_new);
        *slash = '/';
    }
    return true;
}

static bool check_header(int fd, const char *path, mp_error *err)
{
    enum { WAL = 2, MAGIC_SIZE = 16, SCHEMA_ROWS_AT = MP_HEADER_SIZE + 3 };
    unsigned char header[SCHEMA_ROWS_AT + 2];
    struct stat status;
    if (fstat(fd, &status) != 0)
        return mp_sqlite_file_fail(path, errno, err);
    if (!S_ISREG(status.st_mode))
        return mp_sqlite_file_accept(path, 0, 0, false, err);
    /* Root can write to any file, but whoever took the permission away meant it. */
    if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
        return mp_sqlite_file_fail(path, EACCES, err);
    ssize_t size = pread(fd, header, sizeof header, 0);
    if (size <= 0)
        return size == 0 || mp_sqlite_file_fail(path, errno, err);
    if (size < MAGIC_SIZE || !mp_page_is_first(header))
        return mp_sqlite_file_accept(path, 0, 0, false, err);
    if (size < (ssize_t)sizeof header)
        return mp_sqlite_file_damaged(path, "it ends inside its header", err);
    /* With another size SQLite would read no whole page, and so none would be verified. */
    if (header[MP_HEADER_RESERVE] && mp_big_endian(header + MAGIC_SIZE, 2) != MP_PAGE_SIZE &&
        mp_big_endian(header + MP_HEADER_APPLICATION_ID, 4) == MP_APPLICATION_ID)
        return mp_sqlite_file_damaged(path, "its header gives the wrong size of a page", err);
    /* Ours is stamped before it has a WAL. Another's may have all of its tables there. */
    bool is_empty =
        mp_big_endian(header + SCHEMA_ROWS_AT, 2) == 0 && header[MP_HEADER_JOURNAL] != WAL;
    return mp_sqlite_file_accept(path, mp_big_endian(header + MP_HEADER_APPLICATION_ID, 4),
                                 mp_big_endian(header + MP_HEADER_USER_VERSION, 4), is_empty, err);
}

bool mp_sqlite_file_prepare(const char *path, mp_error *err)
{
    int flags = O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    int fd = open(path, flags);
    if (fd < 0 && errno == ENOENT) {
        if (!make_folders(path, err))
            return false;
        fd = open(path, flags | O_CREAT, 0600);
    }
    if (fd < 0)
        return mp_sqlite_file_fail(path, errno, err);
    bool ok = check_header(fd, path, err);
    close(fd);
    return ok;
}

typedef struct {
    char text[PATH_MAX];
} file_name;

static file_name beside(const char *path, const char *suffix)
{
    file_name name;
    if (!*path || snprintf(name.text, PATH_MAX, "%s%s", path, suffix) >= PATH_MAX)
        name.text[0] = '\0';
    return name;
}

uint64_t mp_sqlite_file_wal(const char *path)
{
    struct stat status;
    return stat(beside(path, "-wal").text, &status) == 0 ? status.st_ino : 0;
}

void mp_sqlite_file_drop_wal(const char *path, uint64_t wal)
{
    struct stat status;
    int fd = open(beside(path, "-wal").text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    /* Every process that had the file open comes here, and only the first may remove anything. */
    if (fstat(fd, &status) == 0 && status.st_ino == wal && flock(fd, LOCK_EX) == 0 &&
        mp_sqlite_file_wal(path) == wal) {
        unlink(beside(path, "-shm").text);
        unlink(beside(path, "-wal").text);
    }
    close(fd);
}

void mp_sqlite_file_drop_orphan(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size == 0)
        unlink(beside(path, "-shm").text);
}

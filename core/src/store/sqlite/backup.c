/* Writing a new store beside the one in use. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/sqlite/connection.h"
#include "store/sqlite/file.h"

static bool fail(const char *path, int number, mp_error *err)
{
    if (number == EEXIST)
        return mp_fail(err, MP_CONFLICT,
                       "%s exists, and is never replaced; remove it or choose another name", path);
    bool is_full = number == ENOSPC || number == EDQUOT || number == EFBIG;
    return mp_fail(err, is_full ? MP_STORE_FULL : MP_STORE_UNAVAILABLE, "cannot write %s: %s", path,
                   mp_strerror(number));
}

/* SQLite deletes such a file when it next opens or closes the store of the shorter name. */
static bool check_name(const char *path, mp_error *err)
{
    const char *end = strrchr(path, '-');
    if (end &&
        (strcmp(end, "-wal") == 0 || strcmp(end, "-shm") == 0 || strcmp(end, "-journal") == 0))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "a name that ends in %s is for a store's working files; choose another",
                       end);
    return true;
}

/* SQLite would take what an earlier store left under that name for part of this one. */
static bool check_vacant(const char *path, mp_error *err)
{
    static const char *const suffixes[] = {"", "-wal", "-journal"};
    for (size_t i = 0; i < MP_COUNT(suffixes); i++) {
        char name[PATH_MAX];
        struct stat status;
        if (snprintf(name, sizeof name, "%s%s", path, suffixes[i]) >= (int)sizeof name)
            return fail(path, ENAMETOOLONG, err);
        if (lstat(name, &status) == 0)
            return fail(name, EEXIST, err);
    }
    return true;
}

static bool copy_into(void *context, int fd, const char *draft, mp_error *err)
{
    mp_sqlite *db = context;
    bool is_intact = false;
    if (!db->file)
        return mp_db_run(&db->base, MP_SQL("VACUUM INTO $1", mp_text(draft)), err);
    return mp_sqlite_read_pages(db, fd, &is_intact, err) &&
           (is_intact || mp_sqlite_file_damaged(db->path, MP_FAILS_CHECKSUM, err));
}

/* Either call fails if the name has been taken meanwhile. Some file systems have only one. */
static bool rename_whole(const char *draft, const char *path)
{
#ifdef __APPLE__
    if (renamex_np(draft, path, RENAME_EXCL) == 0)
        return true;
#else
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
        return true;
#endif
    return (errno == EINVAL || errno == ENOSYS || errno == ENOTSUP) && link(draft, path) == 0 &&
           unlink(draft) == 0;
}

static void sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

/* SQLite leaves its working files when it cannot even roll back. */
static void discard(const char *draft)
{
    static const char *const suffixes[] = {"-journal", "-wal", "-shm", ""};
    for (size_t i = 0; i < MP_COUNT(suffixes); i++) {
        char name[PATH_MAX + sizeof "-journal"];
        (void)snprintf(name, sizeof name, "%s%s", draft, suffixes[i]);
        unlink(name);
    }
}

bool mp_sqlite_write_new(const char *path, mp_draft_filler *fill, void *context, int64_t *size,
                         mp_error *err)
{
    char draft[PATH_MAX];
    struct stat status = {0};
    if (!check_name(path, err) || !check_vacant(path, err))
        return false;
    /* "./" keeps a name that starts with "file:" from being read as a URI. */
    if (snprintf(draft, sizeof draft, "%s%s.partial-XXXXXX", *path == '/' ? "" : "./", path) >=
        (int)sizeof draft)
        return fail(path, ENAMETOOLONG, err);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return fail(path, errno, err);
    bool ok = (fill(context, fd, draft, err) ||
               (err->code == MP_STORE_FULL && fail(path, ENOSPC, err))) &&
              ((fsync(fd) == 0 && fstat(fd, &status) == 0 && rename_whole(draft, path)) ||
               fail(path, errno, err));
    close(fd);
    if (ok)
        sync_folder(dirname(draft));
    else
        discard(draft);
    *size = status.st_size;
    return ok;
}

bool mp_sqlite_backup(mp_db *db, const char *path, int64_t *size, mp_error *err)
{
    return mp_sqlite_write_new(path, copy_into, db, size, err);
}

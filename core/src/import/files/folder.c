#include "import/files/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/array.h"
#include "import/files/format.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* Beside the hidden ones: other people's packages, and what Claude Code's tools printed. */
static bool is_passed_over(const char *name, size_t size)
{
    static const char *const names[] = {"node_modules", "site-packages", "__MACOSX",
                                        "tool-results"};
    for (size_t i = 0; i < MP_COUNT(names); i++) {
        if (size == strlen(names[i]) && memcmp(name, names[i], size) == 0)
            return true;
    }
    return *name == '.';
}

/* A large export of ChatGPT's has conversations-000.json, and so on. */
static bool is_wanted(const char *name)
{
    mp_format format = mp_format_by_name(name, strlen(name));
    return mp_format_is_note(format) || format == MP_FORMAT_JSON_LINES ||
           format == MP_FORMAT_AGENT_FILE ||
           (format == MP_FORMAT_JSON &&
            strncasecmp(name, "conversations", strlen("conversations")) == 0);
}

bool mp_folder_reads_note(const char *path, size_t size)
{
    for (const char *name = path, *end = path + size; name < end;) {
        const char *slash = memchr(name, '/', (size_t)(end - name));
        if (is_passed_over(name, (size_t)((slash ? slash : end) - name)))
            return false;
        name = slash ? slash + 1 : end;
    }
    return mp_format_is_note(mp_format_by_name(path, size));
}

/* A folder's path ends with a slash. */
static bool add(mp_buf *list, const char *parent, const char *name, const struct stat *file,
                mp_error *err)
{
    mp_buf path = {0};
    mp_buf_printf(&path, "%s%s%s", parent, name, file ? "" : "/");
    mp_listed *item = path.failed ? NULL : MP_EXTEND(mp_listed, *list, 1);
    if (!item) {
        mp_buf_free(&path);
        return mp_no_memory(err);
    }
    *item = file ? (mp_listed){path.data, file->st_size, file->st_mtim}
                 : (mp_listed){.path = path.data};
    return true;
}

bool mp_folder_open(mp_folder *folder, const char *path, mp_error *err)
{
    path = path[1] ? path : "";
    folder->root_size = strlen(path) + 1;
    return add(&folder->folders, path, "", NULL, err);
}

static bool fail_unreadable(const char *parent, const char *name, mp_error *err)
{
    int number = errno;
    return number == ENOMEM
               ? mp_no_memory(err)
               : mp_fail(err, MP_INVALID_ARGUMENT,
                         "cannot read %.300s%.100s: %s; make it readable, or move it out", parent,
                         name, mp_strerror(number));
}

static bool open_next(mp_folder *folder, mp_error *err)
{
    size_t last = MP_LENGTH(mp_listed, folder->folders) - 1;
    free(folder->path);
    folder->path = MP_ITEMS(mp_listed, folder->folders)[last].path;
    mp_buf_truncate(&folder->folders, last * sizeof(mp_listed));
    folder->open = opendir(folder->path);
    return folder->open || fail_unreadable(folder->path, "", err);
}

static bool look_at(mp_folder *folder, const char *name, mp_error *err)
{
    struct stat file;
    if (is_passed_over(name, strlen(name)))
        return true;
    if (fstatat(dirfd(folder->open), name, &file, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT || fail_unreadable(folder->path, name, err);
    if (S_ISDIR(file.st_mode))
        return add(&folder->folders, folder->path, name, NULL, err);
    if (!S_ISREG(file.st_mode) || !is_wanted(name)) {
        folder->skipped++;
        return true;
    }
    folder->size += file.st_size;
    return add(&folder->files, folder->path, name, &file, err);
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const mp_listed *)left)->path, ((const mp_listed *)right)->path);
}

bool mp_folder_list_more(mp_folder *folder, mp_error *err)
{
    if (!folder->open)
        return open_next(folder, err);
    errno = 0;
    const struct dirent *entry = readdir(folder->open);
    if (entry)
        return look_at(folder, entry->d_name, err);
    if (errno)
        return fail_unreadable(folder->path, "", err);
    closedir(folder->open);
    folder->open = NULL;
    if (mp_folder_is_listed(folder) && folder->files.size)
        qsort(folder->files.data, MP_LENGTH(mp_listed, folder->files), sizeof(mp_listed), by_path);
    return true;
}

bool mp_folder_is_listed(const mp_folder *folder)
{
    return !folder->open && !folder->folders.size;
}

static void free_list(mp_buf *list)
{
    for (size_t i = 0; i < MP_LENGTH(mp_listed, *list); i++)
        free(MP_ITEMS(mp_listed, *list)[i].path);
    mp_buf_free(list);
}

void mp_folder_close(mp_folder *folder)
{
    if (folder->open)
        closedir(folder->open);
    free(folder->path);
    free_list(&folder->files);
    free_list(&folder->folders);
}

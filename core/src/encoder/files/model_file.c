#include "encoder/files/model_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool mp_fail_as_damaged(const char *file, const char *problem, mp_error *err)
{
    return mp_fail(err, MP_INVALID_OPTION,
                   "%s is damaged: it %s; delete the file, and get it again", file, problem);
}

bool mp_fail_as_foreign(const char *file, const char *needed, mp_error *err)
{
    return mp_fail(err, MP_UNSUPPORTED,
                   "%s is of a model that mempin cannot run, since it needs %s; choose another, or "
                   "serve this one behind a `url`",
                   file, needed);
}

static int64_t change_time(const struct stat *found)
{
#ifdef __APPLE__
    struct timespec time = found->st_mtimespec;
#else
    struct timespec time = found->st_mtim;
#endif
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

bool mp_model_file_check(const mp_model_file *file, mp_error *err)
{
    struct stat found;
    return (fstat(file->fd, &found) == 0 && found.st_size == file->size &&
            change_time(&found) == file->changed_at) ||
           mp_fail(err, MP_CONFLICT,
                   "%s has changed while it was in use; the next call reads it again", file->name);
}

bool mp_model_file_open(mp_model_file *file, const char *folder, const char *name, bool is_optional,
                        mp_error *err)
{
    mp_buf path = {0};
    struct stat found;
    mp_buf_printf(&path, "%s/%s", folder, name);
    *file = (mp_model_file){-1, .name = name};
    if (path.failed)
        return mp_no_memory(err);
    /* Without O_NONBLOCK, opening a named pipe waits for a writer. */
    file->fd = open(path.data, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    int number = errno;
    mp_buf_free(&path);
    if (file->fd < 0)
        return (is_optional && number == ENOENT) ||
               mp_fail(err, MP_INVALID_OPTION, "cannot read %s: %s", name, mp_strerror(number));
    if (fstat(file->fd, &found) != 0 || !S_ISREG(found.st_mode))
        return mp_fail_as_damaged(name, "is no regular file", err);
    file->size = found.st_size;
    file->changed_at = change_time(&found);
    return true;
}

bool mp_model_file_read(const mp_model_file *file, int64_t offset, void *bytes, size_t size,
                        mp_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->fd, (char *)bytes + done, size - done, offset + (int64_t)done);
        if (got == 0)
            return mp_fail_as_damaged(file->name, "is cut short", err);
        if (got < 0 && errno != EINTR)
            return mp_fail(err, MP_INVALID_OPTION, "cannot read %s: %s", file->name,
                           mp_strerror(errno));
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

void mp_model_file_close(mp_model_file *file)
{
    if (file->name && file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

bool mp_model_file_load(const char *folder, const char *name, bool is_optional, size_t most,
                        mp_buf *out, mp_error *err)
{
    mp_model_file file;
    bool ok = mp_model_file_open(&file, folder, name, is_optional, err) &&
              (file.size <= (int64_t)most || mp_fail_as_damaged(name, "is far too large", err));
    if (ok && file.size) {
        void *bytes = mp_buf_grow(out, (size_t)file.size);
        ok =
            bytes ? mp_model_file_read(&file, 0, bytes, (size_t)file.size, err) : mp_no_memory(err);
    }
    mp_model_file_close(&file);
    return ok;
}

json_t *mp_model_file_json(const char *folder, const char *name, bool is_optional, mp_error *err)
{
    enum { LARGEST = 1 << 20 };
    mp_buf text = {0};
    mp_json_reading reading = {.max_depth = MP_JSON_MAX_DEPTH};
    json_t *value = NULL;
    if (mp_model_file_load(folder, name, is_optional, LARGEST, &text, err)) {
        value = is_optional && !text.size ? json_null()
                                          : mp_json_read(mp_buf_text(&text), text.size, &reading);
        if (reading.fault == MP_JSON_NO_MEMORY)
            mp_no_memory(err);
        else if (!value)
            mp_fail_as_damaged(name, "is not whole JSON", err);
    }
    mp_buf_free(&text);
    return value;
}

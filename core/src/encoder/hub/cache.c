#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/id.h"
#include "encoder/hub/hub.h"

void mp_hub_path(mp_buf *path, const mp_hub *hub, const char *repository, const char *format, ...)
{
    char rest[512];
    const char *slash = strchr(repository, '/');
    va_list parts;
    va_start(parts, format);
    (void)vsnprintf(rest, sizeof rest, format, parts);
    va_end(parts);
    mp_buf_truncate(path, 0);
    mp_buf_printf(path, "%s/models--%.*s--%s/%s", hub->cache, (int)(slash - repository), repository,
                  slash + 1, rest);
}

void mp_hub_read_main(const mp_hub *hub, const char *repository, char commit[MP_COMMIT_SIZE])
{
    mp_buf path = {0};
    mp_hub_path(&path, hub, repository, "refs/mempin");
    if (access(mp_buf_text(&path), F_OK) != 0)
        mp_hub_path(&path, hub, repository, "refs/main");
    int fd = open(mp_buf_text(&path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    memset(commit, 0, MP_COMMIT_SIZE);
    if (fd < 0 || read(fd, commit, MP_COMMIT_SIZE - 1) < 0 ||
        strspn(commit, MP_DIGITS "abcdef") != MP_COMMIT_SIZE - 1)
        *commit = '\0';
    if (fd >= 0)
        close(fd);
    mp_buf_free(&path);
}

bool mp_hub_has_file(const mp_hub *hub, const char *repository, const char *commit,
                     const mp_hub_file *file)
{
    mp_buf path = {0};
    struct stat found;
    mp_hub_path(&path, hub, repository, "snapshots/%s/%s", commit, file->name);
    bool is_there =
        stat(mp_buf_text(&path), &found) == 0 && (!file->size || found.st_size == file->size);
    if (!is_there && file->is_optional) {
        mp_hub_path(&path, hub, repository, ".no_exist/%s/%s", commit, file->name);
        is_there = access(mp_buf_text(&path), F_OK) == 0;
    }
    mp_buf_free(&path);
    return *commit && is_there;
}

bool mp_hub_find(const mp_hub *hub, const char *repository, mp_buf *folder)
{
    const mp_hub_model *model = mp_hub_model_named(repository);
    char main[MP_COMMIT_SIZE];
    if (!hub->cache)
        return false;
    if (!model->revision)
        mp_hub_read_main(hub, repository, main);
    const char *commit = model->revision ? model->revision : main;
    mp_hub_path(folder, hub, repository, "snapshots/%s", commit);
    /* Another program's download leaves no marks, and with no hub to ask it counts as whole. */
    for (const mp_hub_file *file = model->files; file->name; file++) {
        if ((hub->endpoint || !file->is_optional) &&
            !mp_hub_has_file(hub, repository, commit, file))
            return false;
    }
    return !folder->failed;
}

bool mp_hub_fail_to_write(const char *path, mp_error *err)
{
    return mp_fail(err, MP_INVALID_OPTION,
                   "cannot write %s (%s); set HF_HOME to a folder that this user may write to, "
                   "with room for the model",
                   path, mp_strerror(errno));
}

/* One that cannot be made shows when its file is opened. */
static bool make_folders(mp_buf *path, mp_error *err)
{
    for (char *slash = path->failed ? NULL : path->data;
         slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(path->data, 0777);
        *slash = '/';
    }
    return !path->failed || mp_no_memory(err);
}

int mp_hub_create(mp_buf *path, mp_error *err)
{
    if (!make_folders(path, err))
        return -1;
    int fd = open(path->data, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        mp_hub_fail_to_write(path->data, err);
    return fd;
}

static bool write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "wxe");
    bool ok = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && ok;
}

bool mp_hub_publish(mp_buf *path, const char *target, bool is_link, mp_error *err)
{
    mp_buf draft = {0};
    mp_buf_printf(&draft, "%s.%s", mp_buf_text(path), mp_id_format(mp_id_new()).text);
    draft.failed |= path->failed;
    bool ok = make_folders(&draft, err);
    if (ok && (!(is_link ? symlink(target, draft.data) == 0 : write_file(draft.data, target)) ||
               rename(draft.data, path->data) != 0)) {
        ok = mp_hub_fail_to_write(path->data, err);
        unlink(draft.data);
    }
    mp_buf_free(&draft);
    return ok;
}

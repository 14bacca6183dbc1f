#include "cli/agents/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/input.h"

bool settings_refuse(const settings *file, const char *why)
{
    return fail(file->run, "invalid_argument", "%s was left as it is: %s", file->path, why);
}

bool settings_load(settings *file)
{
    file->changes = json_array();
    FILE *stream = fopen(file->path, "r");
    if (!stream && (errno != ENOENT || lstat(file->path, &(struct stat){0}) == 0))
        return settings_refuse(file, strerror(errno));
    ssize_t size = stream ? getdelim(&file->text, &(size_t){0}, '\0', stream) : 0;
    int failure = size < 0 && !feof(stream) ? errno : 0;
    if (stream)
        fclose(stream);
    if (failure)
        return settings_refuse(file, strerror(failure));
    if (size <= 0) {
        free(file->text);
        file->text = strdup("");
    } else if (!file->text[size - 1] || !is_utf8(file->text, (size_t)size)) {
        return settings_refuse(file, "it is not UTF-8; save it as that, and try again");
    }
    return (file->text && file->changes) || fail_no_memory(file->run);
}

bool settings_splice(settings *file, size_t start, size_t end, const char *text)
{
    char *spliced = NULL;
    if (!text || asprintf(&spliced, "%.*s%s%s", (int)start, file->text, text, file->text + end) < 0)
        return fail_no_memory(file->run);
    free(file->text);
    file->text = spliced;
    return true;
}

bool settings_note(settings *file, const char *change, const char *setting, json_t *value)
{
    json_t *note = json_pack("{ssssso}", "change", change, "setting", setting, "value", value);
    return json_array_append_new(file->changes, note) == 0 || fail_no_memory(file->run);
}

const char *settings_newline(const settings *file)
{
    return strstr(file->text, "\r\n") ? "\r\n" : "\n";
}

static void make_folders(const char *path)
{
    char folder[PATH_MAX];
    for (const char *end = strchr(path + 1, '/'); end; end = strchr(end + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(end - path), path);
        mkdir(folder, 0700);
    }
}

/* `old` is NULL for a new file, which only its owner may read. */
static bool write_draft(char *draft, const char *text, const struct stat *old)
{
    int fd = mkstemp(draft);
    if (fd < 0)
        return false;
    bool ok = dprintf(fd, "%s", text) >= 0 &&
              (!old || ((old->st_uid == geteuid() || fchown(fd, old->st_uid, old->st_gid) == 0) &&
                        fchmod(fd, old->st_mode) == 0)) &&
              fsync(fd) == 0;
    return close(fd) == 0 && ok;
}

/* People link such files to a repository of their own, so a link stays one. */
bool settings_save(const settings *file)
{
    char target[PATH_MAX];
    char draft[PATH_MAX + sizeof ".XXXXXX"];
    struct stat old;
    if (!json_array_size(file->changes))
        return true;
    bool exists = realpath(file->path, target) && stat(target, &old) == 0;
    const char *path = exists ? target : file->path;
    make_folders(path);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    if ((!exists || access(path, W_OK) == 0) &&
        write_draft(draft, file->text, exists ? &old : NULL) && rename(draft, path) == 0)
        return true;
    settings_refuse(file, strerror(errno));
    unlink(draft);
    return false;
}

void settings_free(settings *file)
{
    free(file->text);
    json_decref(file->changes);
}

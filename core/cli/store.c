#include "cli/store.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/paths.h"
#include "server/buffer.h"
#include "server/calls.h"

#define APP_FOLDER "/.mempin"
#define APP_FILE "/memory.db"
#define IN_MEMORY ":memory:"

static const char *given_path(const json_t *options)
{
    const char *path = text_of(options, "path");
    return path ? path : variable("MEMPIN_PATH");
}

const char *store_path(const cli_run *run)
{
    return client_is_local(run->options) ? given_path(run->options) : NULL;
}

static bool has_no_file(const char *path)
{
    return path && strcmp(path, IN_MEMORY) != 0 && access(path, F_OK) != 0 && errno == ENOENT;
}

bool store_is_missing(const char *path)
{
    struct stat file;
    return has_no_file(path) ||
           (path && stat(path, &file) == 0 && S_ISREG(file.st_mode) && !file.st_size);
}

json_t *store_name(const json_t *options)
{
    if (!client_is_local(options))
        return json_incref(json_object_get(options, "backend"));
    const char *path = given_path(options);
    char folder[PATH_MAX];
    char name[2 * PATH_MAX];
    bool is_whole = path[0] == '/' || same_text(path, IN_MEMORY) || !getcwd(folder, sizeof folder);
    snprintf(name, sizeof name, "%s%s%s", is_whole ? "" : folder,
             is_whole || same_text(folder, "/") ? "" : "/", path);
    bool is_text = is_utf8(name, strlen(name));
    for (char *at = name; !is_text && *at; at++)
        *at = (char)((unsigned char)*at < 0x80 ? *at : '?');
    return json_string(name);
}

bool store_require(cli_run *run, const json_t *options)
{
    const char *path = run->needs_certainty ? given_path(options) : text_of(options, "path");
    if ((run->has_default_path && !run->needs_certainty) || !client_is_local(options) ||
        !(run->needs_certainty ? store_is_missing : has_no_file)(path))
        return true;
    if (!is_utf8(path, strlen(path)))
        path = "that path";
    if (run->has_default_path)
        return fail(run, "not_found",
                    "there is no store at %s, and no .mempin/memory.db here or above; give --path",
                    path);
    return fail(run, "not_found", "there is no store at %s; check %s", path,
                text_of(options, "path") ? "--path" : "MEMPIN_PATH");
}

/* `backend: "postgres"` becomes --backend postgres. */
static bool fail_in_flags(cli_run *run, json_t *error)
{
    const char *at = text_of(error, "message");
    srv_buffer text = {0};
    bool is_quoted = false;
    bool ok = at != NULL;
    for (; ok && *at; at++) {
        is_quoted ^= *at == '`';
        if (*at == '`')
            ok = !is_quoted || buffer_add(&text, "--", 2);
        else if (!is_quoted || (*at != ':' && *at != '"'))
            ok = buffer_add(&text, at, 1);
    }
    if (ok)
        json_object_set_new(error, "message", json_stringn(buffer_data(&text), text.size));
    buffer_free(&text);
    fail_with(run, error);
    run->status = ok ? STATUS_USAGE : STATUS_FAILED;
    return false;
}

/* What makes the library refuse its default path holds for ours, so it is asked for a client that
 * has none. That opens nothing. */
static bool check_default(cli_run *run)
{
    json_t *error = NULL;
    json_t *options = json_object_get(run->options, "backend")
                          ? json_pack("{ss}", "backend", "local")
                          : json_object();
    mempin_client *client = options ? client_from(options, &error) : NULL;
    bool is_accepted = client != NULL;
    json_decref(options);
    mempin_client_free(client);
    return is_accepted || fail_in_flags(run, error);
}

static bool find_in_data_folder(cli_run *run, char path[PATH_MAX])
{
    if (!expand_variable(run, "XDG_DATA_HOME"))
        return false;
    const char *base = variable("XDG_DATA_HOME");
    const char *below = "";
    if (!base || base[0] != '/') {
        base = home_folder();
        below = "/.local/share";
    }
    return (base && is_utf8(base, strlen(base)) &&
            snprintf(path, PATH_MAX, "%s%s/mempin/memory.db", base, below) < PATH_MAX) ||
           fail_usage(run, "your data folder is unknown or its name is not UTF-8; give --path");
}

static bool is_another_users(const char *path)
{
    struct stat file;
    return (lstat(path, &file) == 0 && file.st_uid != geteuid()) ||
           (stat(path, &file) == 0 && file.st_uid != geteuid());
}

/* Leaves `path` empty if there is none. Anyone can plant a store in a folder such as /tmp, to read
 * what is written to it, so another user's is refused, as git refuses their repository. Passing it
 * over would act on the wrong store. */
static bool find_nearest(cli_run *run, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder - sizeof APP_FOLDER APP_FILE))
        return fail_usage(run, "the working folder cannot be found (%s); give --path",
                          strerror(errno));
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder, '/')) {
        end -= same_text(folder, "/") && !*end;
        memcpy(end, APP_FOLDER APP_FILE, sizeof APP_FOLDER APP_FILE);
        memcpy(path, folder, strlen(folder) + 1);
        end[strlen(APP_FOLDER)] = '\0';
        struct stat file;
        if (stat(folder, &file) == 0 && S_ISDIR(file.st_mode) && !has_no_file(path)) {
            if (!is_utf8(path, strlen(path)))
                return fail_usage(run, "the nearest store's path is not UTF-8; give --path");
            return (!is_another_users(folder) && !is_another_users(path)) ||
                   fail_usage(run,
                              "the nearest store, %s, is another user's; to use it, or any "
                              "other, give --path",
                              path);
        }
        *end = '\0';
    }
    path[0] = '\0';
    return true;
}

static bool is_second_store(const char *first, const char *second)
{
    struct stat a;
    struct stat b;
    return !has_no_file(second) && !(stat(first, &a) == 0 && stat(second, &b) == 0 &&
                                     a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

/* A hosted backend's keys are kept in a file, and a copy's target may be one. */
static bool uses_file(const cli_run *run)
{
    if (client_is_local(run->options))
        return true;
    if (run->command->perform == command_copy)
        return same_text(text_of(run->flags, "to_backend"), "local") &&
               !text_of(run->flags, "to_path");
    return run->command->keeps_data_folder && run->command->opens_own_client &&
           client_is_hosted(run->options) && !text_of(run->options, "url");
}

bool store_choose(cli_run *run)
{
    char own[PATH_MAX];
    char nearest[PATH_MAX] = "";
    if (text_of(run->options, "path") || !uses_file(run))
        return true;
    if (variable("MEMPIN_PATH"))
        return expand_variable(run, "MEMPIN_PATH");
    bool keeps_data_folder = run->command->keeps_data_folder || text_of(run->flags, "project");
    if (!check_default(run) || !find_in_data_folder(run, own) ||
        (!keeps_data_folder && !find_nearest(run, nearest)))
        return false;
    if (nearest[0] && run->needs_certainty && is_second_store(nearest, own))
        return fail_usage(run, "there are two stores, %s and %s; say which with %s", nearest, own,
                          client_is_local(run->options) ? "--path" : "--to-path");
    const char *path = nearest[0] ? nearest : own;
    /* Looking must not leave an empty store behind, which would then count as a second one. */
    if (run->needs_store && !run->needs_certainty && store_is_missing(path))
        path = IN_MEMORY;
    run->has_default_path = true;
    return set_member(run, run->options, "path", json_string(path));
}

/* It reads git's own files, since starting git would take longer than all the rest of a hook. */
#include "cli/agents/project.h"

#include <errno.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/paths.h"

#define GIT "/.git"

/* Reads the path that the file `folder`/`name` has after `prefix`, which may be relative to it. */
static bool follow(const char *folder, const char *name, const char *prefix, char found[PATH_MAX])
{
    char path[2 * PATH_MAX];
    char line[PATH_MAX];
    struct stat about;
    snprintf(path, sizeof path, "%s%s", folder, name);
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "r") : NULL;
    bool has_line = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    if (!has_line || strncmp(line, prefix, strlen(prefix)) != 0)
        return false;
    line[strcspn(line, "\r\n")] = '\0';
    const char *named = line + strlen(prefix);
    snprintf(path, sizeof path, "%s/%s", *named == '/' ? "" : folder, named);
    return realpath(path, found) != NULL;
}

/* From a repository's own folder, such as .git or .bare, to the one that holds it. */
static void drop_git(char *path)
{
    char *last = strrchr(path, '/');
    if (same_text(last, GIT) || same_text(last, "/.bare"))
        *last = '\0';
}

/* A worktree counts as its repository only if that lists it. Otherwise a folder from a download
 * could name any project, and be given its memory. */
static void leave_worktree(char root[PATH_MAX])
{
    char own[PATH_MAX];
    char back[PATH_MAX];
    char common[PATH_MAX];
    if (!follow(root, GIT, "gitdir: ", own) || !follow(own, "/gitdir", "", back) ||
        !follow(own, "/commondir", "", common))
        return;
    drop_git(back);
    size_t size = strlen(common);
    if (!same_text(back, root) || strncmp(own, common, size) != 0 ||
        strncmp(own + size, "/worktrees/", strlen("/worktrees/")) != 0)
        return;
    drop_git(common);
    memcpy(root, common, strlen(common) + 1);
}

/* Leaves a folder that is outside git as it is. A repository of dotfiles does not make one project
 * of all that is in the home folder. */
static void find_root(char folder[PATH_MAX])
{
    char path[PATH_MAX + sizeof GIT];
    char home[PATH_MAX];
    if (!home_folder() || !realpath(home_folder(), home))
        home[0] = '\0';
    for (size_t size = strlen(folder); size > 1; size--) {
        if (folder[size] && folder[size] != '/')
            continue;
        if (size == strlen(home) && strncmp(folder, home, size) == 0)
            return;
        snprintf(path, sizeof path, "%.*s" GIT, (int)size, folder);
        if (stat(path, &(struct stat){0}) == 0) {
            folder[size] = '\0';
            leave_worktree(folder);
            return;
        }
    }
}

/* The folder's name is for people, and the hash of its path tells two of one name apart. */
static json_t *domain_of(const char *root)
{
    enum { NAME_SIZE = 40, HASH_SIZE = 6 };
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    unsigned char hash[crypto_hash_sha256_BYTES];
    char digits[2 * HASH_SIZE + 1];
    char name[NAME_SIZE + 1];
    const char *last = strrchr(root, '/');
    snprintf(name, sizeof name, "%.*s", NAME_SIZE, last ? last + 1 : "");
    for (char *at = name; *(at += strspn(at, plain));)
        *at = '_';
    crypto_hash_sha256(hash, (const unsigned char *)root, strlen(root));
    return json_sprintf("project:%s-%s", name,
                        sodium_bin2hex(digits, sizeof digits, hash, HASH_SIZE));
}

bool project_pin(cli_run *run)
{
    const char *folder = text_of(run->flags, "project");
    char root[PATH_MAX];
    if (!folder)
        return true;
    if (json_object_get(run->options, "domain"))
        return fail_usage(run, "give either --project or --domain");
    if (!realpath(folder, root))
        return fail_usage(run, "--project needs a folder: %s", strerror(errno));
    find_root(root);
    json_t *further = json_object_get(run->options, "also_read");
    return set_member(run, run->options, "domain", domain_of(root)) &&
           set_member(run, run->options, "general_profile", json_true()) &&
           (further ? json_array_append_new(further, json_string(PERSONS_DOMAIN)) == 0 ||
                          fail_no_memory(run)
                    : set_member(run, run->options, "also_read", json_pack("[s]", PERSONS_DOMAIN)));
}

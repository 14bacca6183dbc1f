#include "cli/paths.h"

#include <ctype.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/input.h"

const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *home_folder(void)
{
    const char *home = variable("HOME");
    if (home && home[0] == '/')
        return home;
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : NULL;
}

/* What follows the home folder, or all of `text`. */
static const char *skip_home(const char *text)
{
    static const char *const spellings[] = {"~", "$HOME", "${HOME}"};
    size_t size = strcspn(text, "/");
    for (size_t i = 0; i < COUNT(spellings); i++) {
        if (strlen(spellings[i]) == size && memcmp(text, spellings[i], size) == 0)
            return text + size;
    }
    return text;
}

/* As in ~ana/x, $DATA/x, ${DATA}/x, $(pwd)/x or %APPDATA%/x. */
static bool is_unexpanded(const char *text)
{
    for (const char *at = strchr(text, '$'); at; at = strchr(at + 1, '$')) {
        if (isalpha((unsigned char)at[1]) || strspn(at + 1, "_{("))
            return true;
    }
    return (text[0] == '~' && strchr(text, '/')) || (text[0] == '%' && strchr(text + 1, '%'));
}

static bool expand(cli_run *run, const char *text, const char *name, char path[PATH_MAX])
{
    const char *rest = skip_home(text);
    const char *home = rest == text ? "" : home_folder();
    if (!home)
        return fail_usage(run, "your home folder is unknown; give %s a whole path", name);
    if (snprintf(path, PATH_MAX, "%s%s", home, rest) >= PATH_MAX)
        return fail_usage(run, "%s is too long for a file's name", name);
    /* A file that exists is really called that. */
    return !is_unexpanded(rest) || access(path, F_OK) == 0 ||
           fail_usage(run,
                      "%s holds a variable or a ~ that only a shell expands; give the whole path, "
                      "or start it with ~/",
                      name);
}

json_t *read_path(cli_run *run, const char *text, const char *name)
{
    char path[PATH_MAX];
    if (!expand(run, text, name, path))
        return NULL;
    if (!is_utf8(path, strlen(path))) {
        fail_usage(run, "your home folder's name is not UTF-8; give %s another path", name);
        return NULL;
    }
    json_t *value = json_string(path);
    if (!value)
        fail_no_memory(run);
    return value;
}

bool expand_variable(cli_run *run, const char *name)
{
    char path[PATH_MAX];
    const char *text = variable(name);
    return !text || (expand(run, text, name, path) &&
                     (setenv(name, path, true) == 0 || fail_no_memory(run)));
}

bool expand_system_variables(cli_run *run)
{
    static const char *const names[] = {"TMPDIR", "SSL_CERT_FILE", "CURL_CA_BUNDLE",
                                        "NODE_EXTRA_CA_CERTS"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *text = variable(names[i]);
        if (text && skip_home(text) != text && !expand_variable(run, names[i]))
            return false;
    }
    return true;
}

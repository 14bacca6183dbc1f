/* The program and the store go by their whole paths. A client may have another PATH than the user's
 * shell, and Codex gives its servers fewer variables than its hooks. */
#include "cli/agents/invocation.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "cli/agents/project.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/paths.h"
#include "cli/store.h"
#include "server/buffer.h"

static const char *const passed[] = {"path",      "domain",   "account", "retain_days",
                                     "time_zone", "embedder", NULL};

static bool keep_option(const settings *file, const char *word, const char *value)
{
    static const char *const ours[] = {"project", "tools", "profile_chars", NULL};
    cli_run *run = file->run;
    const cli_option *option = find_option(general_options, word);
    const char *key = !option                                 ? NULL
                      : same_text(option->name, "--embedder") ? "embedder"
                                                              : option->key;
    if (is_among(key, ours))
        return true;
    if (!option || !is_among(key, passed) || !value)
        return settings_refuse(file,
                               "its server named mempin has options that setup does not write; "
                               "rename or remove that one, and try again");
    bool is_default =
        !json_object_get(run->options, key) || (same_text(key, "path") && run->has_default_path) ||
        (same_text(key, "time_zone") && same_text(text_of(run->options, key), "system"));
    return !is_default ||
           set_member(run, run->options, key,
                      option->type == AS_FILE      ? read_path(run, value, option->name)
                      : option->type == AS_INTEGER ? json_integer(strtoll(value, NULL, 10))
                                                   : json_string(value));
}

bool keep_earlier_options(const settings *file, json_t *args)
{
    bool ok = !args || !file->run->has_default_path || !strstr(file->text, "MEMPIN_PATH") ||
              settings_refuse(file, "it sets MEMPIN_PATH; give setup that store as --path");
    for (size_t i = 0; ok && i < json_array_size(args); i++) {
        const char *word = json_string_value(json_array_get(args, i));
        if (word && strncmp(word, "--", 2) == 0)
            ok = keep_option(file, word,
                             strchr(word, '=') ? strchr(word, '=') + 1
                                               : json_string_value(json_array_get(args, i + 1)));
    }
    json_decref(args);
    return ok;
}

/* Not a package's launcher, which would start Node or Python for each prompt. */
static json_t *find_program(cli_run *run)
{
    char link[PATH_MAX] = "/proc/self/exe";
    char path[PATH_MAX];
#ifdef __APPLE__
    _NSGetExecutablePath(link, &(uint32_t){sizeof link});
#endif
    if (!realpath(link, path) || !is_utf8(path, strlen(path))) {
        fail(run, "not_found", "this program's own path is unknown, or is not UTF-8");
        return NULL;
    }
    if (strstr(path, "/_npx/") || strstr(path, "/archive-v0/")) {
        fail(run, "not_found",
             "this copy of mempin is in a cache that may be emptied; install it, as with npm "
             "install -g or uv tool install, and run that one");
        return NULL;
    }
    json_t *program = json_string(path);
    if (!program)
        fail_no_memory(run);
    return program;
}

/* Takes `value`. */
static bool add(cli_run *run, json_t *words, const char *option, json_t *value)
{
    json_t *pair = json_pack("[so]", option, value);
    bool ok = json_array_extend(words, pair) == 0 || fail_no_memory(run);
    json_decref(pair);
    return ok;
}

/* A hook is given no embedder, so that it never downloads one. It takes the store's. */
static bool add_options(cli_run *run, json_t *words, bool is_hook)
{
    json_t *options = run->options;
    const char *zone = text_of(options, "time_zone");
    if (key_outside(options, passed) || text_of(run->flags, "project") ||
        json_is_object(json_object_get(options, "embedder")))
        return fail_usage(run, "setup takes only --path, --domain, --account, --retain-days, "
                               "--time-zone, and an --embedder of one word");
    return add(run, words, "--path", store_name(options)) &&
           (!text_of(options, "domain") ||
            add(run, words, "--domain", json_string(text_of(options, "domain")))) &&
           (!text_of(options, "account") ||
            add(run, words, "--account", json_string(text_of(options, "account")))) &&
           (!count_of(options, "retain_days") ||
            add(run, words, "--retain-days",
                json_sprintf("%lld", count_of(options, "retain_days")))) &&
           (same_text(zone, "system") || add(run, words, "--time-zone", json_string(zone))) &&
           (!text_of(options, "embedder") ||
            (is_hook && !same_text(text_of(options, "embedder"), "none")) ||
            add(run, words, "--embedder", json_string(text_of(options, "embedder"))));
}

json_t *server_invocation(cli_run *run, const char *project, bool has_hooks)
{
    json_t *server = json_pack("{sos[s]}", "command", find_program(run), "args", "mcp");
    json_t *args = json_object_get(server, "args");
    if ((server || fail_no_memory(run)) && add_options(run, args, false) &&
        (text_of(run->options, "domain") || add(run, args, project ? "--project" : "--domain",
                                                json_string(project ? project : PERSONS_DOMAIN))) &&
        add(run, args, "--tools", json_string("all,memory_forget")) &&
        /* The hook gives the profile, and again after a compaction. */
        (!has_hooks || add(run, args, "--profile-chars", json_string("0"))))
        return server;
    json_decref(server);
    return NULL;
}

static bool add_quoted(srv_buffer *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-";
    size_t quote = !*word || word[strspn(word, plain)];
    bool ok = buffer_add(out, "'", quote);
    for (; ok && *word; word++)
        ok = *word == '\'' ? buffer_add(out, "'\\''", 4) : buffer_add(out, word, 1);
    return ok && buffer_add(out, "'", quote) && buffer_add(out, " ", 1);
}

/* `|| true` is for the day when the program is gone, or is an older one that has no `hook`. */
json_t *hook_invocation(cli_run *run, const char *client)
{
    json_t *words = json_pack("[oss]", find_program(run), "hook", client);
    srv_buffer line = {0};
    bool ok = words && add_options(run, words, true);
    for (size_t i = 0; ok && i < json_array_size(words); i++)
        ok = add_quoted(&line, json_string_value(json_array_get(words, i)));
    json_t *command = ok ? json_sprintf("%s|| true", buffer_data(&line)) : NULL;
    if (!command)
        fail_no_memory(run);
    buffer_free(&line);
    json_decref(words);
    return command;
}

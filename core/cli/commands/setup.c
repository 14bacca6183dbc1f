/* `mempin setup`: puts mempin into a client's settings, or takes it out. */
#include <stdio.h>

#include "cli/agents/entries.h"
#include "cli/agents/invocation.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/paths.h"

/* A file in the folder that `variable` names, or else in `folder` of the user's home. */
typedef struct {
    const char *variable, *folder, *file;
} place;

#ifdef __APPLE__
#define APPLICATIONS "", "/Library/Application Support"
#else
#define APPLICATIONS "XDG_CONFIG_HOME", "/.config"
#endif

typedef struct {
    const char *name;
    place servers;
    const char *list;
    const char *project; /* How it spells the folder that is open, if it has one. */
    place hooks;
    const char *next; /* What the user has to do afterwards. */
} client;

static const client clients[] = {
    {"claude-code",
     {"CLAUDE_CONFIG_DIR", "", ".claude.json"},
     "mcpServers",
     ".",
     {"CLAUDE_CONFIG_DIR", "/.claude", "settings.json"},
     "New sessions have the memory."},
    {"codex",
     {"CODEX_HOME", "/.codex", "config.toml"},
     "mcp_servers",
     ".",
     {"CODEX_HOME", "/.codex", "hooks.json"},
     "Codex skips a new hook until you trust it. Start Codex, and do that in /hooks."},
    {"cursor",
     {"", "/.cursor", "mcp.json"},
     "mcpServers",
     "${workspaceFolder}",
     .next = "Restart Cursor."},
    {"claude-desktop",
     {APPLICATIONS, "Claude/claude_desktop_config.json"},
     "mcpServers",
     .next = "Restart Claude Desktop."},
    {"vscode",
     {APPLICATIONS, "Code/User/mcp.json"},
     "servers",
     "${workspaceFolder}",
     .next = "VS Code asks whether you trust the server when it first starts it."},
};

static bool load(settings *file, place where)
{
    if (!expand_variable(file->run, where.variable))
        return false;
    const char *base = variable(where.variable);
    const char *home = base ? base : home_folder();
    int size = snprintf(file->path, sizeof file->path, "%s%s/%s", home ? home : "",
                        base ? "" : where.folder, where.file);
    return home && size < PATH_MAX && is_utf8(file->path, (size_t)size)
               ? settings_load(file)
               : fail_usage(file->run, "your home folder is unknown, or its name is not UTF-8");
}

static bool plan_server(settings *file, const client *c)
{
    bool is_toml = strstr(c->servers.file, ".toml") != NULL;
    json_t *server = NULL;
    bool ok = load(file, c->servers);
    if (ok && !is_set(file->run->flags, "remove")) {
        ok = keep_earlier_options(
                 file, (is_toml ? server_args_in_toml : server_args_in_json)(file, c->list)) &&
             (server = server_invocation(file->run, c->project, c->hooks.file != NULL));
    }
    ok = ok && (is_toml ? put_server_in_toml : put_server_in_json)(file, c->list, server);
    json_decref(server);
    return ok;
}

static bool plan_hooks(settings *file, const client *c)
{
    bool removes = is_set(file->run->flags, "remove");
    json_t *command = removes ? NULL : hook_invocation(file->run, c->name);
    bool ok = (removes || command) && load(file, c->hooks) && put_hooks(file, c->name, command);
    json_decref(command);
    return ok;
}

static void print_change(const json_t *change)
{
    printf("  %c %s = ", same_text(text_of(change, "change"), "add") ? '+' : '-',
           text_of(change, "setting"));
    print_field("", text_of(change, "value"), "\n");
}

static void print_file(const json_t *file)
{
    print_field("", text_of(file, "path"), "\n");
    print_each(file, "changes", print_change, "  No change.");
}

static bool report(cli_run *run, const client *c, const settings *files, size_t count)
{
    json_t *result = json_pack("{s[]}", "files");
    bool has_changed = false;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        has_changed |= json_array_size(files[i].changes) > 0;
        ok = json_array_append_new(
                 json_object_get(result, "files"),
                 json_pack("{sssO}", "path", files[i].path, "changes", files[i].changes)) == 0;
    }
    if (ok && run->json)
        print_json_line(result);
    else if (ok)
        print_each(result, "files", print_file, "");
    if (ok && has_changed && !run->json)
        puts(is_set(run->flags, "dry_run")  ? "Nothing was written."
             : is_set(run->flags, "remove") ? "The memories stay in their store."
                                            : c->next);
    json_decref(result);
    return ok || fail_no_memory(run);
}

bool command_setup(cli_run *run)
{
    const client *c = clients;
    while (c < clients + COUNT(clients) && !same_text(c->name, run->operands[0]))
        c++;
    if (c == clients + COUNT(clients))
        return fail_usage(run, "CLIENT is claude-code, codex, cursor, claude-desktop or vscode");
    settings files[] = {{.run = run}, {.run = run}};
    size_t count = c->hooks.file ? 2 : 1;
    /* Neither is written if the other cannot be read. */
    bool ok = plan_server(&files[0], c) && (!c->hooks.file || plan_hooks(&files[1], c));
    for (size_t i = 0; ok && i < count && !is_set(run->flags, "dry_run"); i++)
        ok = settings_save(&files[i]);
    ok = ok && report(run, c, files, count);
    settings_free(&files[0]);
    settings_free(&files[1]);
    return ok;
}

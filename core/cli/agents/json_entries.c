#include <stdio.h>
#include <stdlib.h>

#include "cli/agents/entries.h"
#include "cli/agents/jsonc.h"
#include "server/parse.h"

/* Well past the time within which a hook ends by itself. */
enum { HOOK_TIMEOUT_SECONDS = 10, NAME_SIZE = 100 };

static bool note(jsonc *doc, const char *change, const char *setting, const json_t *value)
{
    char *text = value ? text_from(value) : NULL;
    bool ok = settings_note(doc->file, change, setting, text ? json_string(text) : NULL);
    free(text);
    return ok;
}

static bool note_removal(jsonc *doc, const char *setting, jsonc_entry entry)
{
    json_t *old = jsonc_value(doc, entry);
    bool ok = note(doc, "remove", setting, old);
    json_decref(old);
    return ok;
}

/* Finds the object or the array under `key`, and adds an empty one if there is none. */
static bool enter(jsonc *doc, size_t object, const char *key, char opening, jsonc_entry *entry)
{
    char why[NAME_SIZE];
    json_t *empty = opening == '{' ? json_object() : json_array();
    bool ok = jsonc_find(doc, object, key, entry) ||
              (jsonc_append(doc, object, key, empty) && jsonc_find(doc, object, key, entry));
    json_decref(empty);
    snprintf(why, sizeof why, "its \"%s\" is no %s", key, opening == '{' ? "object" : "array");
    return ok && (doc->plain[entry->value] == opening || settings_refuse(doc->file, why));
}

static bool is_empty(const jsonc *doc, size_t container)
{
    const char *inside = doc->file->text + container + 1;
    return strchr("]}", inside[strspn(inside, " \t\r\n")]) != NULL;
}

static bool prune(jsonc *doc, size_t object, const char *key)
{
    jsonc_entry entry;
    return !jsonc_find(doc, object, key, &entry) || !is_empty(doc, entry.value) ||
           jsonc_remove(doc, entry);
}

static bool set(jsonc *doc, size_t object, const char *key, json_t *value, const char *setting)
{
    jsonc_entry entry;
    if (!jsonc_find(doc, object, key, &entry))
        return jsonc_append(doc, object, key, value) && note(doc, "add", setting, value);
    json_t *old = jsonc_value(doc, entry);
    bool ok = json_equal(old, value) ||
              (note(doc, "remove", setting, old) && jsonc_replace(doc, entry, value) &&
               note(doc, "add", setting, value));
    json_decref(old);
    return ok;
}

static bool is_remote(const jsonc *doc, jsonc_entry server)
{
    return jsonc_find(doc, server.value, "url", &(jsonc_entry){0});
}

static bool add_server(jsonc *doc, size_t root, const char *list, json_t *server)
{
    jsonc_entry all;
    jsonc_entry ours;
    const char *key = NULL;
    json_t *value = NULL;
    bool ok = enter(doc, root, list, '{', &all) && enter(doc, all.value, SERVER_NAME, '{', &ours) &&
              (!is_remote(doc, ours) || settings_refuse(doc->file, SERVER_IS_REMOTE));
    json_object_foreach (server, key, value) {
        char setting[NAME_SIZE];
        snprintf(setting, sizeof setting, "%s." SERVER_NAME ".%s", list, key);
        ok = ok && set(doc, ours.value, key, value, setting);
    }
    return ok;
}

/* Only its command is shown, since its `env` may hold a key. */
static bool remove_server(jsonc *doc, size_t root, const char *list)
{
    char setting[NAME_SIZE];
    jsonc_entry all;
    jsonc_entry ours;
    jsonc_entry command;
    snprintf(setting, sizeof setting, "%s." SERVER_NAME, list);
    return !jsonc_find(doc, root, list, &all) || !jsonc_find(doc, all.value, SERVER_NAME, &ours) ||
           !jsonc_find(doc, ours.value, "command", &command) ||
           (note_removal(doc, setting, command) && jsonc_remove(doc, ours) &&
            prune(doc, root, list));
}

bool put_server_in_json(settings *file, const char *list, json_t *server)
{
    jsonc doc;
    size_t root = 0;
    bool ok = jsonc_open(&doc, file, &root) &&
              (server ? add_server(&doc, root, list, server) : remove_server(&doc, root, list));
    jsonc_close(&doc);
    return ok;
}

json_t *server_args_in_json(settings *file, const char *list)
{
    jsonc doc;
    jsonc_entry at = {0};
    json_t *args = jsonc_open(&doc, file, &at.value) && jsonc_find(&doc, at.value, list, &at) &&
                           jsonc_find(&doc, at.value, SERVER_NAME, &at) &&
                           jsonc_find(&doc, at.value, "args", &at)
                       ? jsonc_value(&doc, at)
                       : NULL;
    jsonc_close(&doc);
    return args;
}

/* An event has groups, and each group a list of handlers. */
typedef struct {
    jsonc_entry group, list, handler, command;
} hook_place;

/* One that does more is the user's own, and stays. */
static bool is_one_command(const char *text)
{
    bool is_quoted = false;
    for (; *text && (is_quoted || !strchr("|;&<>\n`$=", *text)); text++) {
        is_quoted ^= *text == '\'';
        text += !is_quoted && *text == '\\' && text[1];
    }
    return !*text || same_text(text, "|| true");
}

static bool runs_hook(const jsonc *doc, jsonc_entry command, const char *client)
{
    char words[NAME_SIZE];
    json_t *value = jsonc_value(doc, command);
    const char *text = json_string_value(value);
    snprintf(words, sizeof words, " hook %s", client);
    const char *program = text ? strstr(text, "mempin") : NULL;
    bool is_ours = program && strstr(program, words) && is_one_command(text);
    json_decref(value);
    return is_ours;
}

/* Counts ours, and gives the place of the last. */
static size_t find_hooks(const jsonc *doc, size_t groups, const char *client, hook_place *last)
{
    size_t count = 0;
    for (hook_place at = {0}; doc->plain[groups] == '[' && jsonc_next(doc, groups, &at.group);) {
        if (!jsonc_find(doc, at.group.value, "hooks", &at.list) || doc->plain[at.list.value] != '[')
            continue;
        for (at.handler = (jsonc_entry){0}; jsonc_next(doc, at.list.value, &at.handler);) {
            if (jsonc_find(doc, at.handler.value, "command", &at.command) &&
                runs_hook(doc, at.command, client)) {
                *last = at;
                count++;
            }
        }
    }
    return count;
}

static bool remove_hook(jsonc *doc, hook_place place, const char *setting)
{
    jsonc_entry first = {0};
    jsonc_next(doc, place.list.value, &first);
    bool is_alone = !jsonc_next(doc, place.list.value, &first);
    return note_removal(doc, setting, place.command) &&
           jsonc_remove(doc, is_alone ? place.group : place.handler);
}

static bool put_hook(jsonc *doc, size_t all, const char *event, const char *client, json_t *command)
{
    char setting[NAME_SIZE];
    jsonc_entry groups;
    hook_place ours;
    snprintf(setting, sizeof setting, "hooks.%s", event);
    if (command ? !enter(doc, all, event, '[', &groups) : !jsonc_find(doc, all, event, &groups))
        return !command;
    size_t found = find_hooks(doc, groups.value, client, &ours);
    for (size_t left = found; left > (command != NULL); left--) {
        if (!remove_hook(doc, ours, setting))
            return false;
        find_hooks(doc, groups.value, client, &ours);
    }
    if (found)
        return command ? set(doc, ours.handler.value, "command", command, setting)
                       : prune(doc, all, event);
    json_t *group = json_pack("{s[{sssOsi}]}", "hooks", "type", "command", "command", command,
                              "timeout", HOOK_TIMEOUT_SECONDS);
    bool ok = !command ||
              (jsonc_append(doc, groups.value, NULL, group) && note(doc, "add", setting, command));
    json_decref(group);
    return ok;
}

bool put_hooks(settings *file, const char *client, json_t *command)
{
    static const char *const events[] = {"SessionStart", "UserPromptSubmit", "Stop"};
    jsonc doc;
    jsonc_entry all = {0};
    size_t root = 0;
    bool ok = jsonc_open(&doc, file, &root) && (!command || enter(&doc, root, "hooks", '{', &all));
    for (size_t i = 0; ok && i < COUNT(events) && jsonc_find(&doc, root, "hooks", &all); i++)
        ok = put_hook(&doc, all.value, events[i], client, command);
    ok = ok && (command || !json_array_size(file->changes) || prune(&doc, root, "hooks"));
    jsonc_close(&doc);
    return ok;
}

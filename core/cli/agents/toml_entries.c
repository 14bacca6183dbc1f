/* Codex keeps its servers in TOML. This reads only each statement's key, and where it ends. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/agents/entries.h"
#include "server/parse.h"

enum { KEY_SIZE = 256 };

/* A table's header, a setting, a comment or a blank line, with its line break. */
typedef struct {
    size_t start, value, end;
    bool is_header, is_broken;
    char table[KEY_SIZE];
    char key[2 * KEY_SIZE]; /* With its table's, and no quotes. "" for what has none. */
} statement;

/* NULL if it never ends. */
static const char *skip_string(const char *at)
{
    char quote = *at;
    bool is_long = at[1] == quote && at[2] == quote;
    for (at += is_long ? 3 : 1; *at && (is_long || *at != '\n'); at++) {
        size_t quotes = strspn(at, (char[]){quote, '\0'});
        if (quotes >= (is_long ? 3U : 1U))
            return at + (is_long ? quotes : 1);
        at += quote == '"' && *at == '\\' && at[1];
    }
    return NULL;
}

static const char *skip_statement(const char *at)
{
    int depth = 0;
    while (at && *at && (depth || *at != '\n')) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at = *at == '#' ? at + strcspn(at, "\n") : strchr("\"'", *at) ? skip_string(at) : at + 1;
    }
    return at && !depth ? at + (*at != '\0') : NULL;
}

/* `s` starts as {0}. */
static bool next_statement(const char *text, statement *s)
{
    s->start = s->end + (s->end || strncmp(text, "\xEF\xBB\xBF", 3) != 0 ? 0 : 3);
    const char *end = skip_statement(text + s->start);
    s->is_broken = !end;
    if (!end || !text[s->start])
        return false;
    s->end = (size_t)(end - text);
    const char *at = text + s->start + strspn(text + s->start, " \t");
    char name[KEY_SIZE] = "";
    s->is_header = *at == '[';
    for (size_t size = 0; !strchr("]=#\r\n", *at); at++) {
        if (!strchr("[\"' \t", *at) && size + 1 < sizeof name)
            name[size++] = *at;
    }
    s->value = (size_t)(at - text) + (*at == '=');
    if (s->is_header)
        memcpy(s->table, name, sizeof name);
    bool is_in_table = *name && *s->table && !s->is_header;
    snprintf(s->key, sizeof s->key, "%s%s%s", is_in_table ? s->table : "", is_in_table ? "." : "",
             name);
    return true;
}

static bool is_within(const char *key, const char *table)
{
    return strncmp(key, table, strlen(table)) == 0 && strchr(".", key[strlen(table)]);
}

static bool find(const settings *file, const char *table, const char *name, statement *s)
{
    char key[2 * KEY_SIZE];
    snprintf(key, sizeof key, "%s%s%s", table, *name ? "." : "", name);
    for (*s = (statement){0}; next_statement(file->text, s);) {
        if (same_text(s->key, key))
            return true;
    }
    return false;
}

static json_t *value_of(const settings *file, const statement *s)
{
    size_t start = s->value + strspn(file->text + s->value, " \t");
    size_t end = s->end;
    while (end > start && strchr(" \t\r\n", file->text[end - 1]))
        end--;
    return json_stringn(file->text + start, end - start);
}

/* TOML lets nothing be added to a table that is written on one line, or with dotted keys. */
static bool check(const settings *file, const char *list, const char *table, bool adds)
{
    statement s = {0};
    while (next_statement(file->text, &s)) {
        bool is_inline = !s.is_header && ((adds && same_text(s.key, list)) ||
                                          (is_within(s.key, table) && !is_within(s.table, table)));
        if (is_inline)
            return settings_refuse(file, "it has a server in an inline table or in dotted keys; "
                                         "give each a [header] of its own, and try again");
    }
    return !s.is_broken ||
           settings_refuse(file,
                           "a string or a bracket in it is not closed; mend it, and try again");
}

/* After `at`, which may be the end of a last line that has no line break. */
static bool put_line(settings *file, size_t at, size_t end, const char *key, const char *rest)
{
    const char *newline = settings_newline(file);
    json_t *line = json_sprintf("%s%s%s%s", at && file->text[at - 1] != '\n' ? newline : "", key,
                                rest, newline);
    bool ok = settings_splice(file, at, end, json_string_value(line));
    json_decref(line);
    return ok;
}

/* A string or a list of them is spelled alike in JSON and in TOML. */
static bool set(settings *file, const char *table, const char *key, const json_t *value, size_t *at)
{
    char setting[2 * KEY_SIZE];
    char start[KEY_SIZE];
    statement s;
    snprintf(setting, sizeof setting, "%s.%s", table, key);
    snprintf(start, sizeof start, "%s = ", key);
    bool is_there = find(file, table, key, &s);
    json_t *old = is_there ? value_of(file, &s) : NULL;
    json_t *read = old ? parse_text(json_string_value(old), json_string_length(old)) : NULL;
    char *text = text_from(value);
    bool ok = json_equal(read, value) ||
              ((text || fail_no_memory(file->run)) &&
               (!is_there || settings_note(file, "remove", setting, json_incref(old))) &&
               settings_note(file, "add", setting, json_string(text)) &&
               put_line(file, is_there ? s.start : *at, is_there ? s.end : *at, start, text));
    *at = find(file, table, key, &s) ? s.end : *at;
    json_decref(old);
    json_decref(read);
    free(text);
    return ok;
}

static bool add_server(settings *file, const char *table, json_t *server)
{
    char header[2 * KEY_SIZE];
    statement s;
    size_t end = strlen(file->text);
    const char *key = NULL;
    json_t *value = NULL;
    snprintf(header, sizeof header, "%s[%s]", end ? settings_newline(file) : "", table);
    bool ok = (!find(file, table, "url", &s) || settings_refuse(file, SERVER_IS_REMOTE)) &&
              (find(file, table, "", &s) ||
               (put_line(file, end, end, header, "") && find(file, table, "", &s)));
    json_object_foreach (server, key, value)
        ok = ok && set(file, table, key, value, &s.end);
    return ok;
}

/* Comments stay, since one may be about the next table. The blank line before a header goes. */
static bool remove_server(settings *file, const char *table)
{
    statement s;
    if (!find(file, table, "command", &s))
        return true;
    bool ok = settings_note(file, "remove", table, value_of(file, &s));
    size_t blank = 0;
    for (s = (statement){0}; ok && next_statement(file->text, &s);) {
        size_t size = s.end - s.start;
        bool is_blank = strspn(file->text + s.start, " \t\r\n") >= size;
        if (is_within(s.key, table)) {
            s.start -= s.is_header ? blank : 0;
            ok = settings_splice(file, s.start, s.end, "");
            s.end = s.start;
        }
        blank = is_blank ? size : 0;
    }
    return ok;
}

json_t *server_args_in_toml(settings *file, const char *list)
{
    char table[KEY_SIZE];
    statement s;
    snprintf(table, sizeof table, "%s." SERVER_NAME, list);
    if (!find(file, table, "args", &s))
        return NULL;
    json_t *args = json_array();
    for (const char *at = file->text + s.value; at && at < file->text + s.end;) {
        const char *end = *at == '#'           ? at + strcspn(at, "\n")
                          : strchr("\"'", *at) ? skip_string(at)
                                               : at + 1;
        if (end && strchr("\"'", *at))
            json_array_append_new(args, *at == '"' ? parse_text(at, (size_t)(end - at))
                                                   : json_stringn(at + 1, (size_t)(end - at) - 2));
        at = end;
    }
    return args;
}

bool put_server_in_toml(settings *file, const char *list, json_t *server)
{
    char table[KEY_SIZE];
    snprintf(table, sizeof table, "%s." SERVER_NAME, list);
    return check(file, list, table, server != NULL) &&
           (server ? add_server(file, table, server) : remove_server(file, table));
}

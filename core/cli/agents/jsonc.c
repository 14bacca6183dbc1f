#include "cli/agents/jsonc.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/parse.h"

#define SPACE " \t\r\n"
#define BOM "\xEF\xBB\xBF"

static bool is_space(char c)
{
    return c && strchr(SPACE, c);
}

/* A comment becomes spaces, and a trailing comma a tab. */
static void blank_extras(char *text)
{
    char *comma = NULL;
    if (strncmp(text, BOM, strlen(BOM)) == 0)
        memset(text, ' ', strlen(BOM));
    for (char *at = text; *at; at++) {
        char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (end || strncmp(at, "//", 2) == 0)
            memset(at, ' ', end ? (size_t)(end + 2 - at) : strcspn(at, "\r\n"));
        if (is_space(*at))
            continue;
        if (comma && strchr("]}", *at))
            *comma = '\t';
        comma = *at == ',' ? at : NULL;
        for (bool is_in_string = *at == '"'; is_in_string && at[1];) {
            is_in_string = *++at != '"';
            at += *at == '\\' && at[1];
        }
    }
}

static bool refresh(jsonc *doc)
{
    free(doc->plain);
    doc->plain = strdup(doc->file->text);
    if (doc->plain)
        blank_extras(doc->plain);
    return doc->plain || fail_no_memory(doc->file->run);
}

static size_t skip_space(const jsonc *doc, size_t at)
{
    return at + strspn(doc->plain + at, SPACE);
}

/* Of the last character before `at` that is no space, plus one. */
static size_t back_over_space(const char *text, size_t at)
{
    while (at && is_space(text[at - 1]))
        at--;
    return at;
}

static bool check(const jsonc *doc)
{
    char why[200];
    mp_json_reading reading = {SRV_MAX_DEPTH, .only_checks = true};
    if (mp_json_read(doc->plain, strlen(doc->plain), &reading))
        return doc->plain[skip_space(doc, 0)] == '{' ||
               settings_refuse(doc->file, "it is no JSON object");
    size_t line = 1;
    for (size_t i = 0; i < reading.position; i++)
        line += doc->file->text[i] == '\n';
    snprintf(why, sizeof why, "it is not JSON at line %zu (%s); mend it, and try again", line,
             mp_json_fault_text(reading.fault));
    return settings_refuse(doc->file, why);
}

bool jsonc_open(jsonc *doc, settings *file, size_t *root)
{
    *doc = (jsonc){.file = file};
    if (!refresh(doc))
        return false;
    size_t end = strlen(doc->plain);
    const char *empty = end && file->text[end - 1] != '\n' ? "\n{}\n" : "{}\n";
    if (skip_space(doc, 0) == end && !(settings_splice(file, end, end, empty) && refresh(doc)))
        return false;
    *root = skip_space(doc, 0);
    return check(doc);
}

void jsonc_close(jsonc *doc)
{
    free(doc->plain);
}

static size_t skip_value(const jsonc *doc, size_t at)
{
    mp_json_reading reading = {SRV_MAX_DEPTH, .allows_more = true, .only_checks = true};
    mp_json_read(doc->plain + at, strlen(doc->plain + at), &reading);
    return back_over_space(doc->plain, at + reading.position);
}

bool jsonc_next(const jsonc *doc, size_t container, jsonc_entry *entry)
{
    size_t at = skip_space(doc, entry->end ? entry->end : container + 1);
    at = skip_space(doc, at + (doc->plain[at] == ','));
    if (strchr("]}", doc->plain[at]))
        return false;
    entry->start = entry->value = at;
    if (doc->plain[container] == '{')
        entry->value = skip_space(doc, skip_space(doc, skip_value(doc, at)) + 1);
    entry->end = skip_value(doc, entry->value);
    return true;
}

/* Of two with one key, the clients read the last. */
bool jsonc_find(const jsonc *doc, size_t object, const char *key, jsonc_entry *entry)
{
    size_t size = strlen(key);
    *entry = (jsonc_entry){0};
    for (jsonc_entry next = {0}; doc->plain[object] == '{' && jsonc_next(doc, object, &next);) {
        const char *name = doc->plain + next.start + 1;
        if (strncmp(name, key, size) == 0 && name[size] == '"')
            *entry = next;
    }
    return entry->end != 0;
}

json_t *jsonc_value(const jsonc *doc, jsonc_entry entry)
{
    return parse_text(doc->plain + entry.value, entry.end - entry.value);
}

static const char *line_of(const char *text, size_t at)
{
    while (at && text[at - 1] != '\n')
        at--;
    return text + at;
}

/* A new line, as deep as that of `at` and then by `steps` of the file's first indented line. */
static void break_line(FILE *out, const jsonc *doc, size_t at, size_t steps)
{
    const char *text = doc->file->text;
    const char *line = line_of(text, at);
    const char *step = text + skip_space(doc, 0);
    while (!strspn(step, " \t") && step[strcspn(step, "\n")])
        step += strcspn(step, "\n") + 1;
    step = strspn(step, " \t") ? step : "  ";
    fprintf(out, "%s%.*s", settings_newline(doc->file), (int)strspn(line, " \t"), line);
    while (steps--)
        fprintf(out, "%.*s", (int)strspn(step, " \t"), step);
}

static bool print_value(FILE *out, const jsonc *doc, size_t at, size_t steps, const json_t *value)
{
    char *text = json_dumps(value, JSON_INDENT(1) | JSON_ENCODE_ANY);
    for (const char *line = text; line && *line;) {
        size_t size = strcspn(line, "\n");
        size_t depth = line[size] ? strspn(line + size + 1, " ") : 0;
        fwrite(line, 1, size, out);
        if (line[size])
            break_line(out, doc, at, steps + depth);
        line += size + (line[size] != '\0') + depth;
    }
    free(text);
    return text != NULL;
}

/* Closes `out`, whose memory `*text` is. */
static bool splice_printed(jsonc *doc, size_t start, size_t end, FILE *out, char **text, bool ok)
{
    ok = out && fclose(out) == 0 && ok;
    ok = settings_splice(doc->file, start, end, ok ? *text : NULL) && refresh(doc);
    free(*text);
    return ok;
}

/* The place of the comma after a value, or 0. */
static size_t comma_after(const jsonc *doc, size_t end)
{
    for (; is_space(doc->plain[end]) && (doc->plain[end] != '\t' || doc->file->text[end] != ',');)
        end++;
    return doc->file->text[end] == ',' ? end : 0;
}

bool jsonc_append(jsonc *doc, size_t container, const char *key, const json_t *value)
{
    size_t closing = skip_value(doc, container) - 1;
    size_t last = back_over_space(doc->plain, closing);
    size_t at = back_over_space(doc->file->text, closing);
    bool has_trailing_comma = comma_after(doc, last) != 0;
    bool needs_comma = last > container + 1 && !has_trailing_comma;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool ok = out != NULL;
    if (ok) {
        fprintf(out, "%s%.*s", needs_comma ? "," : "", (int)(at - last), doc->file->text + last);
        break_line(out, doc, container, 1);
        if (key)
            fprintf(out, "\"%s\": ", key);
        ok = print_value(out, doc, container, 1, value);
        fputs(has_trailing_comma ? "," : "", out);
        if (closing == container + 1)
            break_line(out, doc, container, 0);
    }
    return splice_printed(doc, last, at, out, &text, ok);
}

bool jsonc_replace(jsonc *doc, jsonc_entry entry, const json_t *value)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    return splice_printed(doc, entry.value, entry.end, out, &text,
                          out && print_value(out, doc, entry.start, 0, value));
}

static bool cut(jsonc *doc, size_t start, size_t end)
{
    return settings_splice(doc->file, start, end, "");
}

bool jsonc_remove(jsonc *doc, jsonc_entry entry)
{
    const char *text = doc->file->text;
    size_t comma = comma_after(doc, entry.end);
    size_t before = back_over_space(doc->plain, entry.start) - 1;
    size_t start = back_over_space(text, entry.start);
    size_t end = entry.end + (comma == entry.end);
    size_t next = end + strspn(text + end, SPACE);
    bool has_comma_before = doc->plain[before] == ',';
    /* What follows must not move up into a comment. */
    if (start > before + 1 && !strchr("\r\n", text[end]))
        start = entry.start;
    else if (start == before + 1 && !has_comma_before && strchr("]}", text[next]))
        end = next;
    return (comma < end || cut(doc, comma, comma + 1)) && cut(doc, start, end) &&
           (comma || !has_comma_before || cut(doc, before, before + 1)) && refresh(doc);
}

/* import and export. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/operation.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/store.h"

static void report_count(const json_t *result, const char *key, const char *verb, const char *one,
                         const char *many)
{
    if (count_of(result, key))
        print_count_line(verb, count_of(result, key), one, many);
}

static void describe_imported(const json_t *result)
{
    fputs("Imported ", stdout);
    print_count(count_of(result, "imported"), "memory", "memories");
    if (count_of(result, "duplicates")) {
        fputs(" and skipped ", stdout);
        print_count(count_of(result, "duplicates"), "duplicate", "duplicates");
    }
    puts(".");
    report_count(result, "updated", "Updated ", "note that had changed", "notes that had changed");
    report_count(result, "removed", "Forgot ", "note that is gone", "notes that are gone");
    report_count(result, "skipped", "Passed over ", "file or row with nothing to import",
                 "files or rows with nothing to import");
}

/* Takes `path`. */
static bool import_file(cli_run *run, json_t *path)
{
    return set_member(run, run->args, "path", path) && report_operation(run, describe_imported);
}

/* The library reads a file twice, to check it and then to store it, which a pipe cannot do. */
static bool import_stream(cli_run *run, int source)
{
    int copy = spool(run, source);
    if (copy < 0)
        return false;
    bool ok = import_file(run, json_sprintf("/dev/fd/%d", copy));
    close(copy);
    return ok;
}

static bool import_from(cli_run *run, const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0)
        return import_stream(run, STDIN_FILENO);

    struct stat file;
    if (stat(path, &file) != 0 || !S_ISFIFO(file.st_mode))
        return import_file(run, json_string(path));

    int source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return fail(run, "input_failed", "cannot open %s: %s", path, strerror(errno));
    bool ok = import_stream(run, source);
    close(source);
    return ok;
}

bool command_import(cli_run *run)
{
    json_t *path = read_path(run, run->operands[0], "FILE");
    bool ok = path && import_from(run, json_string_value(path));
    json_decref(path);
    return ok;
}

/* Prints one page, and leaves the cursor of the next in the run's `args`. */
static bool export_page(cli_run *run, long long *count, json_t *summary)
{
    json_t *page = client_operate(run, "export");
    if (!page)
        return false;
    const json_t *items = json_object_get(page, "items");
    for (size_t i = 0; i < json_array_size(items) && !ferror(stdout); i++, ++*count)
        print_json_line(json_array_get(items, i));
    json_t *left_out = json_object_get(page, "left_out");
    bool ok =
        flush_output(run) &&
        (!left_out || set_member(run, summary, "left_out", json_incref(left_out))) &&
        set_member(run, run->args, "cursor", json_incref(json_object_get(page, "next_cursor")));
    json_decref(page);
    return ok;
}

static void print_number(const json_t *counts, const char *key, const char *one, const char *many)
{
    fprintf(stderr, "%lld %s", count_of(counts, key), count_of(counts, key) == 1 ? one : many);
}

static void describe_left_out(const json_t *counts)
{
    fputs("This leaves out:\n", stderr);
    if (count_of(counts, "rooms")) {
        fputs("  - ", stderr);
        print_number(counts, "room_memories", "memory in ", "memories in ");
        print_number(counts, "rooms", "room", "rooms");
        fputs(". Export each with its address as --domain; see 'mempin rooms list'.\n", stderr);
    }
    if (count_of(counts, "accounts")) {
        fputs("  - ", stderr);
        print_number(counts, "account_memories", "memory of ", "memories of ");
        print_number(counts, "accounts", "other account", "other accounts");
        fputs(". Export each with --account.\n", stderr);
    }
    if (count_of(counts, "secrets")) {
        fputs("  - ", stderr);
        print_number(counts, "secrets", "secret in the vault.\n", "secrets in the vault.\n");
    }
    fputs("For the whole store, use 'mempin backup' or 'mempin copy --all-accounts'.\n", stderr);
}

/* On stderr, since stdout is the export. */
static void describe_export(const cli_run *run, json_t *summary)
{
    progress_wipe();
    if (run->json) {
        print_json(stderr, summary);
        fputc('\n', stderr);
        return;
    }
    fputs("Exported ", stderr);
    print_number(summary, "exported", "memory from ", "memories from ");
    print_inline(stderr, text_of(summary, "store"));
    fputs(".\n", stderr);
    if (json_object_get(summary, "left_out"))
        describe_left_out(json_object_get(summary, "left_out"));
    else if (client_is_hosted(run->options) && !text_of(run->options, "domain"))
        fputs("This leaves out any rooms. Export each with its address as --domain.\n", stderr);
}

static bool export_all(cli_run *run, json_t *summary)
{
    long long count = 0;
    bool ok = true;
    while ((ok = export_page(run, &count, summary)) && text_of(run->args, "cursor")) {
        if (signals_pending())
            return fail(run, "cancelled", "the export was stopped, so it is incomplete");
        progress_show("exporting", count, 0);
    }
    return ok && sync_output(run) && set_member(run, summary, "exported", json_integer(count));
}

bool command_export(cli_run *run)
{
    if (!isatty(STDOUT_FILENO))
        progress_enable();
    json_t *summary = json_object();
    bool ok =
        set_member(run, summary, "store", store_name(run->options)) && export_all(run, summary);
    if (ok)
        describe_export(run, summary);
    json_decref(summary);
    return ok;
}

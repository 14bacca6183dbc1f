/* import and export. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client.h"
#include "commands.h"
#include "input.h"
#include "output.h"
#include "progress.h"
#include "signals.h"

static void describe_imported(json_t *result)
{
    fputs("Imported ", stdout);
    print_count(count_of(result, "imported"), "memory", "memories");
    if (count_of(result, "duplicates")) {
        fputs(" and skipped ", stdout);
        print_count(count_of(result, "duplicates"), "duplicate", "duplicates");
    }
    puts(".");
}

/* Takes `path`. */
static bool import_file(cli_run *run, json_t *path)
{
    if (!run->json)
        progress_enable();
    return set_member(run, run->args, "path", path) &&
           client_report(run, "import", describe_imported);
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

bool command_import(cli_run *run)
{
    const char *path = run->operands[0];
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

/* Prints one page, and leaves the cursor of the next in the run's `args`. */
static bool export_page(cli_run *run, long long *count)
{
    json_t *page = client_operate(run, "export");
    if (!page)
        return false;
    const json_t *items = json_object_get(page, "items");
    for (size_t i = 0; i < json_array_size(items) && !ferror(stdout); i++, ++*count)
        print_json_line(json_array_get(items, i));
    bool ok = flush_output(run) && set_member(run, run->args, "cursor",
                                              json_incref(json_object_get(page, "next_cursor")));
    json_decref(page);
    return ok;
}

bool command_export(cli_run *run)
{
    if (!run->json && !isatty(STDOUT_FILENO))
        progress_enable();
    long long count = 0;
    bool ok = true;
    while ((ok = export_page(run, &count)) && text_of(run->args, "cursor")) {
        if (signals_pending())
            return fail(run, "cancelled", "the export was stopped, so it is incomplete");
        progress_show("exporting", count, 0);
    }
    return ok && sync_output(run);
}

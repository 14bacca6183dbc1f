/* doctor: the `check` and `stats` operations, as one report. */
#include <stdio.h>
#include <stdlib.h>

#include "client.h"
#include "commands.h"
#include "output.h"
#include "signals.h"

/* A store that cannot be read is what the doctor is for, so that error goes into the report. */
static bool note_failure(cli_run *run, json_t *report)
{
    json_t *message = json_object_get(run->error, "message");
    if (signals_pending() || !message ||
        json_array_append(json_object_get(report, "problems"), message) != 0)
        return false;
    json_decref(run->error);
    run->error = NULL;
    run->status = STATUS_OK;
    return set_member(run, report, "ok", json_false());
}

static bool examine(cli_run *run, json_t *report)
{
    json_t *check = client_operate(run, "check");
    if (!check)
        return note_failure(run, report);
    if (json_object_update_new(report, check) != 0)
        return fail_no_memory(run);

    json_t *stats = client_operate(run, "stats");
    if (!stats)
        return note_failure(run, report);
    size_t domains = json_array_size(json_object_get(stats, "domains"));
    bool ok = set_member(run, report, "memories", json_integer(count_of(stats, "memories"))) &&
              set_member(run, report, "domains", json_integer((json_int_t)domains));
    json_decref(stats);
    return ok;
}

static void describe(const json_t *report)
{
    const char *rows[] = {"version", "path", "format", "engine", "journal", "memories", "domains"};
    for (size_t i = 0; i < COUNT(rows); i++) {
        json_t *value = json_object_get(report, rows[i]);
        if (!value || json_is_null(value))
            continue;
        printf("%-10s", rows[i]);
        if (json_is_string(value))
            print_inline(stdout, json_string_value(value));
        else
            print_json(stdout, value);
        putchar('\n');
    }

    const json_t *problems = json_object_get(report, "problems");
    if (is_set(report, "ok")) {
        puts("\nNo problems found.");
        return;
    }
    putchar('\n');
    print_count((long long)json_array_size(problems), "problem", "problems");
    puts(":");
    for (size_t i = 0; i < json_array_size(problems); i++) {
        fputs("  - ", stdout);
        print_lines(stdout, json_string_value(json_array_get(problems, i)), "    ");
    }
}

bool command_doctor(cli_run *run)
{
    /* `check` gives the full path. This one stands in when the store cannot be opened, and is
     * left out if it is not UTF-8. */
    const char *path = text_of(run->options, "path");
    json_t *report = json_pack("{sssbs[]so*}", "version", mempin_version(), "ok", true, "problems",
                               "path", json_string(path ? path : getenv("MEMPIN_PATH")));
    if (!report)
        return fail_no_memory(run);
    bool ok = examine(run, report);
    if (ok) {
        if (run->json)
            print_json_line(report);
        else
            describe(report);
        ok = flush_output(run) && (is_set(report, "ok") || fail_quietly(run));
    }
    json_decref(report);
    return ok;
}

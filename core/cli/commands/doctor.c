/* doctor, which reports on the store or the service, and reindex, which mends the store. */
#include <stdio.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/store.h"

enum { PROBE_DEADLINE_MS = 30 * 1000 };

static void clear_failure(cli_run *run)
{
    json_decref(run->error);
    run->error = NULL;
    run->status = STATUS_OK;
}

/* A store that cannot be read is what the doctor is for, so that error goes into the report. */
static bool note_failure(cli_run *run, json_t *report)
{
    json_t *message = json_object_get(run->error, "message");
    if (signals_pending() || !message ||
        json_array_append(json_object_get(report, "problems"), message) != 0)
        return false;
    clear_failure(run);
    return set_member(run, report, "ok", json_false());
}

/* A service has no `check`. One search, which all of them have, tests the address and the key. */
static bool probe(cli_run *run, json_t *report)
{
    clear_failure(run);
    json_t *found =
        client_request(run, json_pack("{sss{sssi}si}", "op", "search", "args", "query", "memory",
                                      "limit", 1, "deadline_ms", PROBE_DEADLINE_MS));
    if (!found && !note_failure(run, report))
        return false;
    json_decref(found);
    return set_member(run, report, "backend", json_string(text_of(run->options, "backend"))) &&
           set_member(run, report, "tried", json_string("search"));
}

/* Only the default store is expected to be missing at first. */
static bool note_absence(cli_run *run, json_t *report)
{
    if (!set_member(run, report, "exists", json_false()))
        return false;
    if (run->has_default_path)
        return true;
    fail(run, "not_found", "there is no store at that path; check %s",
         text_of(run->options, "path") ? "--path" : "MEMPIN_PATH");
    return note_failure(run, report);
}

static bool examine(cli_run *run, const char *path, json_t *report)
{
    if (store_is_missing(path))
        return note_absence(run, report);
    json_t *check = client_operate(run, "check");
    if (has_failed_with(run, "unsupported"))
        return probe(run, report);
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
    const char *rows[] = {"version", "backend", "tried",    "path",   "format",
                          "engine",  "journal", "memories", "domains"};
    for (size_t i = 0; i < COUNT(rows); i++) {
        json_t *value = json_object_get(report, rows[i]);
        if (!value || json_is_null(value))
            continue;
        printf("%-10s", rows[i]);
        print_value(value);
        putchar('\n');
    }

    const json_t *problems = json_object_get(report, "problems");
    if (is_set(report, "ok") && json_is_false(json_object_get(report, "exists"))) {
        puts("\nNo store exists here yet. The first write creates it; if you expected one, check "
             "--path.");
        return;
    }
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
    const char *path = store_path(run);
    json_t *report = json_pack("{sssbs[]so*}", "version", mempin_version(), "ok", true, "problems",
                               "path", json_string(path));
    if (!report)
        return fail_no_memory(run);
    bool ok = examine(run, path, report);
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

void print_reindexed(const json_t *result)
{
    fputs("Rebuilt the index of ", stdout);
    print_count(count_of(result, "rebuilt"), "domain", "domains");
    print_count_line(", and embedded ", count_of(result, "embedded"), "memory", "memories");
    if (count_of(result, "refused"))
        printf("The embedder refused %lld, which only their words will find.\n",
               count_of(result, "refused"));
}

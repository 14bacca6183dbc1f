/* write, search, recent, forget and erase. */
#include <stdio.h>
#include <string.h>

#include "client.h"
#include "commands.h"
#include "input.h"
#include "output.h"

static const char indent[] = "    ";

/* Runs the operation and prints its result, as it is or through `describe`. */
static bool report(cli_run *run, const char *operation, void (*describe)(json_t *result))
{
    json_t *result = client_operate(run, operation);
    if (!result)
        return false;
    /* What only qualifies a list is printed when it has something to say. */
    const char *notes[] = {"more", "degraded", "next_cursor"};
    for (size_t i = 0; i < COUNT(notes); i++) {
        if (!is_set(result, notes[i]) && !text_of(result, notes[i]))
            json_object_del(result, notes[i]);
    }
    (run->json ? print_json_line : describe)(result);
    json_decref(result);
    return true;
}

static void print_field(const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    fputs(before, stdout);
    print_inline(stdout, text);
    fputs(after, stdout);
}

/* Only a heading starts at the margin, so no memory's text can pass for another memory. */
static void print_memory(const json_t *memory)
{
    const char *time = text_of(memory, "timestamp");
    char minute[sizeof "2026-01-31 23:59 UTC"];
    if (time && strlen(time) > 16) {
        snprintf(minute, sizeof minute, "%.10s %.5s UTC", time, time + 11);
        time = minute;
    }
    print_field("", text_of(memory, "id"), "");
    print_field("  ", time, "");
    print_field("  ", text_of(memory, "domain"), "");
    printf("\n%s", indent);
    print_field("[", text_of(memory, "label"), "] ");
    print_field("", text_of(memory, "speaker"), ": ");
    print_lines(stdout, text_of(memory, "content"), indent);

    const json_t *concepts = json_object_get(memory, "concepts");
    size_t count = json_array_size(concepts);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? " " : indent, stdout);
        print_field("#", json_string_value(json_array_get(concepts, i)), i + 1 < count ? "" : "\n");
    }
}

static void describe_list(json_t *result)
{
    const json_t *items = json_object_get(result, "items");
    if (json_array_size(items) == 0)
        puts("No memories found.");
    for (size_t i = 0; i < json_array_size(items); i++) {
        fputs(i ? "\n" : "", stdout);
        print_memory(json_array_get(items, i));
    }
    if (is_set(result, "more"))
        puts("\nMore memories match. Raise --limit to see them.");
    if (is_set(result, "degraded"))
        puts("\nPart of the search was unavailable, so some matches may be missing.");
    print_field("\nMore follow. Add --cursor=", text_of(result, "next_cursor"), "\n");
}

static void describe_written(json_t *result)
{
    fputs(is_set(result, "stored") ? "Stored" : "Already stored", stdout);
    print_field(" as ", text_of(result, "id"), "");
    putchar('\n');
}

static void describe_forgotten(json_t *result)
{
    puts(count_of(result, "erased") ? "Forgotten." : "Memory not found, so nothing was forgotten.");
}

static void describe_erased(json_t *result)
{
    fputs("Erased ", stdout);
    print_count(count_of(result, "erased"), "memory", "memories");
    puts(".");
}

bool command_write(cli_run *run)
{
    return set_member(run, run->args, "content", read_text(run, run->operands[0])) &&
           report(run, "write", describe_written);
}

bool command_search(cli_run *run)
{
    return set_member(run, run->args, "query", json_string(run->operands[0])) &&
           report(run, "search", describe_list);
}

bool command_recent(cli_run *run)
{
    return report(run, "recent", describe_list);
}

bool command_forget(cli_run *run)
{
    return set_member(run, run->args, "id", json_string(run->operands[0])) &&
           report(run, "forget", describe_forgotten);
}

bool command_erase(cli_run *run)
{
    if (!is_set(run->flags, "yes"))
        return fail_usage(run, "erase deletes a whole domain for good; add --yes to confirm");
    bool ok = report(run, "erase", describe_erased);
    if (has_failed_with(run, "invalid_domain")) /* --domain was left out. */
        run->status = STATUS_USAGE;
    return ok;
}

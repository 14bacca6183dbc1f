/* Memories, as people read them. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/operation.h"
#include "cli/output.h"

static const char indent[] = "    ";

/* Only a heading starts at the margin, so no memory's text can pass for another memory. */
void print_memory(const json_t *result)
{
    print_field("", text_of(result, "id"), "");
    print_time("  ", text_of(result, "timestamp"), "");
    print_field("  ", text_of(result, "domain"), "");
    print_field("  written by ", text_of(result, "writer"), "");
    print_field("  superseded by ", text_of(result, "superseded_by"), "");
    print_field("  no match, but linked to #", text_of(result, "via"), "");
    printf("\n%s", indent);
    print_field("[", text_of(result, "label"), "] ");
    print_field("", text_of(result, "speaker"), ": ");
    print_lines(stdout, text_of(result, "content"), indent);
    print_concepts(result, indent);
}

void print_memories(const json_t *result)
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

void print_written(const json_t *result)
{
    fputs(is_set(result, "stored") ? "Stored" : "Already stored", stdout);
    print_field(" as ", text_of(result, "id"), "");
    putchar('\n');
    const json_t *replaced = json_object_get(result, "superseded");
    for (size_t i = 0; i < json_array_size(replaced); i++)
        print_field("It supersedes ", json_string_value(json_array_get(replaced, i)), "\n");
}

void print_forgotten(const json_t *result)
{
    puts(count_of(result, "erased") ? "Forgotten." : "Memory not found, so nothing was forgotten.");
}

static void describe_erased(const json_t *result)
{
    fputs("Erased ", stdout);
    print_count(count_of(result, "erased"), "memory", "memories");
    puts(".");
}

bool command_erase(cli_run *run)
{
    bool ok = report_operation(run, describe_erased);
    if (has_failed_with(run, "invalid_domain")) /* --domain was left out. */
        run->status = STATUS_USAGE;
    return ok;
}

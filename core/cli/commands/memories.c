/* Memories, as people read them. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/operation.h"
#include "cli/output.h"

static const char indent[] = "    ";

/* Only a heading starts at the margin, so no memory's text can pass for another memory. */
void print_memory(const json_t *result)
{
    print_field("", text_of(result, "id"), "");
    print_time("  ", text_of(result, "timestamp"), "");
    print_field("  ", text_of(result, "domain"), "");
    print_field("  thread ", text_of(result, "thread"), "");
    if (!same_text(text_of(result, "kind"), "turn"))
        print_field("  ref ", text_of(result, "ref"), "");
    print_time("  updated ", text_of(result, "updated_at"), "");
    print_time("  expires ", text_of(result, "expires_at"), "");
    print_field("  etag ", text_of(result, "etag"), "");
    print_field("  written by ", text_of(result, "writer"), "");
    print_field("  superseded by ", text_of(result, "superseded_by"), "");
    print_field("  no match, but linked to #", text_of(result, "via"), "");
    printf("\n%s", indent);
    print_field("[", text_of(result, "label"), "] ");
    print_field("", text_of(result, "speaker"), ": ");
    const char *passage = text_of(result, "passage");
    print_field("(", text_of(result, "heading"), ") ");
    print_lines(stdout, passage ? passage : text_of(result, "content"), indent);
    if (passage)
        printf("%sThis is the passage that matched. `get` shows all of it.\n", indent);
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
    if (is_set(result, "loading"))
        puts("\nSome memories have no vector yet, so this went by words. `reindex` embeds them.");
    else if (is_set(result, "degraded"))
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

static void print_thread(const json_t *thread)
{
    print_field("", text_of(thread, "thread"), "");
    print_time("  ", text_of(thread, "last_at"), "");
    print_field("  ", text_of(thread, "domain"), "  ");
    print_count(count_of(thread, "turns"), "turn", "turns");
    putchar('\n');
}

void print_threads(const json_t *result)
{
    print_each(result, "items", print_thread, "No threads found.");
    if (is_set(result, "more"))
        puts("More follow. Raise --limit to see them.");
}

/* With --ref, the one operand is the text. */
bool command_update(cli_run *run)
{
    if (!json_object_get(run->args, "ref") || run->operand_count != 1)
        return store_operands(run) && report_operation(run, print_memory);
    return set_member(run, run->args, "content", read_text(run, run->operands[0])) &&
           report_operation(run, print_memory);
}

static void describe_forgotten(const json_t *result)
{
    puts(count_of(result, "erased") ? "Forgotten." : "Memory not found, so nothing was forgotten.");
}

static void describe_matched(const json_t *result)
{
    print_count_line("Forgot ", count_of(result, "erased"), "memory", "memories");
}

static void describe_dry_run(const json_t *result)
{
    print_count_line("This would forget ", count_of(result, "erased"), "memory", "memories");
}

bool command_forget(cli_run *run)
{
    if (!run->operand_count && !json_object_size(run->args))
        return fail_usage(run, "forget needs ID, --ref or a filter");
    bool is_one = run->operand_count || json_object_get(run->args, "ref");
    return store_operands(run) &&
           report_operation(run, is_set(run->args, "dry_run") ? describe_dry_run
                                 : is_one                     ? describe_forgotten
                                                              : describe_matched);
}

static void describe_erased(const json_t *result)
{
    print_count_line("Erased ", count_of(result, "erased"), "memory", "memories");
}

bool command_erase(cli_run *run)
{
    bool ok = report_operation(run, describe_erased);
    if (has_failed_with(run, "invalid_domain")) /* --domain was left out. */
        run->status = STATUS_USAGE;
    return ok;
}

/* feedback and graph. */
#include <stdio.h>

#include "client.h"
#include "commands.h"
#include "output.h"

static bool set_operands(cli_run *run, const char *key)
{
    json_t *list = json_array();
    bool ok = set_member(run, run->args, key, list);
    for (size_t i = 0; ok && i < run->operand_count; i++)
        ok = json_array_append_new(list, json_string(run->operands[i])) == 0 || fail_no_memory(run);
    return ok;
}

static void describe_rated(json_t *result)
{
    fputs("Rated ", stdout);
    print_count(count_of(result, "updated_count"), "memory", "memories");
    puts(".");
}

static void print_edge(const json_t *edge)
{
    printf("%.2f", json_number_value(json_object_get(edge, "weight")));
    print_field("  #", text_of(edge, "source"), "");
    print_field("  #", text_of(edge, "target"), "");
    putchar('\n');
}

static void describe_graph(json_t *result)
{
    print_each(result, "edges", print_edge, "No links found.");
    if (is_set(result, "truncated"))
        puts("\nThere are more. Raise --limit to see them.");
}

bool command_feedback(cli_run *run)
{
    if (!json_object_get(run->args, "outcome"))
        return fail_usage(run, "feedback needs --outcome, from -1 (misled) to 1 (helped)");
    return set_operands(run, "ids") && client_report(run, "feedback", describe_rated);
}

bool command_graph(cli_run *run)
{
    return set_operands(run, "seeds") && client_report(run, "graph", describe_graph);
}

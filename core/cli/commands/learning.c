/* Ratings and links, as people read them. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/output.h"

void print_rated(const json_t *result)
{
    print_count_line("Rated ", count_of(result, "updated_count"), "memory", "memories");
}

static void print_edge(const json_t *edge)
{
    printf("%.2f", json_number_value(json_object_get(edge, "weight")));
    print_field("  #", text_of(edge, "source"), "");
    print_field("  #", text_of(edge, "target"), "");
    putchar('\n');
}

void print_graph(const json_t *result)
{
    print_each(result, "edges", print_edge, "No links found.");
    if (is_set(result, "truncated"))
        puts("\nThere are more. Raise --limit to see them.");
}

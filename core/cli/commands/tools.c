/* tools and call. */
#include <stdio.h>
#include <string.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/store.h"
#include "server/calls.h"

enum { TEXT_WIDTH = 76 };

static bool holds(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (same_text(json_string_value(json_array_get(names, i)), name))
            return true;
    }
    return false;
}

/* Indented, and broken between words. */
static void print_paragraph(const char *text)
{
    while (text && *(text += strspn(text, " \n"))) {
        size_t size = strcspn(text, "\n");
        if (size > TEXT_WIDTH) {
            size = TEXT_WIDTH;
            while (size && text[size] != ' ')
                size--;
            size = size ? size : TEXT_WIDTH;
        }
        char line[TEXT_WIDTH + 1];
        snprintf(line, sizeof line, "%.*s", (int)size, text);
        fputs("    ", stdout);
        print_lines(stdout, line, "");
        text += size;
    }
}

static void print_tool(const json_t *tool)
{
    const json_t *schema = json_object_get(tool, "inputSchema");
    const char *separator = "";
    const char *name = NULL;
    json_t *property = NULL;
    print_inline(stdout, text_of(tool, "name"));
    putchar('(');
    json_object_foreach (json_object_get(schema, "properties"), name, property) {
        fputs(separator, stdout);
        print_inline(stdout, name);
        fputs(holds(json_object_get(schema, "required"), name) ? "" : "?", stdout);
        separator = ", ";
    }
    puts(")");
    print_paragraph(text_of(tool, "description"));
}

bool command_tools(cli_run *run)
{
    json_t *result = client_ask(run, json_pack("{ss}", "ask", "tools"));
    if (!result)
        return false;
    if (run->json) {
        json_object_del(result, "may_need_approval");
        print_json_line(result);
    } else {
        const json_t *tools = json_object_get(result, "tools");
        for (size_t i = 0; i < json_array_size(tools); i++) {
            fputs(i ? "\n" : "", stdout);
            print_tool(json_array_get(tools, i));
        }
    }
    json_decref(result);
    return true;
}

/* What a tool needs of its store follows from its effect, as for the commands. That is the same
 * for every client, so one that opens nothing is asked before the store is chosen. */
static bool learn_needs(cli_run *run, const char *tool)
{
    json_t *error = NULL;
    json_t *options = json_pack("{ss}", "path", ":memory:");
    mempin_client *client = options ? client_from(options, &error) : NULL;
    json_t *answer =
        client ? client_answer(client, json_pack("{ssss}", "ask", "effect", "tool", tool), &error)
               : NULL;
    bool ok = answer || fail_with(run, error);
    run->needs_store = !same_text(text_of(answer, "effect"), "create");
    run->needs_certainty = same_text(text_of(answer, "effect"), "destroy");
    json_decref(answer);
    mempin_client_free(client);
    json_decref(options);
    return ok;
}

/* For people it goes to stderr, since stdout is what a model would read. */
static bool name_store(cli_run *run, json_t *result)
{
    if (!set_member(run, result, "store", store_name(run->options)))
        return false;
    if (!run->json) {
        fputs("Store: ", stderr);
        print_inline(stderr, text_of(result, "store"));
        fputc('\n', stderr);
    }
    return true;
}

bool command_call(cli_run *run)
{
    if (!learn_needs(run, run->operands[0]) || !client_open(run))
        return false;
    /* As a string, so that the library judges it as it would a model's. */
    json_t *args = read_text(run, run->operands[1] ? run->operands[1] : "{}");
    if (!args)
        return false;
    json_t *result =
        client_request(run, json_pack("{sssosb}", "tool", run->operands[0], "args", args,
                                      "approved", is_set(run->flags, "approve")));
    if (!result || (run->needs_certainty && !name_store(run, result))) {
        json_decref(result);
        return false;
    }

    bool failed = is_set(result, "isError");
    if (run->json) {
        print_json_line(result);
    } else {
        const json_t *parts = json_object_get(result, "content");
        for (size_t i = 0; i < json_array_size(parts); i++)
            print_lines(failed ? stderr : stdout, text_of(json_array_get(parts, i), "text"), "");
    }
    json_decref(result);
    return flush_output(run) && (!failed || fail_quietly(run));
}

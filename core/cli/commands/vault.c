/* The vault's commands. Neither a value nor the key is ever an argument, which others can see. */
#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/operation.h"
#include "cli/output.h"

static const char indent[] = "    ";

static void describe_put(const json_t *result)
{
    print_field("Sealed as ", text_of(result, "alias"), "\n");
}

void print_secret_value(const json_t *result)
{
    const json_t *value = json_object_get(result, "value");
    if (isatty(STDOUT_FILENO))
        print_lines(stdout, json_string_value(value), "");
    else
        fwrite(json_string_value(value), 1, json_string_length(value), stdout);
}

void print_deleted_secret(const json_t *result)
{
    puts(count_of(result, "erased") ? "Deleted." : "Secret not found, so nothing was deleted.");
}

static void print_secret(const json_t *secret)
{
    const char *context = text_of(secret, "context");
    print_field("", text_of(secret, "alias"), "\n");
    if (context && *context)
        print_field(indent, context, "\n");
    print_concepts(secret, indent);
}

void print_secrets(const json_t *result)
{
    print_each(result, "secrets", print_secret, "No secrets.");
}

bool command_vault_put(cli_run *run)
{
    return store_operands(run) && set_member(run, run->args, "value", read_secret(run)) &&
           report_operation(run, describe_put);
}

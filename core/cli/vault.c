/* The vault's commands. Neither a value nor the key is ever an argument, which others can see. */
#include <stdio.h>
#include <unistd.h>

#include "client.h"
#include "commands.h"
#include "input.h"
#include "output.h"

static const char indent[] = "    ";

static bool set_alias(cli_run *run)
{
    return set_member(run, run->args, "alias", json_string(run->operands[0]));
}

static void describe_put(json_t *result)
{
    print_field("Sealed as ", text_of(result, "alias"), "\n");
}

static void describe_value(json_t *result)
{
    const json_t *value = json_object_get(result, "value");
    if (isatty(STDOUT_FILENO))
        print_lines(stdout, json_string_value(value), "");
    else
        fwrite(json_string_value(value), 1, json_string_length(value), stdout);
}

static void describe_deleted(json_t *result)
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

static void describe_secrets(json_t *result)
{
    print_each(result, "secrets", print_secret, "No secrets.");
}

bool command_vault_put(cli_run *run)
{
    return set_alias(run) && set_member(run, run->args, "value", read_secret(run)) &&
           client_report(run, "put_secret", describe_put);
}

bool command_vault_get(cli_run *run)
{
    return set_alias(run) && client_report(run, "get_secret", describe_value);
}

bool command_vault_delete(cli_run *run)
{
    return set_alias(run) && client_report(run, "delete_secret", describe_deleted);
}

bool command_vault_list(cli_run *run)
{
    return client_report(run, "list_secrets", describe_secrets);
}

/* --help, from the tables of commands and options. */
#include <stdio.h>

#include "commands.h"

static void print_row(int column, const char *name, const char *operands, const char *summary)
{
    int width = printf("  %s %s", name, operands ? operands : "");
    printf("%*s%s\n", width < column ? column - width : 1, "", summary);
}

static void print_option(size_t id)
{
    print_row(25, cli_options[id].name, cli_options[id].placeholder, cli_options[id].summary);
}

static void print_own_options(const cli_command *command)
{
    const char *heading = "\nOptions:\n";
    for (size_t i = GENERAL_OPTION_COUNT; i < OPTION_COUNT; i++) {
        if (command->options[i]) {
            fputs(heading, stdout);
            heading = "";
            print_option(i);
        }
    }
}

static void print_general_options(const char *heading)
{
    printf("\n%s:\n", heading);
    for (size_t i = 0; i < GENERAL_OPTION_COUNT; i++)
        print_option(i);
}

void print_help(const cli_run *run)
{
    const cli_command *command = run->command;
    if (command) {
        printf("Usage: mempin [OPTIONS] %s%s%s\n\n%s.\n%s\n", command->name,
               command->operands ? " " : "", command->operands ? command->operands : "",
               command->summary, command->details);
        print_own_options(command);
        print_general_options("General options");
        printf("\nExample:\n  mempin %s\n", command->example);
        return;
    }
    puts("Usage: mempin [OPTIONS] COMMAND\n\nLong-term memory for AI agents.\n\nCommands:");
    for (size_t i = 0; i < cli_command_count; i++) {
        const cli_command *row = &cli_commands[i];
        if (name_within(run->group, row))
            print_row(29, row->name, row->operands, row->summary);
    }
    print_general_options("Options, before or after the command");
    puts("\n'mempin COMMAND --help' gives a command's own options.\n"
         "Exit status: 0 on success, 1 on failure, 2 for wrong usage.");
}

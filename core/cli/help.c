/* --help, from the tables of commands and options. */
#include <stdio.h>

#include "commands.h"

static void print_row(int column, const char *name, const char *operands, const char *summary)
{
    int width = printf("  %s %s", name, operands ? operands : "");
    printf("%*s%s\n", width < column ? column - width : 1, "", summary);
}

static void print_options(const char *heading, option_set options)
{
    if (options)
        printf("\n%s:\n", heading);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const cli_option *option = &cli_options[i];
        if (options >> i & 1)
            print_row(25, option->name, option->placeholder, option->summary);
    }
}

void print_help(const cli_run *run)
{
    const cli_command *command = run->command;
    if (command) {
        printf("Usage: mempin [OPTIONS] %s%s%s\n\n%s.\n%s\n", command->name,
               command->operands ? " " : "", command->operands ? command->operands : "",
               command->summary, command->details);
        print_options("Options", command->options);
        print_options("General options", GENERAL_OPTIONS);
        printf("\nExample:\n  mempin %s\n", command->example);
        return;
    }
    puts("Usage: mempin [OPTIONS] COMMAND\n\nLong-term memory for AI agents.\n\nCommands:");
    for (size_t i = 0; i < cli_command_count; i++) {
        const cli_command *row = &cli_commands[i];
        if (name_within(run->group, row))
            print_row(29, row->name, row->operands, row->summary);
    }
    print_options("Options, before or after the command", GENERAL_OPTIONS);
    puts("\n'mempin COMMAND --help' gives a command's own options.\n"
         "Exit status: 0 on success, 1 on failure, 2 for wrong usage.");
}

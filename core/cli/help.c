/* --help, from the tables of commands and options. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/output.h"

static void print_row(int column, const char *name, const char *operands, const char *summary)
{
    int width = printf("  %s %s", name, operands ? operands : "");
    do {
        int size = (int)strcspn(summary, "\n");
        printf("%*s%.*s\n", width < column ? column - width : 1, "", size, summary);
        summary += size;
        width = 0;
    } while (*summary++);
}

static void print_options(const char *heading, const cli_option *options)
{
    if (options)
        printf("\n%s:\n", heading);
    for (; options && options->name; options++)
        print_row(25, options->name, options->placeholder, options->summary);
}

/* Those in groups come last. */
static void print_commands(const char *group)
{
    for (int in_group = 0; in_group < 2; in_group++) {
        for (const cli_command *row = next_command(NULL); row; row = next_command(row)) {
            if (name_within(group, row) && (strchr(row->name, ' ') != NULL) == in_group)
                print_row(29, row->name, row->usage, row->summary);
        }
    }
}

void print_help(const cli_run *run)
{
    const cli_command *command = run->command;
    if (command) {
        printf("Usage: mempin [OPTIONS] %s", command->name);
        print_field(" ", command->usage, "");
        printf("\n\n%s.\n", command->summary);
        if (command->details)
            puts(command->details);
        print_options("Options", command->options);
        print_options("General options", general_options);
        printf("\nExample:\n  mempin %s\n", command->example);
        return;
    }
    puts("Usage: mempin [OPTIONS] COMMAND\n\nLong-term memory for AI agents.\n\nCommands:");
    print_commands(run->group);
    print_options("Options, before or after the command", general_options);
    puts("\n'mempin COMMAND --help' gives a command's own options.\n"
         "Exit status: 0 on success, 1 on failure, 2 for wrong usage.");
}

#include "commands.h"

#include <stdio.h>
#include <string.h>

static const cli_command commands[] = {
    {
        .name = "write",
        .perform = command_write,
        .operands = "TEXT",
        .min_operands = 1,
        .max_operands = 1,
        .options = OPTION(SPEAKER) | OPTION(REF) | OPTION(LABEL) | OPTION(CONCEPT) |
                   OPTION(TIMESTAMP) | OPTION(AUTHOR) | OPTION(METADATA),
        .summary = "Store a memory",
        .details = "A fact that the domain already holds is not stored again. With - as TEXT,\n"
                   "reads standard input and drops one final line break.",
        .example = "--domain ana write 'Uses Neovim.' --concept editor",
    },
    {
        .name = "search",
        .perform = command_search,
        .operands = "QUERY",
        .min_operands = 1,
        .max_operands = 1,
        .options = OPTION(LIMIT) | OPTION(SINCE) | OPTION(UNTIL),
        .summary = "Find memories, best match first",
        .details = "QUERY is plain words. Without --domain, looks in every domain.",
        .example = "--domain ana search 'which editor' --limit 3",
    },
    {
        .name = "recent",
        .perform = command_recent,
        .options = OPTION(LIMIT) | OPTION(SINCE) | OPTION(UNTIL) | OPTION(CURSOR),
        .summary = "List memories, newest first",
        .details = "When more follow, prints a cursor. Give it with the same filters to go on.",
        .example = "--domain ana recent --since 2026-03-01",
    },
    {
        .name = "forget",
        .perform = command_forget,
        .operands = "ID",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Delete one memory",
        .details = "ID is as search and recent show it. An id that is not found is no error.",
        .example = "--domain ana forget 0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c9",
    },
    {
        .name = "erase",
        .perform = command_erase,
        .options = OPTION(YES),
        .summary = "Delete all of one domain's memories",
        .details = "Needs --domain and --yes. There is no way back but an earlier export.",
        .example = "--domain ana erase --yes",
    },
    {
        .name = "import",
        .perform = command_import,
        .operands = "FILE",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Store the memories in a file",
        .details = "Reads JSON Lines, a JSON array, a mem0 export or a server-memory file; - is\n"
                   "standard input. The whole file is checked before anything is stored, and an\n"
                   "import that was interrupted is safe to repeat.",
        .example = "import backup.jsonl",
    },
    {
        .name = "export",
        .perform = command_export,
        .summary = "Print every memory as JSON Lines",
        .details = "One memory a line, in order of writing, with all that import needs to\n"
                   "restore it. Without --domain, covers every domain.",
        .example = "export > backup.jsonl",
    },
    {
        .name = "tools",
        .perform = command_tools,
        .summary = "List the tools that a model would get",
        .details = "They depend on --toolset, --tools and --domain. With --json, prints their\n"
                   "MCP definitions.",
        .example = "--domain ana tools",
    },
    {
        .name = "call",
        .perform = command_call,
        .operands = "NAME [ARGS_JSON]",
        .min_operands = 1,
        .max_operands = 2,
        .options = OPTION(APPROVE),
        .summary = "Call a tool, as a model would",
        .details = "Prints the text that the model would read, or with --json the MCP result.\n"
                   "With - as ARGS_JSON, reads standard input.",
        .example = "--domain ana call memory_read '{\"query\":\"editor\"}'",
    },
    {
        .name = "doctor",
        .perform = command_doctor,
        .deadline_ms = 10 * 60 * 1000, /* One call reads the whole store. */
        .summary = "Check the store, and say how to fix it",
        .details = "Reads the whole store and repairs nothing. Exits with 1 if it finds a problem.",
        .example = "--path .mempin/memory.db doctor",
    },
};

const cli_command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    }
    return NULL;
}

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
            print_row(20, option->name, option->placeholder, option->summary);
    }
}

void print_help(const cli_command *command)
{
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
    for (size_t i = 0; i < COUNT(commands); i++)
        print_row(25, commands[i].name, commands[i].operands, commands[i].summary);
    print_options("Options, before or after the command", GENERAL_OPTIONS);
    puts("\n'mempin COMMAND --help' gives a command's own options.\n"
         "Exit status: 0 on success, 1 on failure, 2 for wrong usage.");
}

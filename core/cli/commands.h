/* The commands. A new one is a function here and a row in commands.c. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli.h"
#include "options.h"

struct cli_command {
    const char *name;
    bool (*perform)(cli_run *run); /* Called with the client made. */
    const char *operands;          /* As the help shows them; NULL for none. */
    size_t min_operands, max_operands;
    option_set options; /* Beyond the general ones. */
    int deadline_ms;    /* 0 leaves the library's. */
    const char *summary;
    const char *details;
    const char *example;
};

const cli_command *find_command(const char *name);

/* `command` is NULL for the general help. */
void print_help(const cli_command *command);

bool command_write(cli_run *run);
bool command_search(cli_run *run);
bool command_recent(cli_run *run);
bool command_forget(cli_run *run);
bool command_erase(cli_run *run);
bool command_import(cli_run *run);
bool command_export(cli_run *run);
bool command_tools(cli_run *run);
bool command_call(cli_run *run);
bool command_doctor(cli_run *run);

#endif

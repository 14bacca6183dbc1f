/* The commands. One that runs an operation is described with it, in core/spec. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/commands.gen.h"
#include "cli/options.h"

struct cli_command {
    const char *name;
    const char *operation;         /* NULL unless it runs just one. */
    bool (*perform)(cli_run *run); /* Called with the client made, unless `opens_own_client`. */
    void (*print)(const json_t *result); /* For people. NULL prints the result's fields. */
    const char *usage;                   /* The operands, as the help shows them. */
    const cli_option *operands;
    const cli_option *options; /* Beyond the general ones. */
    const char *excess;        /* What to say of too many operands, if there is more to say. */
    const char *summary;
    const char *details;
    const char *example;
    int deadline_ms; /* 0 leaves the library's. */
    bool shows_progress;
    bool opens_own_client;
    bool needs_store; /* It would do nothing in a new one, so a --path that names none is a slip. */
    /* It erases, overwrites or backs up. So its store must exist, is never a guess between two, and
     * is named in its result. */
    bool needs_certainty;
    bool keeps_data_folder; /* Whatever folder it is started in. */
};

extern const cli_command operation_commands[];

/* The first for NULL, and NULL after the last. */
const cli_command *next_command(const cli_command *command);

/* A group is the first word of commands that have two, such as "vault". NULL is no group. */
bool is_group(const char *word);
const cli_command *find_command(const char *group, const char *word);

/* The rest of the command's name, or NULL if it is not in the group. */
const char *name_within(const char *group, const cli_command *command);

/* For the run's command, or else its group, or else the program. */
void print_help(const cli_run *run);

/* Runs the command's operation with its operands, and prints the result. */
bool command_operation(cli_run *run);

bool command_copy(cli_run *run);
bool command_tools(cli_run *run);
bool command_call(cli_run *run);
bool command_mcp(cli_run *run);
bool command_hook(cli_run *run);
bool command_setup(cli_run *run);
bool command_serve(cli_run *run);
bool command_model_pull(cli_run *run);
bool command_doctor(cli_run *run);

#endif

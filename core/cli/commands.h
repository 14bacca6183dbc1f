/* The commands. A new one is a function here and a row in commands.c. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli.h"
#include "options.h"

struct cli_command {
    const char *name;
    bool (*perform)(cli_run *run); /* Called with the client made, unless `opens_own_client`. */
    const char *operands;          /* As the help shows them; NULL for none. */
    size_t min_operands, max_operands;
    option_set options; /* Beyond the general ones. */
    const char *summary;
    const char *details;
    const char *example;
    int deadline_ms; /* 0 leaves the library's. */
    bool opens_own_client;
    bool needs_store; /* It would do nothing in a new one, so a --path that names none is a slip. */
    /* It erases, overwrites or backs up. So its store must exist, is never a guess between two, and
     * is named in its result. */
    bool needs_certainty;
    bool keeps_data_folder; /* Whatever folder it is started in. */
};

extern const cli_command cli_commands[];
extern const size_t cli_command_count;

/* A group is the first word of commands that have two, such as "vault". NULL is no group. */
bool is_group(const char *word);
const cli_command *find_command(const char *group, const char *word);

/* The rest of the command's name, or NULL if it is not in the group. */
const char *name_within(const char *group, const cli_command *command);

/* For the run's command, or else its group, or else the program. */
void print_help(const cli_run *run);

bool command_write(cli_run *run);
bool command_search(cli_run *run);
bool command_recent(cli_run *run);
bool command_forget(cli_run *run);
bool command_erase(cli_run *run);
bool command_import(cli_run *run);
bool command_export(cli_run *run);
bool command_copy(cli_run *run);
bool command_backup(cli_run *run);
bool command_tools(cli_run *run);
bool command_call(cli_run *run);
bool command_mcp(cli_run *run);
bool command_serve(cli_run *run);
bool command_doctor(cli_run *run);
bool command_update(cli_run *run);
bool command_feedback(cli_run *run);
bool command_graph(cli_run *run);
bool command_reindex(cli_run *run);
bool command_rooms_create(cli_run *run);
bool command_rooms_list(cli_run *run);
bool command_rooms_invite(cli_run *run);
bool command_rooms_join(cli_run *run);
bool command_rooms_leave(cli_run *run);
bool command_rooms_members(cli_run *run);
bool command_rooms_remove(cli_run *run);
bool command_rooms_invites(cli_run *run);
bool command_rooms_revoke(cli_run *run);
bool command_rooms_archive(cli_run *run);
bool command_keys_create(cli_run *run);
bool command_keys_list(cli_run *run);
bool command_keys_revoke(cli_run *run);
bool command_vault_put(cli_run *run);
bool command_vault_get(cli_run *run);
bool command_vault_delete(cli_run *run);
bool command_vault_list(cli_run *run);

#endif

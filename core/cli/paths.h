/* Files' names as an MCP client's configuration passes them, which no shell has expanded. A leading
 * ~, $HOME or ${HOME} is the home folder. Any other variable is wrong usage. */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "cli/cli.h"

/* NULL if the environment's variable is unset or empty. */
const char *variable(const char *name);

/* NULL if it is unknown. */
const char *home_folder(void);

/* As a JSON string, or NULL with the run failed. `name` is the argument's, for a message. */
json_t *read_path(cli_run *run, const char *text, const char *name);

/* In the environment itself, which the library reads too. */
bool expand_variable(cli_run *run, const char *name);

/* The same for the system's variables that name files. They are not mempin's to refuse. */
bool expand_system_variables(cli_run *run);

#endif

/* How a client is to start this program. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "cli/cli.h"

/* `{command, args}` for `mempin mcp`. `project` is a folder as the client spells it, or NULL for
 * the person's own memory. NULL with the run failed. */
json_t *server_invocation(cli_run *run, const char *project, bool has_hooks);

/* A shell's command for `mempin hook`. The same. */
json_t *hook_invocation(cli_run *run, const char *client);

#endif

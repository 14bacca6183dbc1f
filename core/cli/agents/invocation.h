/* How a client is to start this program. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "cli/agents/settings.h"

/* Takes over the options of an earlier server that the run does not give, so that a second setup
 * never moves the memory. Fails if there is one that it could not write again. Takes `args`. */
bool keep_earlier_options(const settings *file, json_t *args);

/* `{command, args}` for `mempin mcp`. `project` is a folder as the client spells it, or NULL for
 * the person's own memory. NULL with the run failed. */
json_t *server_invocation(cli_run *run, const char *project, bool has_hooks);

/* A shell's command for `mempin hook`, or NULL with the run failed. */
json_t *hook_invocation(cli_run *run, const char *client);

#endif

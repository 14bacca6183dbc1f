/* A coding agent's memory is one domain for each project, with the person's own read beside it. */
#ifndef CLI_PROJECT_H
#define CLI_PROJECT_H

#include "cli/cli.h"

#define PERSONS_DOMAIN "general"

/* Turns --project, if it is given, into the client's `domain` and `also_read`. */
bool project_pin(cli_run *run);

#endif

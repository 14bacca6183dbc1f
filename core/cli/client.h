/* Blocking calls to the library. Each returns the result, or NULL with the run failed. */
#ifndef CLI_CLIENT_H
#define CLI_CLIENT_H

#include "cli.h"

/* Makes the client from the run's options. A refusal is wrong usage. */
bool client_open(cli_run *run);
void client_close(cli_run *run);

/* NULL for a backend that has no file. */
const char *client_store_path(const cli_run *run);

json_t *client_ask(cli_run *run, const char *question);

/* Takes `request`. Shows its progress, and cancels it on Ctrl-C. */
json_t *client_request(cli_run *run, json_t *request);

/* Runs an operation on the run's `args`. */
json_t *client_operate(cli_run *run, const char *operation);

/* Also prints the result: as it is with --json, and otherwise through `describe`. */
bool client_report(cli_run *run, const char *operation, void (*describe)(json_t *result));

#endif

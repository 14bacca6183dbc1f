/* Blocking calls to the library. Each returns the result, or NULL with the run failed. */
#ifndef CLI_CLIENT_H
#define CLI_CLIENT_H

#include "cli/cli.h"

/* Leaves `options[key]` as it is if the environment's variable is unset or empty. */
bool set_from_variable(cli_run *run, json_t *options, const char *key, const char *name);

/* Adds to the run's options what no flag gave, such as the default path and the embedder. */
bool client_complete_options(cli_run *run);

/* Makes the run's client. A refusal is wrong usage. */
bool client_open_with(cli_run *run, const json_t *options);

/* Both of the above, with the run's own options. */
bool client_open(cli_run *run);
void client_close(cli_run *run);

bool client_is_local(const json_t *options);

/* Any backend but those of --path and --url. Whether it exists is for the library to say. */
bool client_is_hosted(const json_t *options);

/* From completed options, those of the own store that holds the keys, with no account and no pin.
 * The caller owns the result, which is NULL if memory ran out. */
json_t *client_key_options(const json_t *options);

/* Takes `question`. */
json_t *client_ask(cli_run *run, json_t *question);

/* Takes `request`. Shows its progress, and cancels it on Ctrl-C. */
json_t *client_request(cli_run *run, json_t *request);

/* Runs an operation on the run's `args`. */
json_t *client_operate(cli_run *run, const char *operation);

#endif

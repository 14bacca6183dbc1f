/* The two ends of a copy, from the command line. */
#ifndef CLI_COPY_ENDS_H
#define CLI_COPY_ENDS_H

#include "cli/cli.h"

typedef struct {
    mempin_client *source;
    mempin_client *target;
    json_t *plan;      /* The library's answer to the question `copy`. */
    json_t *from, *to; /* Their names. */
} copy_ends;

/* Opens no store and sends nothing. Close them even after a failure. */
bool copy_open(cli_run *run, copy_ends *ends);
void copy_close(cli_run *run, copy_ends *ends);

/* Runs an operation at one end, with `more` beside the plan's arguments under `key`. Takes `more`.
 * A failure says at which end it was. */
json_t *copy_perform(cli_run *run, const copy_ends *ends, mempin_client *client,
                     const char *operation, const char *key, json_t *more);

typedef bool copy_visit(cli_run *run, const copy_ends *ends, void *context, json_t *part);

/* Pages through `copy_out` at one end, with the plan's arguments under `key`. Adds that end's own
 * count of its memories to `*total`. */
bool copy_each_part(cli_run *run, const copy_ends *ends, mempin_client *client, const char *key,
                    long long *total, copy_visit *visit, void *context);

#endif

/* The two ends of a copy, from the command line. */
#ifndef CLI_COPY_ENDS_H
#define CLI_COPY_ENDS_H

#include "cli.h"

typedef struct {
    mempin_client *source;
    mempin_client *target;
    json_t *plan; /* The library's answer to the question `copy`. */
} copy_ends;

/* Opens no store and sends nothing. Close them even after a failure. */
bool copy_open(cli_run *run, copy_ends *ends);
void copy_close(cli_run *run, copy_ends *ends);

/* Says at which end the run has failed. */
void copy_blame(cli_run *run, const char *end);

#endif

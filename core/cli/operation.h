#ifndef CLI_OPERATION_H
#define CLI_OPERATION_H

#include "cli/cli.h"

/* Runs the command's operation with the run's `args`, and prints the result: as JSON, or with
 * `print`, or field by field if that is NULL. */
bool report_operation(cli_run *run, void (*print)(const json_t *result));

#endif

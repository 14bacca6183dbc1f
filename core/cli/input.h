/* Reading standard input and pipes. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "cli/cli.h"

bool is_utf8(const char *text, size_t size);

/* The operand as a JSON string. For "-" that is standard input, less one final line break. */
json_t *read_text(cli_run *run, const char *operand);

/* A line typed without echo, or all of a standard input that is no terminal. The final line
 * break of a single line is dropped, and several lines are kept exactly. */
json_t *read_secret(cli_run *run);

/* Copies all of `source` to a private file that has no name. Returns its descriptor, or -1. */
int spool(cli_run *run, int source);

#endif

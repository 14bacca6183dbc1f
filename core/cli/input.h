/* Reading standard input and pipes. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "cli.h"

bool is_utf8(const char *text, size_t size);

/* The operand as a JSON string. For "-" that is standard input, less one final line break. */
json_t *read_text(cli_run *run, const char *operand);

/* Copies all of `source` to a private file that has no name. Returns its descriptor, or -1. */
int spool(cli_run *run, int source);

#endif

/* Printing text that others wrote. None of it can move the cursor or reorder a line. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdio.h>

#include "cli/cli.h"

/* On the current line: line breaks show as escapes too. NULL prints nothing. */
void print_inline(FILE *out, const char *text);

/* On stdout, between `before` and `after`. If `text` is NULL, prints none of the three. */
void print_field(const char *before, const char *text, const char *after);

/* The same for a time, which it gives to the minute and with its offset. */
void print_time(const char *before, const char *time, const char *after);

/* Calls `print` for each item of the list under `key`, or prints the line `if_empty`. */
void print_each(const json_t *result, const char *key, void (*print)(const json_t *item),
                const char *if_empty);

/* A line of the item's concepts, if it has any. */
void print_concepts(const json_t *item, const char *indent);

/* Keeps line breaks and tabs, starts each further line with `indent`, and ends the last. */
void print_lines(FILE *out, const char *text, const char *indent);

/* Compact, with no line break. */
void print_json(FILE *out, json_t *value);

/* As one line of stdout. */
void print_json_line(json_t *value);

/* A string as print_inline() does, and any other value as JSON, on stdout. */
void print_value(const json_t *value);

/* "1 memory", "2 memories", on stdout. */
void print_count(long long count, const char *one, const char *many);

/* The same after `before`, and then a full stop and a line break. */
void print_count_line(const char *before, long long count, const char *one, const char *many);

/* Fails if anything printed to stdout so far did not arrive. */
bool flush_output(cli_run *run);

/* Also waits for the disk, if stdout is a file: some report that they are full only then. */
bool sync_output(cli_run *run);

#endif

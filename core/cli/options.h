/* The command line. Options are read wherever they stand. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/cli.h"

typedef enum { FOR_CLIENT, FOR_EMBEDDER, FOR_EXTRACTOR, FOR_OPERATION, FOR_PROGRAM } option_target;
typedef enum {
    AS_FLAG,
    AS_NEGATION, /* A flag that sets its key to false. */
    AS_TEXT,
    AS_STDIN, /* Text, for which - stands for standard input. */
    AS_ROOM,  /* A room's id, or its address. */
    AS_FILE,  /* See paths.h. */
    AS_INTEGER,
    AS_NUMBER,
    AS_JSON,
    AS_NAMES,
    AS_REPEATED
} option_type;

/* An option or an operand. A list of them ends with one that has no name. Options of one name must
 * agree on whether they take a value, since one may be met before its command is. */
typedef struct {
    const char *name;
    const char *placeholder; /* NULL for a flag. */
    option_type type;
    option_target target; /* Which of the run's objects gets it, */
    const char *key;      /* and under what key. */
    const char *summary;
    bool is_required;
} cli_option;

#define YES_OPTION                                                                                 \
    {                                                                                              \
        "--yes", NULL, AS_FLAG, FOR_PROGRAM, "yes", "Confirm; required", true                      \
    }

/* Every command takes these. */
extern const cli_option general_options[];

/* `options` may be NULL. */
const cli_option *find_option(const cli_option *options, const char *name);

/* Fills in the run's command, operands, options, args and flags. */
bool parse_command_line(cli_run *run, int argc, char **argv);

/* Adds the operands to `args`. It may read standard input, so call it with the store open. */
bool store_operands(cli_run *run);

#endif

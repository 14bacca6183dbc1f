/* The command line: one table of options, read wherever they stand. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli.h"

typedef enum {
    OPTION_DOMAIN,
    OPTION_PATH,
    OPTION_BACKEND,
    OPTION_BASE_URL,
    OPTION_ACCOUNT,
    OPTION_TOOLSET,
    OPTION_TOOLS,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_VERSION,
    /* Every command takes those above. One that takes any below says so in its row. */
    OPTION_SPEAKER,
    OPTION_REF,
    OPTION_LABEL,
    OPTION_CONCEPT,
    OPTION_TIMESTAMP,
    OPTION_AUTHOR,
    OPTION_METADATA,
    OPTION_LIMIT,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_CURSOR,
    OPTION_YES,
    OPTION_APPROVE,
    OPTION_COUNT
} option_id;

typedef uint64_t option_set;
#define OPTION(name) ((option_set)1 << OPTION_##name)
#define GENERAL_OPTIONS (OPTION(SPEAKER) - 1)

typedef enum { FOR_CLIENT, FOR_OPERATION, FOR_PROGRAM } option_target;
typedef enum { AS_FLAG, AS_TEXT, AS_INTEGER, AS_JSON, AS_NAMES, AS_REPEATED } option_type;

typedef struct {
    const char *name;
    const char *placeholder; /* NULL for a flag. */
    option_type type;
    option_target target; /* Which of the run's objects gets it, */
    const char *key;      /* and under what key. */
    const char *summary;
} cli_option;

extern const cli_option cli_options[OPTION_COUNT];

/* Fills in the run's command, operands, options, args and flags. */
bool parse_command_line(cli_run *run, int argc, char **argv);

#endif

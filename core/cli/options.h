/* The command line: one table of options, read wherever they stand. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli.h"

typedef enum {
    OPTION_DOMAIN,
    OPTION_ALL_DOMAINS,
    OPTION_PATH,
    OPTION_BACKEND,
    OPTION_URL,
    OPTION_POOL_SIZE,
    OPTION_BASE_URL,
    OPTION_ACCOUNT,
    OPTION_EMBEDDER_URL,
    OPTION_EMBEDDER_MODEL,
    OPTION_EMBEDDER_ALLOW_HTTP,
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
    OPTION_SUPERSEDES,
    OPTION_LIMIT,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_EXCLUDE_AUTHOR,
    OPTION_INCLUDE_SUPERSEDED,
    OPTION_ORDER_BY,
    OPTION_DIVERSITY,
    OPTION_CURSOR,
    OPTION_OUTCOME,
    OPTION_DEPTH,
    OPTION_MIN_WEIGHT,
    OPTION_DESCRIPTION,
    OPTION_SCOPE,
    OPTION_EXPIRES_IN_DAYS,
    OPTION_MAX_USES,
    OPTION_MAX_MEMORIES,
    OPTION_CONTEXT,
    OPTION_YES,
    OPTION_APPROVE,
    OPTION_NO_ROOM_APPROVAL,
    OPTION_TO_BACKEND,
    OPTION_TO_PATH,
    OPTION_TO_URL,
    OPTION_TO_BASE_URL,
    OPTION_TO_ACCOUNT,
    OPTION_TO_DOMAIN,
    OPTION_ALL_ACCOUNTS,
    OPTION_PRUNE,
    OPTION_DRY_RUN,
    OPTION_HOST,
    OPTION_PORT,
    OPTION_PUBLIC_URL,
    OPTION_ALLOW_ORIGIN,
    OPTION_TLS_CERT,
    OPTION_TLS_KEY,
    OPTION_BEHIND_PROXY,
    OPTION_SIGNUP,
    OPTION_SIGNUPS_PER_HOUR,
    OPTION_MAX_BODY,
    OPTION_MAX_CONNECTIONS,
    OPTION_MAX_SESSIONS,
    OPTION_IDLE_SECONDS,
    OPTION_RATE_LIMIT,
    OPTION_COUNT
} option_id;

enum { GENERAL_OPTION_COUNT = OPTION_SPEAKER };

/* Written as {OPTION(LIMIT), OPTION(CURSOR)}. */
typedef bool option_set[OPTION_COUNT];
#define OPTION(name) [OPTION_##name] = true

typedef enum { FOR_CLIENT, FOR_EMBEDDER, FOR_OPERATION, FOR_PROGRAM } option_target;
typedef enum {
    AS_FLAG,
    AS_NEGATION, /* A flag that sets its key to false. */
    AS_TEXT,
    AS_FILE, /* See paths.h. */
    AS_INTEGER,
    AS_NUMBER,
    AS_JSON,
    AS_NAMES,
    AS_REPEATED
} option_type;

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

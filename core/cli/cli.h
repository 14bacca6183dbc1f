/* One run of the `mempin` program, which is a client of mempin.h like any other. */
#ifndef CLI_H
#define CLI_H

#include <mempin.h>

#include "server/members.h"

enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE };
enum { MAX_OPERANDS = 500 };

typedef struct cli_command cli_command;

typedef struct {
    const cli_command *command;
    const char *group; /* The first word of a command that has two. */
    const char *operands[MAX_OPERANDS];
    size_t operand_count;
    json_t *embedder; /* These two become the client's options of those names. */
    json_t *extractor;
    json_t *options; /* For mempin_client_new(). */
    json_t *args;    /* For the command's operation. */
    json_t *flags;   /* For the program itself. */
    bool json;
    bool has_default_path;
    bool needs_store, needs_certainty; /* As its command does, or the tool that it calls. */

    mempin_client *client;
    mempin_queue *queue;

    int status;
    json_t *error; /* As in an error event, or JSON null if memory ran out. */
} cli_run;

/* Each of these records why the run ends, and returns false. */
bool fail(cli_run *run, const char *code, const char *format, ...) PRINTF_LIKE(3);
bool fail_usage(cli_run *run, const char *format, ...) PRINTF_LIKE(2);
bool fail_no_memory(cli_run *run);
bool fail_with(cli_run *run, json_t *error); /* Takes the reference. */

/* Ends the run as failed, for a command whose own output has said why. */
bool fail_quietly(cli_run *run);

bool has_failed_with(const cli_run *run, const char *code);
void print_failure(const cli_run *run);

/* Takes `value`, which is NULL if it could not be made. */
static inline bool set_member(cli_run *run, json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0 || fail_no_memory(run);
}

#endif

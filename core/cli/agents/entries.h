/* mempin's entries in a client's settings. Each function leaves what is right as it is, and with
 * NULL for what it would put there takes the entry out. */
#ifndef CLI_ENTRIES_H
#define CLI_ENTRIES_H

#include "cli/agents/settings.h"

#define SERVER_NAME "mempin"
#define SERVER_IS_REMOTE                                                                           \
    "its server named " SERVER_NAME " has a URL; rename or remove that one, and try again"

/* `server` is `{command, args}`. Whatever else the user has given the server, such as `env`, stays.
 * `list` is the key of all the servers. */
bool put_server_in_json(settings *file, const char *list, json_t *server);
bool put_server_in_toml(settings *file, const char *list, json_t *server);

/* The `args` of the server that is there, or NULL. */
json_t *server_args_in_json(settings *file, const char *list);
json_t *server_args_in_toml(settings *file, const char *list);

/* `command` is a shell's, and runs `mempin hook CLIENT`. */
bool put_hooks(settings *file, const char *client, json_t *command);

#endif

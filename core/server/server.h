/* `mempin serve`: one thread that speaks HTTP, and a client of mempin.h like any other. */
#ifndef SRV_SERVER_H
#define SRV_SERVER_H

#include "server/calls.h"

typedef struct {
    const json_t *options;     /* For every caller's client, before its key's account and domain. */
    const json_t *key_options; /* For the own store that holds the keys. */
    bool is_hosted;            /* The memories are in a service, which has no accounts. */

    const char *host;
    int64_t port;
    const char *public_url; /* An origin, or NULL. */
    const json_t *origins;  /* Other sites whose pages may call MCP and REST, or NULL. */
    const char *tls_cert, *tls_key;
    bool is_behind_proxy;
    bool allows_signup;
    const char *metrics_token; /* NULL if nobody may read them. */

    int64_t max_body;
    int64_t max_connections;
    int64_t max_sessions;
    int64_t idle_seconds;
    int64_t requests_per_minute; /* For each key, or 0 for no limit. */
    int64_t bytes_per_minute;    /* The same. */
    int64_t bad_keys_per_minute; /* For each address, or 0. */
    int64_t signups_per_hour;    /* For each address. */
} srv_settings;

/* What a service may use of the server. */
typedef struct {
    srv_settings settings;
    srv_calls *calls;
    mempin_client *keys;      /* Of the default account, with no pin. */
    json_t *confined_options; /* For confined keys, if they get fewer tools. Otherwise NULL. */
    char *url;                /* Where it listens, with no slash at its end. */
    bool is_stopping;
} srv_server;

/* Listens, or returns NULL after setting `*error`. `settings` must outlive the server. */
srv_server *server_open(const srv_settings *settings, json_t **error);

/* Serves until `should_stop()` and then until the calls in flight are answered. */
void server_run(srv_server *server, int (*should_stop)(void));

void server_close(srv_server *server);

/* Reads the store that every request needs. False if memory ran out, and then `done` never runs. */
bool server_probe_store(const srv_server *server, srv_call_done *done, void *context);
bool probe_was_answered(const json_t *error);

/* Makes the client of a key, from its `account`, its `domain` and its caps, as `check_key` gives
 * them. Returns NULL after setting `*error`. */
mempin_client *server_client_for(const srv_server *server, const json_t *key, json_t **error);

/* The same on the store that holds the keys, for the operations on keys. */
mempin_client *server_key_client_for(const srv_server *server, const json_t *key, json_t **error);

#endif

#include "server/server.h"

#include <poll.h>
#include <stdlib.h>

#include "server/http/wire.h"

enum {
    SWEEP_MS = 100, /* How late a client's departure is noticed. */
    TICK_MS = 1000,
    PROBE_MS = 2000,
    GRACE_MS = 35000, /* A call's deadline, and time to send its answer. */
};

/* Copies `base`, and over it those of `names` that the key has. */
static mempin_client *client_with(const json_t *base, const json_t *key, const char *const *names,
                                  json_t **error)
{
    json_t *options = json_copy((json_t *)base);
    /* A key that is not confined was made to reach its whole account. */
    bool is_whole = json_object_set_new(options, "all_domains", json_true()) == 0 &&
                    copy_members(options, key, names);
    *error = NULL;
    mempin_client *client = is_whole ? client_from(options, error) : NULL;
    json_decref(options);
    return client;
}

mempin_client *server_client_for(const srv_server *server, const json_t *key, json_t **error)
{
    static const char *const own[] = {"account",      "domain",    "also_read",
                                      "max_memories", "max_bytes", NULL};
    static const char *const hosted[] = {"domain", "max_memories", "max_bytes", NULL};
    const srv_settings *settings = &server->settings;
    bool has_fewer_tools = server->confined_options && json_object_get(key, "domain");
    return client_with(has_fewer_tools ? server->confined_options : settings->options, key,
                       settings->is_hosted ? hosted : own, error);
}

mempin_client *server_key_client_for(const srv_server *server, const json_t *key, json_t **error)
{
    static const char *const names[] = {"account", "domain", NULL};
    return client_with(server->settings.key_options, key, names, error);
}

static bool keep_if_a_pin_allows(json_t *kept, const json_t *options, json_t *name)
{
    static const char *const names[] = {"domain", "tools", NULL};
    json_t *error = NULL;
    json_t *trial = json_pack("{sss[O]}", "domain", "anyone", "tools", name);
    mempin_client *client = trial ? client_with(options, trial, names, &error) : NULL;
    bool is_whole = same_text(error_code(error), "tool_not_allowed_with_domain") ||
                    ((client || !same_text(error_code(error), "out_of_memory")) &&
                     json_array_append(kept, name) == 0);
    mempin_client_free(client);
    json_decref(trial);
    json_decref(error);
    return is_whole;
}

/* Where keys of both kinds may call, a confined one gets those of the named tools that a pin
 * allows. Where all are confined, naming any other is a mistake. False if memory ran out. */
static bool choose_confined_tools(srv_server *server)
{
    const json_t *options = server->settings.options;
    const json_t *names = json_object_get(options, "tools");
    if (server->settings.is_hosted || json_object_get(options, "domain"))
        return true;
    json_t *kept = json_array();
    bool is_whole = kept != NULL;
    for (size_t i = 0; is_whole && i < json_array_size(names); i++)
        is_whole = keep_if_a_pin_allows(kept, options, json_array_get(names, i));
    if (is_whole && json_array_size(kept)) {
        server->confined_options = json_pack("{sO}", "tools", kept);
        is_whole = json_object_update_missing(server->confined_options, (json_t *)options) == 0;
    }
    json_decref(kept);
    return is_whole;
}

/* Options that no key could make a client of are refused now, and not on each request. */
static bool can_serve(const srv_server *server, json_t **error)
{
    const srv_settings *settings = &server->settings;
    mempin_client *client = settings->is_hosted || settings->allows_signup
                                ? NULL
                                : server_client_for(server, NULL, error);
    if (!client && !(*error && json_object_get(settings->options, "domain"))) {
        json_decref(*error);
        json_t *key = json_pack("{ssso*}", "domain", "anyone", "max_memories",
                                settings->allows_signup ? json_integer(1) : NULL);
        client = server_client_for(server, key, error);
        json_decref(key);
    }
    mempin_client_free(client);
    return client != NULL;
}

/* Asks for an id that no memory has. */
bool server_probe_store(const srv_server *server, srv_call_done *done, void *context)
{
    json_t *request = json_pack("{sss{ss}si}", "op", "get", "args", "id",
                                "00000000-0000-0000-0000-000000000000", "deadline_ms", PROBE_MS);
    return calls_start(server->calls, server->keys, request, done, context) != 0;
}

bool probe_was_answered(const json_t *error)
{
    return !error || same_text(error_code(error), "not_found");
}

/* A store that is slow, locked or still starting may yet answer. */
static void keep_lasting_failure(void *failure, json_t *result, json_t *error)
{
    (void)result;
    if (!probe_was_answered(error) && !same_text(error_code(error), "timeout"))
        *(json_t **)failure = json_incref(error);
}

static bool can_open_store(const srv_server *server, json_t **error)
{
    if (!server_probe_store(server, keep_lasting_failure, (void *)error))
        return false;
    struct pollfd events = {.fd = calls_fd(server->calls), .events = POLLIN};
    while (calls_in_flight(server->calls)) {
        (void)poll(&events, 1, TICK_MS);
        calls_deliver(server->calls);
    }
    return !*error;
}

static void fetch_model(const srv_server *server)
{
    const srv_settings *settings = &server->settings;
    json_t *error = NULL;
    mempin_client *client = json_object_get(settings->options, "embedder") && !settings->is_hosted
                                ? server_client_for(server, NULL, &error)
                                : NULL;
    if (client)
        calls_catch_up(server->calls, client);
    mempin_client_free(client);
    json_decref(error);
}

static bool check_origin(const char *option, const char *text, json_t **error)
{
    if (!text || is_origin(text))
        return true;
    *error = error_new("usage", "%s needs a scheme and a host, with no path: https://example.com",
                       option);
    return false;
}

static bool check_origins(const srv_settings *settings, json_t **error)
{
    for (size_t i = 0; i < json_array_size(settings->origins); i++) {
        const char *origin = json_string_value(json_array_get(settings->origins, i));
        if (!check_origin("--allow-origin", origin, error))
            return false;
    }
    return check_origin("--public-url", settings->public_url, error);
}

static bool open_services(srv_http *http, json_t **error)
{
    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        if (!srv_services[i]->open)
            continue;
        http->services[i] = srv_services[i]->open(&http->server, error);
        if (!http->services[i])
            return false;
    }
    return true;
}

srv_server *server_open(const srv_settings *settings, json_t **error)
{
    *error = NULL;
    srv_http *http = calloc(1, sizeof *http);
    if (!http)
        return NULL;
    srv_server *server = &http->server;
    server->settings = *settings;
    server->calls = calls_new();
    rates_open(http);
    if (server->calls && check_origins(settings, error) && choose_confined_tools(server) &&
        can_serve(server, error))
        server->keys = client_from(settings->key_options, error);
    if (server->keys && listener_open(http, error) && open_services(http, error) &&
        can_open_store(server, error)) {
        fetch_model(server);
        return server;
    }
    server_close(server);
    return NULL;
}

static void tick(srv_http *http)
{
    for (size_t i = 0; i < RATE_COUNT; i++)
        limiter_sweep(&http->rates[i]);
    upkeep_tick(&http->upkeep, &http->server);
    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        if (srv_services[i]->tick)
            srv_services[i]->tick(http->services[i]);
    }
}

static void finish_calls(srv_http *http)
{
    http->server.is_stopping = true;
    listener_poll(http, 0); /* Accepts those who have connected, and then reads them. */
    listener_poll(http, 0);
    listener_stop_accepting(http);
    for (int64_t until = clock_ms() + GRACE_MS; clock_ms() < until;) {
        tick(http);
        connections_sweep(http);
        if (!connections_count(http) && !calls_in_flight(http->server.calls))
            return;
        listener_poll(http, SWEEP_MS);
    }
}

void server_run(srv_server *server, int (*should_stop)(void))
{
    srv_http *http = (srv_http *)server;
    int64_t swept = 0, ticked = 0;
    while (!should_stop()) {
        listener_poll(http, http->suspended ? SWEEP_MS : TICK_MS);
        int64_t now = clock_ms();
        if (now - swept >= SWEEP_MS) {
            connections_sweep(http);
            swept = now;
        }
        if (now - ticked >= TICK_MS) {
            tick(http);
            ticked = now;
        }
    }
    finish_calls(http);
}

void server_close(srv_server *server)
{
    srv_http *http = (srv_http *)server;
    if (!http)
        return;
    if (http->daemon) {
        connections_drop_all(http);
        mhd.stop_daemon(http->daemon);
    }
    calls_free(server->calls);
    server->calls = NULL;
    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        if (http->services[i] && srv_services[i]->close)
            srv_services[i]->close(http->services[i]);
    }
    upkeep_free(&http->upkeep);
    mempin_client_free(server->keys);
    json_decref(server->confined_options);
    for (size_t i = 0; i < RATE_COUNT; i++)
        limiter_free(&http->rates[i]);
    json_decref(http->certificate);
    json_decref(http->private_key);
    free(server->url);
    free(http);
}

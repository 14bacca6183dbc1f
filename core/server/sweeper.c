#include "server/sweeper.h"

/* A sweep looks at every domain, so a large store rests for longer. */
enum { LEAST_REST_MS = 5000, REST_PER_MS = 50 };

/* A failure is for the next sweep to meet again, and for the requests to report. */
static void rest(void *context, json_t *result, json_t *error)
{
    srv_sweeper *sweeper = context;
    int64_t now = clock_ms();
    (void)result;
    sweeper->call = 0;
    sweeper->next_ms =
        now + LEAST_REST_MS + (error ? 0 : (now - sweeper->started_ms) * REST_PER_MS);
}

/* Its `retain_days` must not reach beyond the account or the domain that it was started for. */
static mempin_client *open_client(const srv_settings *settings)
{
    static const char *const names[] = {"account", "domain", "retain_days"};
    json_t *options = json_copy((json_t *)settings->key_options);
    json_t *error = NULL;
    bool ok = options != NULL;
    for (size_t i = 0; ok && i < COUNT(names); i++) {
        json_t *value = json_object_get(settings->options, names[i]);
        ok = !value || json_object_set(options, names[i], value) == 0;
    }
    mempin_client *client = ok ? client_from(options, &error) : NULL;
    json_decref(error);
    json_decref(options);
    return client;
}

void sweeper_tick(srv_sweeper *sweeper, const srv_server *server)
{
    const srv_settings *settings = &server->settings;
    if (server->is_stopping && sweeper->call)
        calls_cancel(server->calls, sweeper->call);
    if (server->is_stopping || settings->is_hosted || sweeper->call ||
        clock_ms() < sweeper->next_ms)
        return;
    if (!sweeper->client && !(sweeper->client = open_client(settings)))
        return;
    bool is_whole = !json_object_get(settings->options, "account") &&
                    !json_object_get(settings->options, "domain");
    sweeper->started_ms = clock_ms();
    sweeper->call = calls_start(server->calls, sweeper->client,
                                json_pack("{sss{sbsb}}", "op", "sweep", "args", "all_accounts",
                                          is_whole, "in_background", true),
                                rest, sweeper);
}

void sweeper_free(srv_sweeper *sweeper)
{
    mempin_client_free(sweeper->client);
}

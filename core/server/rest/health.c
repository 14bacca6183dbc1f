/* Whether to send requests here. It takes no key, so it never says why not. */
#include "server/rest/endpoints.h"

static void probe(srv_exchange *x, srv_call_done *done)
{
    if (!server_probe_store(x->server, done, x))
        exchange_refuse(x, 0, NULL);
}

static bool is_ready(const srv_exchange *x, const json_t *error)
{
    return probe_was_answered(error) && !x->server->is_stopping;
}

static void report_health(void *context, json_t *result, json_t *error)
{
    (void)result;
    bool is_ok = is_ready(context, error);
    exchange_respond_json(context, is_ok ? 200 : 503,
                          json_pack("{sssbss}", "status", is_ok ? "ok" : "error", "database",
                                    probe_was_answered(error), "version", mempin_version()));
}

void rest_health(srv_exchange *x)
{
    probe(x, report_health);
}

static void report_readiness(void *context, json_t *result, json_t *error)
{
    (void)result;
    bool is_ok = is_ready(context, error);
    exchange_respond_json(context, is_ok ? 200 : 503,
                          json_pack("{sbs{sb}ss}", "ready", is_ok, "checks", "database",
                                    probe_was_answered(error), "version", mempin_version()));
}

void rest_readiness(srv_exchange *x)
{
    probe(x, report_readiness);
}

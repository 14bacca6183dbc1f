/* Whether to send requests here. It takes no key, so it never says why not. */
#include "server/rest/endpoints.h"

enum { PATIENCE_MS = 2000 };

/* Reads the store that every request needs, for an id that no memory has. */
static void probe(srv_exchange *x, srv_call_done *done)
{
    json_t *request = json_pack("{sss{ss}si}", "op", "get", "args", "id",
                                "00000000-0000-0000-0000-000000000000", "deadline_ms", PATIENCE_MS);
    if (!calls_start(x->server->calls, x->server->keys, request, done, x))
        exchange_refuse(x, 0, NULL);
}

static bool store_answered(const json_t *error)
{
    return !error || same_text(error_code(error), "not_found");
}

static bool is_ready(const srv_exchange *x, const json_t *error)
{
    return store_answered(error) && !x->server->is_stopping;
}

static void report_health(void *context, json_t *result, json_t *error)
{
    (void)result;
    bool is_ok = is_ready(context, error);
    exchange_respond_json(context, is_ok ? 200 : 503,
                          json_pack("{sssbss}", "status", is_ok ? "ok" : "error", "database",
                                    store_answered(error), "version", mempin_version()));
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
                                    store_answered(error), "version", mempin_version()));
}

void rest_readiness(srv_exchange *x)
{
    probe(x, report_readiness);
}

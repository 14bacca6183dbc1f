/* Whether to send requests here. It takes no key, so it never says why not, and however often it
 * is asked, the store gets one probe at a time and a write only now and then. */
#include <stdlib.h>

#include "server/http/service.h"
#include "server/rest/endpoints.h"

enum { WRITE_EVERY_MS = 2000, MOST_WAITING = 64 };

typedef struct {
    srv_server *server;
    mempin_client *writer;
    bool is_readable, is_writable;
    json_t *read_failure, *write_failure; /* For the log. */
    int64_t next_write_ms;
    size_t count;
    srv_exchange *waiting[MOST_WAITING]; /* For the probe in flight. */
} health;

/* On PostgreSQL, a write to no domain locks its account. So this is one that nobody uses. */
void *rest_health_open(srv_server *server, json_t **error)
{
    *error = NULL;
    health *h = malloc(sizeof *h);
    json_t *key = h ? json_pack("{ss}", "account", "mempin:health") : NULL;
    mempin_client *writer = key ? server_key_client_for(server, key, error) : NULL;
    json_decref(key);
    if (!writer) {
        free(h);
        return NULL;
    }
    /* In front of a hosted backend, memories are not written to this store. */
    bool is_hosted = server->settings.is_hosted;
    *h = (health){server, writer, .is_writable = is_hosted,
                  .next_write_ms = is_hosted ? INT64_MAX : 0};
    return h;
}

void rest_health_close(void *service)
{
    health *h = service;
    mempin_client_free(h->writer);
    json_decref(h->read_failure);
    json_decref(h->write_failure);
    free(h);
}

static void report(const health *h, srv_exchange *x)
{
    bool is_writable = h->is_readable && h->is_writable;
    bool is_ok = is_writable && !h->server->is_stopping;
    if (!is_writable)
        exchange_log_failure(x, h->is_readable ? h->write_failure : h->read_failure);
    json_t *body =
        x->route->handle == rest_readiness
            ? json_pack("{sbs{sbsb}ss}", "ready", is_ok, "checks", "database", h->is_readable,
                        "writable", is_writable, "version", mempin_version())
            : json_pack("{sssbsbss}", "status", is_ok ? "ok" : "error", "database", h->is_readable,
                        "writable", is_writable, "version", mempin_version());
    exchange_respond_json(x, is_ok ? 200 : 503, body);
}

static void report_to_all(health *h)
{
    while (h->count)
        report(h, h->waiting[--h->count]);
}

static void on_written(void *context, json_t *result, json_t *error)
{
    health *h = context;
    h->is_writable = result != NULL;
    json_decref(h->write_failure);
    h->write_failure = json_incref(error);
    h->next_write_ms = clock_ms() + WRITE_EVERY_MS;
    report_to_all(h);
}

static void on_read(void *context, json_t *result, json_t *error)
{
    health *h = context;
    h->is_readable = result || (error && probe_was_answered(error));
    json_decref(h->read_failure);
    h->read_failure = json_incref(error);
    if (!h->is_readable || h->server->is_stopping || clock_ms() < h->next_write_ms)
        report_to_all(h);
    else if (!calls_start(h->server->calls, h->writer,
                          json_pack("{sssi}", "op", "try_write", "deadline_ms", SRV_PROBE_MS),
                          on_written, h))
        on_written(h, NULL, NULL);
}

/* A crowd gets the last finding, so that a slow store does not fill the connections with probes. */
static void probe(srv_exchange *x)
{
    health *h = x->service;
    if (h->count == MOST_WAITING) {
        report(h, x);
        return;
    }
    h->waiting[h->count++] = x;
    if (h->count == 1 && !server_probe_store(h->server, on_read, h))
        on_read(h, NULL, NULL);
}

void rest_health(srv_exchange *x)
{
    probe(x);
}

void rest_readiness(srv_exchange *x)
{
    probe(x);
}

void rest_liveness(srv_exchange *x)
{
    exchange_respond_json(x, 200, json_pack("{ssss}", "status", "ok", "version", mempin_version()));
}

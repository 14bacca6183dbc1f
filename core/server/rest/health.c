/* Whether to send requests here. It takes no key, so it never says why not, and however often it
 * is asked, the store gets one probe at a time and a write only now and then. */
#include <stdlib.h>

#include "server/http/service.h"
#include "server/rest/endpoints.h"

enum { WRITE_EVERY_MS = 2000, WRITE_WAIT_MS = 250, MOST_WAITING = 64 };

typedef struct {
    srv_server *server;
    mempin_client *writer;
    bool is_reading;
    uint64_t write; /* The call in flight, or 0. */
    int64_t write_started_ms, next_write_ms;

    /* The last findings, and for the log their reasons. */
    bool is_readable, is_writable;
    json_t *read_failure, *write_failure;

    size_t count;
    srv_exchange *waiting[MOST_WAITING];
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
    *h = (health){server, writer, .next_write_ms = server->settings.is_hosted ? INT64_MAX : 0,
                  .is_readable = true, .is_writable = true};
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

/* A write that waits for another's lock may yet work, so it counts only once it ends. */
static void report_if_known(health *h)
{
    if (h->is_reading || (h->write && clock_ms() - h->write_started_ms < WRITE_WAIT_MS))
        return;
    while (h->count)
        report(h, h->waiting[--h->count]);
}

static void on_written(void *context, json_t *result, json_t *error)
{
    health *h = context;
    h->write = 0;
    h->is_writable = result != NULL;
    json_decref(h->write_failure);
    h->write_failure = json_incref(error);
    h->next_write_ms = clock_ms() + WRITE_EVERY_MS;
    report_if_known(h);
}

static void start_write(health *h)
{
    h->write_started_ms = clock_ms();
    h->write = calls_start(h->server->calls, h->writer, json_pack("{ss}", "op", "try_write"),
                           on_written, h);
    if (!h->write)
        on_written(h, NULL, NULL);
}

static void on_read(void *context, json_t *result, json_t *error)
{
    health *h = context;
    h->is_reading = false;
    h->is_readable = result || (error && probe_was_answered(error));
    json_decref(h->read_failure);
    h->read_failure = json_incref(error);
    if (h->is_readable && !h->write && clock_ms() >= h->next_write_ms)
        start_write(h);
    report_if_known(h);
}

void rest_health_tick(void *service)
{
    health *h = service;
    if (h->write && h->server->is_stopping)
        calls_cancel(h->server->calls, h->write);
    report_if_known(h);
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
    if (h->is_reading)
        return;
    h->is_reading = server_probe_store(h->server, on_read, h);
    if (!h->is_reading)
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

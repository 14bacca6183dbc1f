/* GET /metrics, in Prometheus's text format. Every label is a constant of the program or of the
 * library, so none can hold what a client sent, and there are only so many. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "server/http/wire.h"

static const int64_t bounds_ms[] = {1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10000, 30000};

typedef struct {
    const char *route;
    int64_t within[COUNT(bounds_ms)];
    int64_t count, total_ms;
} histogram;

typedef struct {
    time_t started;
    json_t *requests; /* Counts, by their labels. */
    size_t received;
    size_t route_count;
    histogram routes[];
} metrics;

static histogram *histogram_of(metrics *m, const char *route)
{
    histogram *found = m->routes;
    while (found->route && !same_text(found->route, route))
        found++;
    m->route_count += !found->route;
    found->route = route;
    return found;
}

void metrics_count(const srv_request *r)
{
    metrics *m = r->http->services[SERVICE_METRICS];
    const char *route = r->match.pattern ? r->match.pattern : "-";
    char labels[160];
    snprintf(labels, sizeof labels, "route=\"%s\",method=\"%s\",status=\"%u\"", route,
             log_method_of(r), r->status);
    json_object_set_new(m->requests, labels, json_integer(count_of(m->requests, labels) + 1));
    m->received += r->received;
    if (r->is_event_stream) /* It lasts as long as a person takes. */
        return;
    histogram *durations = histogram_of(m, route);
    int64_t ms = clock_ms() - r->started;
    durations->count++;
    durations->total_ms += ms;
    for (size_t i = 0; i < COUNT(bounds_ms); i++)
        durations->within[i] += ms <= bounds_ms[i];
}

typedef struct {
    srv_buffer text;
    bool is_whole;
    const char *name; /* Of the metric that is being written. */
} report;

static void add_line(report *out, const char *format, ...) PRINTF_LIKE(2);
static void add_line(report *out, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    out->is_whole &= buffer_add(&out->text, line, strlen(line)) && buffer_add(&out->text, "\n", 1);
}

static void begin(report *out, const char *type, const char *name, const char *help)
{
    out->name = name;
    add_line(out, "# HELP %s %s\n# TYPE %s %s", name, help, name, type);
}

static void add_single(report *out, const char *type, const char *name, double value,
                       const char *help)
{
    begin(out, type, name, help);
    add_line(out, "%s %.15g", name, value);
}

static void add_histogram(report *out, const histogram *h)
{
    for (size_t i = 0; i < COUNT(bounds_ms); i++)
        add_line(out, "%s_bucket{route=\"%s\",le=\"%g\"} %lld", out->name, h->route,
                 (double)bounds_ms[i] / 1000, (long long)h->within[i]);
    add_line(out, "%s_bucket{route=\"%s\",le=\"+Inf\"} %lld", out->name, h->route,
             (long long)h->count);
    add_line(out, "%s_sum{route=\"%s\"} %.3f", out->name, h->route, (double)h->total_ms / 1000);
    add_line(out, "%s_count{route=\"%s\"} %lld", out->name, h->route, (long long)h->count);
}

static void add_traffic(report *out, const srv_http *http, const metrics *m)
{
    const char *key;
    json_t *count;
    begin(out, "counter", "mempin_http_requests_total", "Requests that have ended.");
    json_object_foreach (m->requests, key, count)
        add_line(out, "%s{%s} %lld", out->name, key, json_integer_value(count));
    begin(out, "histogram", "mempin_http_request_duration_seconds",
          "From a request's headers to the end of its answer, except for event streams.");
    for (size_t i = 0; i < m->route_count; i++)
        add_histogram(out, &m->routes[i]);
    add_single(out, "counter", "mempin_http_received_bytes_total", (double)m->received,
               "The bodies of requests.");
    begin(out, "counter", "mempin_call_errors_total", "Calls to the library that failed.");
    json_object_foreach (calls_errors(http->server.calls), key, count)
        add_line(out, "%s{code=\"%s\"} %lld", out->name, key, json_integer_value(count));
    add_single(out, "counter", "mempin_log_lines_lost_total", (double)http->lines_ever_lost,
               "Lines that the log's reader was too slow for.");
}

static void add_load(report *out, const srv_http *http)
{
    add_single(out, "gauge", "mempin_http_connections", (double)connections_count(http),
               "Open connections.");
    add_single(out, "gauge", "mempin_http_max_connections",
               (double)http->server.settings.max_connections, "The most that may be open.");
    add_single(out, "gauge", "mempin_http_held_bytes", (double)http->held,
               "Bodies and unread answers in memory.");
    add_single(out, "gauge", "mempin_calls_in_flight", (double)calls_in_flight(http->server.calls),
               "Calls to the library that have not ended.");
}

/* 0 where there is no /proc. */
static double resident_bytes(void)
{
    char text[128];
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second = file && fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    if (file)
        fclose(file);
    return second ? strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE) : 0;
}

static void add_process(report *out, const metrics *m)
{
    double resident = resident_bytes();
    begin(out, "gauge", "mempin_build_info", "Always 1.");
    add_line(out, "%s{version=\"%s\"} 1", out->name, mempin_version());
    add_single(out, "gauge", "process_start_time_seconds", (double)m->started,
               "When the server started, in Unix time.");
    add_single(out, "counter", "process_cpu_seconds_total", (double)clock() / CLOCKS_PER_SEC,
               "User and system time.");
    if (resident > 0)
        add_single(out, "gauge", "process_resident_memory_bytes", resident, "Resident memory.");
}

static bool is_token(const char *given, const char *token)
{
    return given && strlen(given) == strlen(token) &&
           sodium_memcmp(given, token, strlen(token)) == 0;
}

/* It takes a token, since loopback proves nothing behind a proxy, and a key is a user's. */
static void serve(srv_exchange *x)
{
    const char *token = x->server->settings.metrics_token;
    if (!token) {
        exchange_refuse(x, 0, error_new("not_found", "metrics are off; set MEMPIN_METRICS_TOKEN"));
        return;
    }
    if (!is_token(access_bearer_token(x), token)) {
        exchange_refuse(x, 0,
                        error_new("unauthorized", "metrics need the server's MEMPIN_METRICS_TOKEN, "
                                                  "as `Authorization: Bearer TOKEN`"));
        return;
    }
    report out = {.is_whole = true};
    add_traffic(&out, request_of(x)->http, x->service);
    add_load(&out, request_of(x)->http);
    add_process(&out, x->service);
    if (out.is_whole)
        exchange_respond(x, 200, "text/plain; version=0.0.4; charset=utf-8", buffer_data(&out.text),
                         out.text.size);
    else
        exchange_refuse(x, 0, NULL);
    buffer_free(&out.text);
}

static void refuse(srv_exchange *x, unsigned status, const json_t *error)
{
    exchange_respond_json(x, status, json_pack("{sO*}", "error", error));
}

static void *open_metrics(srv_server *server, json_t **error)
{
    (void)server;
    *error = NULL;
    size_t most = 1; /* For what matches no route. */
    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        for (const srv_route *route = srv_services[i]->routes; route->path; route++)
            most++;
    }
    metrics *m = calloc(1, sizeof *m + most * sizeof(histogram));
    if (m && (m->requests = json_object())) {
        m->started = time(NULL);
        return m;
    }
    free(m);
    return NULL;
}

static void close_metrics(void *service)
{
    json_decref(((metrics *)service)->requests);
    free(service);
}

static const srv_route routes[] = {
    {"GET", "/metrics", KEY_NONE, serve},
    {0},
};

const srv_service metrics_service = {
    .routes = routes,
    .refuse = refuse,
    .open = open_metrics,
    .close = close_metrics,
};

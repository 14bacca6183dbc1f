/* A request from its first line to its service: the guards, the key, and only then the body. */
#include <ctype.h>
#include <stdlib.h>

#include "server/http/wire.h"
#include "server/parse.h"

enum {
    MAX_VALUES = 250000,
    FRESH_KEY_MS = 1000,
    /* Closing on unread bytes resets the connection, and the client may then never read why it was
     * refused. So this much is read and thrown away first. */
    DISCARDED_BODY = 64 * 1024 * 1024,
};

const char *exchange_header(srv_exchange *x, const char *name)
{
    char lower[256] = {0};
    for (size_t i = 0; name[i] && i < sizeof lower - 1; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    return text_of(request_of(x)->headers, lower);
}

const char *exchange_query(srv_exchange *x, const char *name)
{
    return text_of(request_of(x)->query, name);
}

const char *exchange_cookie(srv_exchange *x, const char *name)
{
    return text_of(request_of(x)->cookies, name);
}

/* A repeated header is one list, so a second Host or key spoils the first and replaces nothing. */
static bool copy_header(srv_request *r, const char *name, const char *value)
{
    const char *earlier = exchange_header(&r->x, name);
    size_t size = strlen(value);
    while (size && isblank((unsigned char)value[size - 1]))
        size--;
    char *lower = strdup(name);
    for (char *c = lower; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    json_t *text =
        earlier ? json_sprintf("%s, %s", earlier, value) : json_stringn_nocheck(value, size);
    bool is_copied = json_object_set_new(r->headers, lower, text) == 0;
    free(lower);
    return is_copied;
}

static bool copy_parameter(srv_request *r, const char *name, const char *value)
{
    json_t *key = url_decode(name, strlen(name));
    bool is_copied = (!*name && !*value) || /* A stray `&`. */
                     json_object_set_new(r->query, json_string_value(key),
                                         url_decode(value, strlen(value))) == 0;
    json_decref(key);
    return is_copied;
}

typedef struct {
    srv_request *request;
    bool is_whole;
} copying;

/* libmicrohttpd's copies end with the connection, which an exchange may outlive. */
static enum MHD_Result copy_value(void *context, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    copying *copy = context;
    srv_request *r = copy->request;
    value = value ? value : "";
    if (kind == MHD_HEADER_KIND)
        copy->is_whole &= copy_header(r, name, value);
    else if (kind == MHD_GET_ARGUMENT_KIND)
        copy->is_whole &= copy_parameter(r, name, value);
    else if (!exchange_cookie(&r->x, name)) /* Other programs' cookies may be anything. */
        json_object_set_new(r->cookies, name, json_string(value));
    return MHD_YES;
}

static srv_request *request_new(srv_connection *c, const char *method)
{
    srv_request *r = malloc(sizeof *r);
    if (!r)
        return NULL;
    *r = (srv_request){.x = {.server = &c->http->server, .body = "", .origin = ""},
                       .http = c->http,
                       .connection = c,
                       .holders = 2,
                       .started = clock_ms(),
                       .method = json_string(method),
                       .headers = json_object(),
                       .query = json_object(),
                       .cookies = json_object(),
                       .reply_headers = json_array()};
    r->x.method = !r->method                  ? ""
                  : same_text(method, "HEAD") ? "GET"
                                              : json_string_value(r->method);
    r->x.address = r->address;
    return c->request = r;
}

void request_release(srv_request *r)
{
    if (--r->holders)
        return;
    if (r->response)
        mhd.destroy_response(r->response);
    json_t *values[] = {r->method, r->headers, r->query,   r->cookies,      r->origin,
                        r->secret, r->x.key,   r->failure, r->reply_headers};
    for (size_t i = 0; i < COUNT(values); i++)
        json_decref(values[i]);
    mempin_client_free(r->x.client);
    match_free(&r->match);
    budget_return(r, r->held);
    buffer_free(&r->body);
    buffer_free(&r->unsent);
    free(r);
}

static size_t declared_size(srv_request *r)
{
    const char *length = exchange_header(&r->x, "content-length");
    return length ? strtoull(length, NULL, 10) : 0;
}

static void refuse_as_busy(srv_request *r, json_t *error)
{
    exchange_add_header(&r->x, "Connection", "close");
    exchange_refuse(&r->x, 0, error);
}

static bool is_opened_in_a_browser(srv_exchange *x)
{
    const char *accept = exchange_header(x, "accept");
    return same_text(x->method, "GET") && accept && strstr(accept, "text/html") &&
           !strstr(accept, "text/event-stream");
}

/* It leaves room for a key, so that the form that signs in again can carry the same fields. */
static bool is_small_form(srv_request *r)
{
    enum { ROOM_FOR_A_KEY = 1024 };
    return r->x.route->key == KEY_IN_COOKIE && !exchange_header(&r->x, "transfer-encoding") &&
           declared_size(r) && declared_size(r) <= KEYLESS_BODY - ROOM_FOR_A_KEY;
}

static void admit(srv_request *r, const char *path)
{
    srv_exchange *x = &r->x;
    copying copy = {r, true};
    mhd.get_connection_values(r->connection->handle,
                              MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND | MHD_COOKIE_KIND, copy_value,
                              &copy);
    copy.is_whole &= route_find(x->method, path, &r->match);
    x->route = r->match.route;
    x->segments = r->match.segments;
    x->service = r->http->services[r->match.service];
    x->is_secret_in_url = r->match.secret != NULL;

    const char *explained_at = srv_services[r->match.service]->explained_at;
    if (!guard_admits(r))
        return;
    if (connections_are_too_many(r->http)) {
        refuse_as_busy(r,
                       error_new("rate_limited", "the server has too many connections; try again"));
    } else if (!copy.is_whole) {
        exchange_refuse(x, 0,
                        error_new("invalid_request",
                                  "the URL must be percent-encoded UTF-8, with no NUL in it"));
    } else if (!r->match.pattern) {
        exchange_refuse(x, 0, error_new("not_found", "there is nothing at this path"));
    } else if (explained_at && is_opened_in_a_browser(x)) {
        exchange_add_header(x, "Location", "%s", explained_at);
        exchange_respond(x, MHD_HTTP_SEE_OTHER, NULL, NULL, 0);
    } else if (!x->route) {
        exchange_add_header(x, "Allow", "%s", r->match.methods);
        exchange_refuse(x, MHD_HTTP_METHOD_NOT_ALLOWED,
                        error_new("invalid_request", "this path takes %s", r->match.methods));
    } else if (rates_admit_size(r, declared_size(r)) && x->route->key != KEY_NONE) {
        r->is_key_after = is_small_form(r);
        if (!r->is_key_after)
            access_check(r, NULL);
    }
}

static void take_body(srv_request *r, const char *data, size_t size)
{
    r->received += size;
    if (r->is_ended)
        return;
    if (rates_admit_size(r, r->received)) {
        if (!budget_take(r, size))
            refuse_as_busy(r, budget_refusal());
        else if (!buffer_add(&r->body, data, size))
            exchange_refuse(&r->x, 0, NULL);
    }
    if (r->is_ended) { /* The rest may take a while to come. */
        buffer_free(&r->body);
        budget_return(r, r->held);
    }
}

static bool has_room(const srv_request *r)
{
    const srv_service *service = srv_services[r->match.service];
    return connections_have_room_for(r) || (service->is_brief && service->is_brief(&r->x));
}

/* False once it has refused the request. */
static bool hold_values(srv_request *r, size_t values)
{
    if (values <= MAX_VALUES && budget_take(r, values * VALUE_COST))
        return true;
    exchange_refuse(&r->x, 0,
                    values <= MAX_VALUES
                        ? budget_refusal()
                        : error_new("too_large",
                                    "the body holds over %d JSON values; send it in parts",
                                    MAX_VALUES));
    return false;
}

bool exchange_admit_values(srv_exchange *x, size_t values)
{
    return hold_values(request_of(x), values) && rates_admit_values(request_of(x), values);
}

static void hand_over(srv_exchange *x)
{
    srv_request *r = request_of(x);
    const srv_service *service = srv_services[r->match.service];
    size_t values = service->is_for_browsers ? 0 : parse_count_values(x->body, x->body_size);
    const char *unknown = key_outside(r->query, service->parameters);
    if (exchange_is_hung_up(x)) {
        exchange_end(x, false);
    } else if (unknown && x->route->key != KEY_NONE) {
        exchange_refuse(x, 0, error_unknown("query parameter", unknown));
    } else if (!hold_values(r, values)) {
        return;
    } else if (!has_room(r)) {
        refuse_as_busy(r, error_new("rate_limited", "this key has its share of the server's "
                                                    "--max-connections; let some calls finish"));
    } else if (rates_admit_content(r, values)) {
        r->is_handed_over = true;
        x->route->handle(x);
    }
}

/* Gives the connection its response, or suspends it until there is one. */
static enum MHD_Result answer(srv_request *r)
{
    srv_connection *c = r->connection;
    if (!c->list)
        return MHD_NO;
    if (!r->response) {
        connection_suspend(c);
        return MHD_YES;
    }
    if (!r->is_event_stream)
        connection_send(c);
    enum MHD_Result result = mhd.queue_response(c->handle, r->status, r->response);
    mhd.destroy_response(r->response);
    r->response = NULL;
    return result;
}

static enum MHD_Result on_headers(srv_request *r)
{
    if (r->is_checking_key)
        return answer(r);
    if (!r->is_ended) /* Again, now that the key is known. */
        rates_admit_size(r, declared_size(r));
    r->stage = STAGE_BODY;
    connection_expect(r->connection);
    if (r->is_ended && (exchange_header(&r->x, "expect") || declared_size(r) > DISCARDED_BODY))
        return answer(r);
    return MHD_YES;
}

static enum MHD_Result on_whole_request(srv_request *r)
{
    if (r->stage == STAGE_BODY) {
        r->stage = STAGE_SERVICE;
        connection_serve(r->connection);
        r->x.body = buffer_data(&r->body);
        r->x.body_size = r->body.size;
        /* Or a body that was held back would outlast its key. */
        bool is_stale = r->x.secret && clock_ms() - r->checked > FRESH_KEY_MS;
        if (!r->is_ended && (r->is_key_after || is_stale))
            access_check(r, hand_over);
        else if (!r->is_ended)
            hand_over(&r->x);
    }
    return answer(r);
}

/* libmicrohttpd calls this with the headers, with each piece of the body, and at the end, and
 * repeats a call that suspended the connection. */
enum MHD_Result intake_advance(void *http, struct MHD_Connection *handle, const char *path,
                               const char *method, const char *version, const char *data,
                               size_t *size, void **request)
{
    (void)http;
    (void)version;
    srv_connection *c =
        mhd.get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!c || !c->list)
        return MHD_NO;
    srv_request *r = *request;
    if (!r) {
        *request = r = request_new(c, method);
        if (!r)
            return MHD_NO;
        connection_serve(c);
        admit(r, path);
    }
    if (r->stage == STAGE_HEADERS)
        return on_headers(r);
    if (!*size)
        return on_whole_request(r);
    take_body(r, data, *size);
    *size = 0;
    return r->received <= DISCARDED_BODY ? MHD_YES : MHD_NO;
}

void intake_complete(void *http, struct MHD_Connection *handle, void **request,
                     enum MHD_RequestTerminationCode why)
{
    (void)http;
    (void)handle;
    (void)why;
    srv_request *r = *request;
    if (!r)
        return;
    *request = NULL;
    log_request(r);
    metrics_count(r);
    r->connection->request = NULL;
    connection_expect(r->connection);
    r->connection = NULL;

    if (!r->is_ended && r->stage != STAGE_SERVICE)
        response_end(r);
    if (!r->is_ended && r->is_queued)
        exchange_refuse(&r->x, 0, error_new("cancelled", "the client has gone"));
    if (!r->is_ended && r->x.on_hangup)
        r->x.on_hangup(&r->x);
    stream_notify_drained(r);
    request_release(r);
}

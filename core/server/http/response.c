/* Whole responses and refusals. */
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

#include "server/http/wire.h"
#include "server/parse.h"

static const struct {
    const char *code;
    unsigned status;
} statuses[] = {
    {"invalid_request", MHD_HTTP_BAD_REQUEST},
    {"invalid_argument", MHD_HTTP_BAD_REQUEST},
    {"invalid_domain", MHD_HTTP_BAD_REQUEST},
    {"unauthorized", MHD_HTTP_UNAUTHORIZED},
    {"forbidden", MHD_HTTP_FORBIDDEN},
    {"not_found", MHD_HTTP_NOT_FOUND},
    {"conflict", MHD_HTTP_CONFLICT},
    {"too_large", 413}, /* Whose name differs between releases of libmicrohttpd. */
    {"rate_limited", MHD_HTTP_TOO_MANY_REQUESTS},
    {"limit_reached", MHD_HTTP_TOO_MANY_REQUESTS},
    {"quota_exceeded", MHD_HTTP_TOO_MANY_REQUESTS},
    {"unsupported", MHD_HTTP_NOT_IMPLEMENTED},
    {"service_error", MHD_HTTP_BAD_GATEWAY},
    {"network_error", MHD_HTTP_BAD_GATEWAY},
    {"unreadable_answer", MHD_HTTP_BAD_GATEWAY},
    {"cancelled", MHD_HTTP_SERVICE_UNAVAILABLE},
    {"closed", MHD_HTTP_SERVICE_UNAVAILABLE},
    {"timeout", MHD_HTTP_SERVICE_UNAVAILABLE},
    {"out_of_memory", MHD_HTTP_SERVICE_UNAVAILABLE},
    {"store_unavailable", MHD_HTTP_SERVICE_UNAVAILABLE},
    {"store_full", MHD_HTTP_INSUFFICIENT_STORAGE},
};

static unsigned status_of(const json_t *error)
{
    /* A service that turns down the server's own key has not turned down the caller's. */
    if (count_of(error, "status") == MHD_HTTP_UNAUTHORIZED)
        return MHD_HTTP_BAD_GATEWAY;
    for (size_t i = 0; i < COUNT(statuses); i++) {
        if (same_text(statuses[i].code, error_code(error)))
            return statuses[i].status;
    }
    return MHD_HTTP_INTERNAL_SERVER_ERROR;
}

void exchange_add_header(srv_exchange *x, const char *name, const char *format, ...)
{
    srv_request *r = request_of(x);
    va_list arguments;
    va_start(arguments, format);
    json_t *value = json_vsprintf(format, arguments);
    va_end(arguments);
    if (json_array_append_new(r->reply_headers, json_pack("[so]", name, value)) != 0)
        connection_drop(r->connection);
}

static void add_default(srv_request *r, const char *name, const char *value)
{
    for (size_t i = 0; i < json_array_size(r->reply_headers); i++) {
        const json_t *header = json_array_get(r->reply_headers, i);
        if (strcasecmp(json_string_value(json_array_get(header, 0)), name) == 0)
            return;
    }
    exchange_add_header(&r->x, name, "%s", value);
}

void response_set(srv_request *r, unsigned status, const char *type, struct MHD_Response *response)
{
    if (type)
        add_default(r, "Content-Type", type);
    add_default(r, "Cache-Control", "no-store");
    add_default(r, "Referrer-Policy", "no-referrer");
    add_default(r, "X-Content-Type-Options", "nosniff");
    if (r->http->server.is_stopping)
        add_default(r, "Connection", "close");

    bool is_whole = response != NULL;
    for (size_t i = 0; is_whole && i < json_array_size(r->reply_headers); i++) {
        const json_t *header = json_array_get(r->reply_headers, i);
        is_whole = mhd.add_response_header(response, json_string_value(json_array_get(header, 0)),
                                           json_string_value(json_array_get(header, 1))) == MHD_YES;
    }
    json_array_clear(r->reply_headers);
    r->status = status;
    r->response = response;
    (is_whole ? connection_resume : connection_drop)(r->connection);
}

void response_end(srv_request *r)
{
    r->is_ended = true;
    request_release(r);
}

void exchange_respond(srv_exchange *x, unsigned status, const char *type, const char *body,
                      size_t size)
{
    /* A refusal may give back what was sent. The budget's own has nothing left to give. */
    bool is_bare_refusal = status == MHD_HTTP_TOO_MANY_REQUESTS && !x->body_size;
    if (size > SMALL_MESSAGE && !is_bare_refusal && !budget_take(request_of(x), size)) {
        x->state = NULL;
        x->body = "";
        x->body_size = 0;
        exchange_refuse(x, 0, budget_refusal());
        return;
    }
    response_set(request_of(x), status, type,
                 mhd.create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY));
    response_end(request_of(x));
}

void exchange_respond_json(srv_exchange *x, unsigned status, json_t *body)
{
    char *text = text_from(body);
    json_decref(body);
    if (!text)
        connection_drop(request_of(x)->connection);
    exchange_respond(x, status, "application/json", text, text ? strlen(text) : 0);
    free(text);
}

void exchange_refuse(srv_exchange *x, unsigned status, json_t *error)
{
    srv_request *r = request_of(x);
    if (!x->key && !status && status_of(error) == MHD_HTTP_UNAUTHORIZED)
        error = rates_count_bad_key(r, error);
    json_decref(r->failure);
    r->failure = error;
    if (r->status) { /* A stream has begun, and can only be broken off. */
        exchange_end(x, false);
        return;
    }
    const char *code = error_code(error);
    status = status ? status : status_of(error);
    bool is_transient = !same_text(code, "limit_reached") && !same_text(code, "quota_exceeded");
    if (is_transient && !is_set(error, "outcome_unknown") &&
        (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE))
        add_default(r, "Retry-After", "1");
    if (status == MHD_HTTP_UNAUTHORIZED)
        add_default(r, "WWW-Authenticate", "Bearer");

    /* The store's own words name files and hosts, and are for the log. */
    json_t *shown = error_for_others(error);
    srv_services[r->match.service]->refuse(x, status, shown);
    json_decref(shown);
}

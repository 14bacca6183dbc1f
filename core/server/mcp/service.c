#include "server/mcp/service.h"

#include "server/http/service.h"

static void log_error(void *x, const json_t *error)
{
    exchange_log_failure(x, error);
}

mcp_channel service_channel(srv_exchange *x, mcp_owner *owner)
{
    return (mcp_channel){.calls = x->server->calls,
                         .client = x->client,
                         .approvals = x->server->keys,
                         .secret = x->secret,
                         .allowance = &owner->allowance,
                         .context = x,
                         .log_error = log_error};
}

void service_send(srv_exchange *x, const json_t *message)
{
    srv_buffer event = {0};
    if (mcp_write(&event, "event: message\ndata: ", message, "\n\n"))
        exchange_send(x, buffer_data(&event), event.size);
    else
        exchange_hang_up(x);
    buffer_free(&event);
}

static void refuse(srv_exchange *x, unsigned status, const json_t *error)
{
    json_t *reply = mcp_error(NULL, status < 500 ? MCP_INVALID_REQUEST : MCP_INTERNAL_ERROR, "%s",
                              error_message(error));
    json_object_set_new(json_object_get(reply, "error"), "data",
                        json_pack("{ss}", "code", error_code(error)));
    exchange_respond_json(x, status, reply);
}

/* An answer to a question, a cancellation and DELETE are how a key's calls end. */
static bool is_brief(const srv_exchange *x)
{
    if (x->route->handle != streamable_post)
        return x->route->handle != sse_open;
    json_t *input = mcp_read(x->body, x->body_size);
    bool has_request = mcp_kind_of(input) == MCP_REQUEST;
    for (size_t i = 0; i < json_array_size(input); i++)
        has_request |= mcp_kind_of(json_array_get(input, i)) == MCP_REQUEST;
    json_decref(input);
    return !has_request;
}

static void *open_service(srv_server *server, json_t **error)
{
    *error = NULL;
    return sessions_new(server);
}

static void tick(void *sessions)
{
    sessions_tick(sessions);
}

static void close_service(void *sessions)
{
    sessions_free(sessions);
}

/* The server never speaks first, so /mcp has no stream to GET. */
static const srv_route routes[] = {
    {"POST", "/mcp", KEY_IN_HEADER_OR_URL, streamable_post},
    {"DELETE", "/mcp", KEY_IN_HEADER_OR_URL, streamable_delete},
    {"GET", "/sse", KEY_IN_HEADER_OR_URL, sse_open},
    {"POST", "/messages", KEY_IN_HEADER_OR_URL, sse_post},
    {0},
};

const srv_service mcp_service = {
    .routes = routes,
    .explained_at = "/personal-url",
    .parameters = (const char *const[]){"sessionId", NULL},
    .refuse = refuse,
    .is_brief = is_brief,
    .open = open_service,
    .tick = tick,
    .close = close_service,
};

/* Streamable HTTP: each POST gets its own reply, as JSON unless a question has to come first. */
#include <stdlib.h>

#include "server/mcp/service.h"

#define SESSION_HEADER "Mcp-Session-Id"

typedef struct {
    srv_exchange *x;
    mcp_owner *owner;
    mcp_dispatch *dispatch;
    bool is_stateless, is_streaming;
    mcp_peer newcomer; /* For a message with no session. It gets one if it was `initialize`. */
} post;

static void start_stream(post *p)
{
    if (!p->is_streaming)
        exchange_stream(p->x, "text/event-stream");
    p->is_streaming = true;
}

static void send_message(void *context, const json_t *message)
{
    srv_exchange *x = context;
    start_stream(x->state);
    service_send(x, message);
}

static void respond(post *p, const mcp_outcome *outcome)
{
    static const unsigned statuses[] = {
        [MCP_ANSWERED] = 200, [MCP_REFUSED] = 400, [MCP_NO_METHOD] = 404};
    srv_exchange *x = p->x;
    if (outcome->verdict == MCP_ACCEPTED) {
        exchange_respond(x, 202, NULL, NULL, 0);
    } else if (outcome->verdict == MCP_WITHDRAWN) {
        start_stream(p); /* The only answer to a request that may hold no reply. */
        exchange_end(x, true);
    } else if (!outcome->reply) {
        exchange_refuse(x, 0, NULL);
    } else if (p->is_streaming) {
        service_send(x, outcome->reply);
        exchange_end(x, true);
    } else {
        if (p->newcomer.revision)
            exchange_add_header(x, SESSION_HEADER, "%s",
                                session_id_new(&p->newcomer, x->secret).text);
        exchange_respond_json(x, statuses[outcome->verdict], json_incref((json_t *)outcome->reply));
    }
}

static void finish(void *context, const mcp_outcome *outcome)
{
    srv_exchange *x = context;
    post *p = x->state;
    mcp_sessions *sessions = x->service;
    x->note = outcome->method;
    respond(p, outcome);
    owner_release(sessions, p->owner);
    free(p);
}

/* In a session, only a notification cancels. But nobody is left to put a question to. */
static void on_hangup(srv_exchange *x)
{
    const post *p = x->state;
    (p->is_stateless ? mcp_dispatch_cancel : mcp_dispatch_stop_asking)(p->dispatch);
}

static mcp_session *session_of(srv_exchange *x)
{
    const char *id = exchange_header(x, SESSION_HEADER);
    if (id)
        return session_resume(x, id, false);
    exchange_refuse(x, 0,
                    error_new("invalid_request", "the header " SESSION_HEADER " is missing; send "
                                                 "the one that `initialize` was answered with"));
    return NULL;
}

/* Takes `input`. */
static void receive(srv_exchange *x, mcp_session *session, json_t *input,
                    const mcp_headers *headers)
{
    post *p = malloc(sizeof *p);
    mcp_owner *owner = p ? owner_hold(x) : NULL;
    if (!owner) {
        free(p);
        json_decref(input);
        exchange_refuse(x, 0, NULL);
        return;
    }
    *p = (post){.x = x, .owner = owner, .is_stateless = mcp_is_stateless(input, headers)};
    x->state = p;
    x->on_hangup = on_hangup;
    mcp_channel channel = service_channel(x, owner);
    channel.send = send_message;
    channel.finish = finish;
    mcp_dispatch *dispatch =
        mcp_receive(session ? &session->peer : &p->newcomer, input, headers, &channel);
    if (dispatch)
        p->dispatch = dispatch;
}

void streamable_post(srv_exchange *x)
{
    const mcp_headers headers = {.version = exchange_header(x, "MCP-Protocol-Version"),
                                 .method = exchange_header(x, "Mcp-Method"),
                                 .name = exchange_header(x, "Mcp-Name")};
    json_t *input = mcp_read(x->body, x->body_size);
    bool is_malformed = !json_is_array(input) && mcp_kind_of(input) == MCP_MALFORMED;
    bool needs_session = !is_malformed && !mcp_is_stateless(input, &headers) &&
                         !same_text(mcp_name_in(input, "method"), "initialize");
    mcp_session *session = needs_session ? session_of(x) : NULL;
    if (session || !needs_session)
        receive(x, session, input, &headers);
    else
        json_decref(input);
}

void streamable_delete(srv_exchange *x)
{
    if (!exchange_header(x, SESSION_HEADER)) {
        exchange_add_header(x, "Allow", "POST");
        exchange_refuse(x, 405,
                        error_new("invalid_request",
                                  "DELETE ends a session, and needs the header " SESSION_HEADER));
        return;
    }
    mcp_session *session = session_of(x);
    if (!session)
        return;
    session_delete(x->service, session);
    exchange_respond(x, 200, NULL, NULL, 0);
}

/* HTTP+SSE: a session is one stream, which carries the replies to what is posted beside it. */
#include "server/mcp/service.h"

static void on_hangup(srv_exchange *x)
{
    session_end(x->service, x->state);
}

void sse_open(srv_exchange *x)
{
    mcp_session *session = session_open_stream(x);
    if (!session)
        return;
    x->state = session;
    x->on_hangup = on_hangup;
    json_t *event = json_sprintf("event: endpoint\ndata: %s%s/messages?sessionId=%s\n\n",
                                 x->is_secret_in_url ? "/" : "",
                                 x->is_secret_in_url ? x->secret : "", session->id);
    exchange_stream(x, "text/event-stream");
    if (event)
        exchange_send(x, json_string_value(event), json_string_length(event));
    else
        session_end(x->service, session);
    json_decref(event);
}

static void send_message(void *stream, const json_t *message)
{
    service_send(stream, message);
}

static void finish(void *stream, const mcp_outcome *outcome)
{
    if (mcp_needs_reply(outcome))
        send_message(stream, outcome->reply);
}

void sse_post(srv_exchange *x)
{
    const char *id = exchange_query(x, "sessionId");
    if (!id) {
        exchange_refuse(x, 0,
                        error_new("invalid_request", "`sessionId` is missing; GET /sse, and post "
                                                     "to the address in its first event"));
        return;
    }
    mcp_session *session = session_resume(x, id, true);
    if (!session)
        return;
    json_t *input = mcp_read(x->body, x->body_size);
    if (!input) { /* On the stream, an error with no id would tell the sender nothing. */
        exchange_respond_json(x, 400, mcp_parse_error());
        return;
    }
    mcp_channel channel = service_channel(session->stream, session->owner);
    channel.send = send_message;
    channel.finish = finish;
    mcp_receive(&session->peer, input, NULL, &channel);
    exchange_respond(x, 202, NULL, NULL, 0);
}

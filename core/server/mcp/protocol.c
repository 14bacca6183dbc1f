/* A dispatch: each of its messages goes where it belongs, and the replies are gathered. */
#include <stdlib.h>

#include "server/mcp/dispatch.h"

void dispatch_release(mcp_dispatch *dispatch)
{
    if (--dispatch->holders)
        return;
    list_remove(&dispatch->peer->dispatches, &dispatch->link);
    if (json_array_size(dispatch->replies))
        dispatch->outcome.reply =
            dispatch->is_batch ? dispatch->replies : json_array_get(dispatch->replies, 0);
    dispatch->channel.finish(dispatch->channel.context, &dispatch->outcome);
    json_decref(dispatch->replies);
    free(dispatch);
}

void dispatch_reply(mcp_dispatch *dispatch, json_t *reply)
{
    json_array_append_new(dispatch->replies, reply);
    dispatch->outcome.verdict = MCP_ANSWERED;
}

void dispatch_fail(mcp_dispatch *dispatch, const json_t *request, const json_t *error)
{
    const char *code = error_code(error);
    bool names_nothing = same_text(code, "unknown_tool") || same_text(code, "not_found");
    dispatch_reply(dispatch, mcp_error(mcp_id_of(request),
                                       names_nothing ? MCP_INVALID_PARAMS : MCP_INTERNAL_ERROR,
                                       "%s", error_message(error)));
}

void dispatch_answer(mcp_dispatch *dispatch, const json_t *request, json_t *result)
{
    json_t *stamp = dispatch->is_stateless
                        ? json_pack("{sss{so}}", "resultType", "complete", "_meta",
                                    MCP_META("serverInfo"), method_server_info())
                        : json_object();
    if (json_object_update_missing(result, stamp) == 0)
        dispatch_reply(dispatch, mcp_result(mcp_id_of(request), json_incref(result)));
    else
        dispatch_fail(dispatch, request, NULL);
    json_decref(stamp);
    json_decref(result);
}

/* A batch is answered even if some of it is refused. */
static void refuse(mcp_dispatch *dispatch, json_t *reply)
{
    dispatch_reply(dispatch, reply);
    dispatch->outcome.verdict = dispatch->is_batch ? MCP_ANSWERED : MCP_REFUSED;
}

static void take_request(mcp_dispatch *dispatch, const json_t *request, const mcp_headers *headers)
{
    json_t *refusal = NULL;
    if (dispatch->outcome.verdict == MCP_ACCEPTED)
        dispatch->outcome.verdict = MCP_WITHDRAWN;
    if (dispatch->is_batch &&
        (mcp_is_stateless(request, headers) || same_text(text_of(request, "method"), "initialize")))
        refuse(dispatch, mcp_error(mcp_id_of(request), MCP_INVALID_REQUEST,
                                   "this request cannot be part of a batch"));
    else if (dispatch->is_stateless && !mcp_check_stateless(request, headers, &refusal))
        refuse(dispatch, refusal);
    else
        method_perform(dispatch, request);
}

static void take_message(mcp_dispatch *dispatch, const json_t *message, const mcp_headers *headers)
{
    switch (mcp_kind_of(message)) {
    case MCP_REQUEST:
        take_request(dispatch, message, headers);
        break;
    case MCP_NOTIFICATION:
        if (same_text(mcp_name_in(message, "method"), "notifications/cancelled"))
            call_cancel_by_id(dispatch->peer,
                              json_object_get(json_object_get(message, "params"), "requestId"));
        break;
    case MCP_RESPONSE:
        call_take_answer(dispatch->peer, message);
        break;
    case MCP_MALFORMED:
        refuse(dispatch, mcp_error(mcp_id_of(message), MCP_INVALID_REQUEST,
                                   "a request needs `jsonrpc` \"2.0\", a `method`, a string or an "
                                   "integer as `id`, and an object as any `params`"));
        break;
    }
}

static void take_batch(mcp_dispatch *dispatch, const json_t *batch, const mcp_headers *headers)
{
    size_t count = json_array_size(batch);
    if (dispatch->peer->revision != MCP_2025_03_26) {
        refuse(dispatch, mcp_error(NULL, MCP_INVALID_REQUEST,
                                   "only revision %s has batches; send each message by itself",
                                   mcp_revision_name(MCP_2025_03_26)));
    } else if (!count || count > MCP_MAX_BATCH) {
        refuse(dispatch, mcp_error(NULL, MCP_INVALID_REQUEST, "a batch holds 1 to %d messages",
                                   MCP_MAX_BATCH));
    } else {
        dispatch->is_batch = true;
        for (size_t i = 0; i < count; i++)
            take_message(dispatch, json_array_get(batch, i), headers);
    }
}

mcp_dispatch *mcp_receive(mcp_peer *peer, json_t *input, const mcp_headers *headers,
                          const mcp_channel *channel)
{
    mcp_dispatch *dispatch = malloc(sizeof *dispatch);
    if (!dispatch) {
        json_decref(input);
        channel->finish(channel->context, &(mcp_outcome){.verdict = MCP_ANSWERED});
        return NULL;
    }
    *dispatch =
        (mcp_dispatch){.peer = peer,
                       .channel = *channel,
                       .is_stateless = json_is_object(input) && mcp_is_stateless(input, headers),
                       .may_ask = true,
                       .holders = 1,
                       .replies = json_array(),
                       .outcome.verdict = MCP_ACCEPTED};
    list_append(&peer->dispatches, &dispatch->link);
    if (!input)
        refuse(dispatch, mcp_parse_error());
    else if (json_is_array(input))
        take_batch(dispatch, input, headers);
    else
        take_message(dispatch, input, headers);
    json_decref(input);

    mcp_dispatch *open = dispatch->holders > 1 ? dispatch : NULL;
    dispatch_release(dispatch);
    return open; /* NOLINT(clang-analyzer-unix.Malloc): a call holds it. */
}

static void each_dispatch(mcp_peer *peer, void (*visit)(mcp_dispatch *dispatch))
{
    for (srv_link *link = peer->dispatches.first, *next; link; link = next) {
        next = link->next;
        visit(LIST_MEMBER(link, mcp_dispatch, link));
    }
}

void mcp_peer_cancel(mcp_peer *peer)
{
    each_dispatch(peer, mcp_dispatch_cancel);
}

void mcp_peer_stop_asking(mcp_peer *peer)
{
    each_dispatch(peer, mcp_dispatch_stop_asking);
}

/* A turn: each of its messages goes where it belongs, and the replies are gathered. */
#include <stdlib.h>

#include "server/mcp/turn.h"

void turn_release(mcp_turn *turn)
{
    if (--turn->holders)
        return;
    list_remove(&turn->peer->turns, &turn->link);
    if (json_array_size(turn->replies))
        turn->outcome.reply = turn->is_batch ? turn->replies : json_array_get(turn->replies, 0);
    turn->channel.finish(turn->channel.context, &turn->outcome);
    json_decref(turn->replies);
    free(turn);
}

void turn_reply(mcp_turn *turn, json_t *reply)
{
    json_array_append_new(turn->replies, reply);
    turn->outcome.verdict = MCP_ANSWERED;
}

void turn_fail(mcp_turn *turn, const json_t *request, const json_t *error)
{
    const char *code = error_code(error);
    bool names_nothing = same_text(code, "unknown_tool") || same_text(code, "not_found");
    turn_reply(turn, mcp_error(mcp_id_of(request),
                               names_nothing ? MCP_INVALID_PARAMS : MCP_INTERNAL_ERROR, "%s",
                               error_message(error)));
}

void turn_answer(mcp_turn *turn, const json_t *request, json_t *result)
{
    json_t *stamp = turn->is_stateless ? json_pack("{sss{so}}", "resultType", "complete", "_meta",
                                                   MCP_META("serverInfo"), method_server_info())
                                       : json_object();
    if (json_object_update_missing(result, stamp) == 0)
        turn_reply(turn, mcp_result(mcp_id_of(request), json_incref(result)));
    else
        turn_fail(turn, request, NULL);
    json_decref(stamp);
    json_decref(result);
}

/* A batch is answered even if some of it is refused. */
static void refuse(mcp_turn *turn, json_t *reply)
{
    turn_reply(turn, reply);
    turn->outcome.verdict = turn->is_batch ? MCP_ANSWERED : MCP_REFUSED;
}

static void take_request(mcp_turn *turn, const json_t *request, const mcp_headers *headers)
{
    json_t *refusal = NULL;
    if (turn->outcome.verdict == MCP_ACCEPTED)
        turn->outcome.verdict = MCP_WITHDRAWN;
    if (turn->is_batch &&
        (mcp_is_stateless(request, headers) || same_text(text_of(request, "method"), "initialize")))
        refuse(turn, mcp_error(mcp_id_of(request), MCP_INVALID_REQUEST,
                               "this request cannot be part of a batch"));
    else if (turn->is_stateless && !mcp_check_stateless(request, headers, &refusal))
        refuse(turn, refusal);
    else
        method_perform(turn, request);
}

static void take_message(mcp_turn *turn, const json_t *message, const mcp_headers *headers)
{
    switch (mcp_kind_of(message)) {
    case MCP_REQUEST:
        take_request(turn, message, headers);
        break;
    case MCP_NOTIFICATION:
        if (same_text(mcp_name_in(message, "method"), "notifications/cancelled"))
            call_cancel_by_id(turn->peer,
                              json_object_get(json_object_get(message, "params"), "requestId"));
        break;
    case MCP_RESPONSE:
        call_take_answer(turn->peer, message);
        break;
    case MCP_MALFORMED:
        refuse(turn, mcp_error(mcp_id_of(message), MCP_INVALID_REQUEST,
                               "a request needs `jsonrpc` \"2.0\", a `method`, a string or an "
                               "integer as `id`, and an object as any `params`"));
        break;
    }
}

static void take_batch(mcp_turn *turn, const json_t *batch, const mcp_headers *headers)
{
    size_t count = json_array_size(batch);
    if (turn->peer->revision != MCP_2025_03_26) {
        refuse(turn, mcp_error(NULL, MCP_INVALID_REQUEST,
                               "only revision %s has batches; send each message by itself",
                               mcp_revision_name(MCP_2025_03_26)));
    } else if (!count || count > MCP_MAX_BATCH) {
        refuse(turn, mcp_error(NULL, MCP_INVALID_REQUEST, "a batch holds 1 to %d messages",
                               MCP_MAX_BATCH));
    } else {
        turn->is_batch = true;
        for (size_t i = 0; i < count; i++)
            take_message(turn, json_array_get(batch, i), headers);
    }
}

mcp_turn *mcp_receive(mcp_peer *peer, json_t *input, const mcp_headers *headers,
                      const mcp_channel *channel)
{
    mcp_turn *turn = malloc(sizeof *turn);
    if (!turn) {
        json_decref(input);
        channel->finish(channel->context, &(mcp_outcome){.verdict = MCP_ANSWERED});
        return NULL;
    }
    *turn = (mcp_turn){.peer = peer,
                       .channel = *channel,
                       .is_stateless = json_is_object(input) && mcp_is_stateless(input, headers),
                       .may_ask = true,
                       .holders = 1,
                       .replies = json_array(),
                       .outcome.verdict = MCP_ACCEPTED};
    list_append(&peer->turns, &turn->link);
    if (!input)
        refuse(turn, mcp_parse_error());
    else if (json_is_array(input))
        take_batch(turn, input, headers);
    else
        take_message(turn, input, headers);
    json_decref(input);

    mcp_turn *open = turn->holders > 1 ? turn : NULL;
    turn_release(turn);
    return open; /* NOLINT(clang-analyzer-unix.Malloc): a call holds it. */
}

static void each_turn(mcp_peer *peer, void (*visit)(mcp_turn *turn))
{
    for (srv_link *link = peer->turns.first, *next; link; link = next) {
        next = link->next;
        visit(LIST_MEMBER(link, mcp_turn, link));
    }
}

void mcp_peer_cancel(mcp_peer *peer)
{
    each_turn(peer, mcp_turn_cancel);
}

void mcp_peer_stop_asking(mcp_peer *peer)
{
    each_turn(peer, mcp_turn_stop_asking);
}

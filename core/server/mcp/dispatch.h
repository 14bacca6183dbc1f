/* What the files of the protocol share, and no transport sees. */
#ifndef MCP_DISPATCH_H
#define MCP_DISPATCH_H

#include "server/mcp/protocol.h"

/* One input, a message or a batch, from its arrival until it is answered. */
struct mcp_dispatch {
    srv_link link;
    mcp_peer *peer;
    mcp_channel channel;
    bool is_batch, is_stateless, may_ask;

    unsigned holders; /* Each open call, and whoever is working on it. The last finishes it. */
    srv_list calls;
    json_t *replies;
    mcp_outcome outcome;
};

/* protocol.c */
void dispatch_release(mcp_dispatch *dispatch);

/* Takes `reply`, which is NULL if it could not be made. */
void dispatch_reply(mcp_dispatch *dispatch, json_t *reply);

/* Takes `result`, and adds what the dispatch's revision wants of every result. */
void dispatch_answer(mcp_dispatch *dispatch, const json_t *request, json_t *result);

/* Replies with an error of the library's. */
void dispatch_fail(mcp_dispatch *dispatch, const json_t *request, const json_t *error);

/* methods.c */
void method_perform(mcp_dispatch *dispatch, const json_t *request);
json_t *method_server_info(void);

/* call.c */
void call_start(mcp_dispatch *dispatch, const json_t *request);

/* Gets the operation's result, or else an error that the client may see, or NULL. */
typedef void call_answer(mcp_dispatch *dispatch, const json_t *request, const json_t *result,
                         const json_t *error);
void call_read_profile(mcp_dispatch *dispatch, const json_t *request, call_answer *answer);

void call_cancel_by_id(mcp_peer *peer, const json_t *id);
void call_take_answer(mcp_peer *peer, const json_t *response);

#endif

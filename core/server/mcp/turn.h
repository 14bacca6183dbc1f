/* What the files of the protocol share, and no transport sees. */
#ifndef MCP_TURN_H
#define MCP_TURN_H

#include "server/mcp/protocol.h"

struct mcp_turn {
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
void turn_release(mcp_turn *turn);

/* Takes `reply`, which is NULL if it could not be made. */
void turn_reply(mcp_turn *turn, json_t *reply);

/* Takes `result`, and adds what the turn's revision wants of every result. */
void turn_answer(mcp_turn *turn, const json_t *request, json_t *result);

/* Replies with an error of the library's. */
void turn_fail(mcp_turn *turn, const json_t *request, const json_t *error);

/* methods.c */
void method_perform(mcp_turn *turn, const json_t *request);
json_t *method_server_info(void);

/* call.c */
void call_start(mcp_turn *turn, const json_t *request);
void call_cancel_by_id(mcp_peer *peer, const json_t *id);
void call_take_answer(mcp_peer *peer, const json_t *response);

#endif

/* MCP apart from any transport: messages come in, and go out through callbacks. */
#ifndef MCP_PROTOCOL_H
#define MCP_PROTOCOL_H

#include "server/calls.h"
#include "server/list.h"
#include "server/mcp/revision.h"

/* What is remembered of a client between its messages. Zeros are a new one. */
typedef struct {
    mcp_revision revision; /* Set by `initialize`. */
    bool can_elicit;
    json_int_t last_question; /* Its id. */
    srv_list dispatches;
} mcp_peer;

/* One message or batch, from its arrival until it is answered. */
typedef struct mcp_dispatch mcp_dispatch;

typedef enum {
    MCP_ANSWERED,  /* Perhaps with an error. */
    MCP_ACCEPTED,  /* It held no request. */
    MCP_WITHDRAWN, /* Its requests were cancelled, and get no reply. */
    MCP_REFUSED,   /* It could not be taken as a request. */
    MCP_NO_METHOD, /* Only in the stateless revisions. */
} mcp_verdict;

typedef struct {
    mcp_verdict verdict;
    const json_t *reply; /* NULL if there is none, or memory ran out. */
    const char *method;  /* A constant, for a log, or NULL. */
} mcp_outcome;

static inline bool mcp_needs_reply(const mcp_outcome *outcome)
{
    return outcome->verdict != MCP_ACCEPTED && outcome->verdict != MCP_WITHDRAWN;
}

/* On whose behalf a dispatch runs, and where its messages go. What it points to must last until
 * `finish`. No callback may call into the protocol. */
typedef struct {
    srv_calls *calls;
    mempin_client *client;
    mempin_client *approvals; /* Of an own store, with no pin. It remembers those that were used. */
    const char *secret;       /* Seals what a client is handed and must bring back. */
    size_t *allowance;        /* The bytes that this caller's open calls may yet take. */

    void *context;
    void (*send)(void *context, const json_t *message); /* One that comes before the reply. */
    void (*finish)(void *context, const mcp_outcome *outcome); /* Runs once, and last. */

    /* If set, it gets the errors that are for the operator alone, and the client does not. */
    void (*log_error)(void *context, const json_t *error);
} mcp_channel;

/* Takes `input`, as mcp_read() gave it. `headers` is NULL on transports that have none. Returns
 * NULL if `finish` has run, and otherwise the dispatch, which lasts until it does. */
mcp_dispatch *mcp_receive(mcp_peer *peer, json_t *input, const mcp_headers *headers,
                          const mcp_channel *channel);

/* Finishes it at once. */
void mcp_dispatch_cancel(mcp_dispatch *dispatch);

/* For when no answer can be waited for: its calls that need approval are refused. May finish it. */
void mcp_dispatch_stop_asking(mcp_dispatch *dispatch);

/* The same for each of a peer's dispatches. */
void mcp_peer_cancel(mcp_peer *peer);
void mcp_peer_stop_asking(mcp_peer *peer);

static inline bool mcp_peer_is_busy(const mcp_peer *peer)
{
    return peer->dispatches.count > 0;
}

#endif

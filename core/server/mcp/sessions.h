/* The sessions of the HTTP transports, and each key's share of the server. One of HTTP+SSE lasts as
 * long as its stream. One of Streamable HTTP is here only while it has calls: see session_id.h. */
#ifndef MCP_SESSIONS_H
#define MCP_SESSIONS_H

#include "server/http/exchange.h"
#include "server/mcp/session_id.h"

typedef struct mcp_sessions mcp_sessions;

/* One key, for as long as it has a session or a request. */
typedef struct {
    const char *key_id; /* First, so that a pointer to an id can be compared with an owner. */
    size_t holders;
    size_t streams;
    size_t allowance;
} mcp_owner;

typedef struct {
    const char *id; /* First, for the same reason. */
    srv_link link;
    int64_t last_used;
    mcp_owner *owner;
    srv_exchange *stream; /* For HTTP+SSE, where every reply goes. */
    mcp_peer peer;
    mcp_session_id own_id;
} mcp_session;

mcp_sessions *sessions_new(const srv_server *server);
void sessions_free(mcp_sessions *sessions);

/* Ends those that are idle, and all that they can spare once the server is stopping. */
void sessions_tick(mcp_sessions *sessions);

/* The owner of the exchange's key, or NULL if memory ran out. */
mcp_owner *owner_hold(srv_exchange *x);
void owner_release(mcp_sessions *sessions, mcp_owner *owner);

/* These two return NULL once they have refused the exchange. The first makes the exchange the
 * session's stream. Another key's session is not found. */
mcp_session *session_open_stream(srv_exchange *x);
mcp_session *session_resume(srv_exchange *x, const char *id, bool is_stream);

/* Cancels its calls, and ends its stream. */
void session_end(mcp_sessions *sessions, mcp_session *session);

/* The same, and this server will not take it up again. */
void session_delete(mcp_sessions *sessions, mcp_session *session);

#endif

/* On Streamable HTTP, a session's id holds all that `initialize` agreed, sealed with the caller's
 * key. So any server on the store can take the session up, and none need remember it. */
#ifndef MCP_SESSION_ID_H
#define MCP_SESSION_ID_H

#include "server/mcp/protocol.h"

typedef struct {
    char text[33];
} mcp_session_id;

mcp_session_id session_id_new(const mcp_peer *peer, const char *secret);

/* Sets what was agreed in `peer`. False unless the id was made with this secret. */
bool session_id_read(const char *text, const char *secret, mcp_peer *peer);

#endif

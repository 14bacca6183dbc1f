/* What the two HTTP transports share. */
#ifndef MCP_SERVICE_H
#define MCP_SERVICE_H

#include "server/mcp/sessions.h"

/* The exchange is its context. It lacks `send` and `finish`. */
mcp_channel service_channel(srv_exchange *x, mcp_owner *owner);

/* On an event stream, which is broken off if memory runs out: the client would wait for ever. */
void service_send(srv_exchange *x, const json_t *message);

/* streamable.c */
void streamable_post(srv_exchange *x);
void streamable_delete(srv_exchange *x);

/* sse.c */
void sse_open(srv_exchange *x);
void sse_post(srv_exchange *x);

#endif

/* The revisions of MCP. Those before 2026 open with `initialize`. In the stateless ones, each
 * request says for itself what its client speaks. */
#ifndef MCP_REVISION_H
#define MCP_REVISION_H

#include "server/mcp/message.h"

/* Sessions' ids hold these numbers, so they never change. */
typedef enum {
    MCP_NO_REVISION,
    MCP_2024_11_05,
    MCP_2025_03_26, /* The only one with batches. */
    MCP_2025_06_18, /* Elicitation. */
    MCP_2025_11_25,
    MCP_2026_07_28, /* Stateless. */
} mcp_revision;

/* What Streamable HTTP repeats of a message. Each is NULL if absent. */
typedef struct {
    const char *version, *method, *name;
} mcp_headers;

const char *mcp_revision_name(mcp_revision revision);

/* The revision to answer `initialize` with. */
mcp_revision mcp_revision_agree(const char *asked);

json_t *mcp_stateless_versions(void);

/* `headers` is NULL on the other transports. */
bool mcp_is_stateless(const json_t *message, const mcp_headers *headers);

/* Returns false after setting `*refusal` to the reply. */
bool mcp_check_stateless(const json_t *request, const mcp_headers *headers, json_t **refusal);

/* Of a stateless request's client. */
const json_t *mcp_capabilities_in(const json_t *request);

#endif

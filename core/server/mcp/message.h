/* JSON-RPC as MCP uses it: from bytes to messages, and the shapes of replies. */
#ifndef MCP_MESSAGE_H
#define MCP_MESSAGE_H

#include "server/buffer.h"
#include "server/members.h"

#define MCP_META(name) "io.modelcontextprotocol/" name

typedef enum {
    MCP_PARSE_ERROR = -32700,
    MCP_INVALID_REQUEST = -32600,
    MCP_METHOD_NOT_FOUND = -32601,
    MCP_INVALID_PARAMS = -32602,
    MCP_INTERNAL_ERROR = -32603,
    MCP_HEADER_MISMATCH = -32020,
    MCP_UNSUPPORTED_VERSION = -32022,
} mcp_code;

typedef enum { MCP_MALFORMED, MCP_REQUEST, MCP_NOTIFICATION, MCP_RESPONSE } mcp_kind;

enum { MCP_MAX_BATCH = 64 };

/* One message or an array of them, or NULL for what mcp_parse_error() refuses. An array is read no
 * further than it takes to show that it is too long. Where `params.arguments` is an object, it is
 * left as its text, in a string: what a model may send is for the library to judge. */
json_t *mcp_read(const char *text, size_t size);

/* Adds the message as one line between `before` and `after`, or nothing if memory ran out. */
bool mcp_write(srv_buffer *out, const char *before, const json_t *message, const char *after);

mcp_kind mcp_kind_of(const json_t *message);

/* NULL unless the message has one that a reply may carry. */
json_t *mcp_id_of(const json_t *message);

/* NULL unless the member is a string with no NUL, which could pass for a shorter one. */
const char *mcp_name_in(const json_t *object, const char *key);

/* Roughly the bytes of memory that a value takes. */
size_t mcp_weight_of(const json_t *value);

/* Takes `result`. */
json_t *mcp_result(const json_t *id, json_t *result);

/* `id` may be NULL. */
json_t *mcp_error(const json_t *id, mcp_code code, const char *format, ...) PRINTF_LIKE(3);
json_t *mcp_parse_error(void);

#endif

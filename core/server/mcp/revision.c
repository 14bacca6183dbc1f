#include "server/mcp/revision.h"

#include <sodium.h>

static const char *const names[] = {
    [MCP_2024_11_05] = "2024-11-05", [MCP_2025_03_26] = "2025-03-26",
    [MCP_2025_06_18] = "2025-06-18", [MCP_2025_11_25] = "2025-11-25",
    [MCP_2026_07_28] = "2026-07-28",
};

const char *mcp_revision_name(mcp_revision revision)
{
    return names[revision];
}

static bool opens_with_initialize(const char *name, mcp_revision *revision)
{
    for (*revision = MCP_2024_11_05; *revision < MCP_2026_07_28; ++*revision) {
        if (same_text(name, names[*revision]))
            return true;
    }
    return false;
}

mcp_revision mcp_revision_agree(const char *asked)
{
    mcp_revision revision;
    return opens_with_initialize(asked, &revision) ? revision : MCP_2025_11_25;
}

json_t *mcp_stateless_versions(void)
{
    return json_pack("[s]", names[MCP_2026_07_28]);
}

static const json_t *meta_of(const json_t *message)
{
    return json_object_get(json_object_get(message, "params"), "_meta");
}

const json_t *mcp_capabilities_in(const json_t *request)
{
    return json_object_get(meta_of(request), MCP_META("clientCapabilities"));
}

bool mcp_is_stateless(const json_t *message, const mcp_headers *headers)
{
    mcp_revision ignored;
    const char *method = mcp_name_in(message, "method");
    if (json_object_get(meta_of(message), MCP_META("protocolVersion")) ||
        same_text(method, "server/discover"))
        return true;
    return headers && headers->version && !opens_with_initialize(headers->version, &ignored) &&
           !same_text(method, "initialize");
}

/* A value that a header could not hold comes as =?base64?...?= */
static bool header_says(const char *header, const char *value)
{
    static const char start[] = "=?base64?", end[] = "?=";
    size_t size = header ? strlen(header) : 0, wrapping = strlen(start) + strlen(end);
    if (size < wrapping || strncmp(header, start, strlen(start)) != 0 ||
        strcmp(header + size - strlen(end), end) != 0)
        return same_text(header, value);

    unsigned char decoded[1024];
    return sodium_base642bin(decoded, sizeof decoded, header + strlen(start), size - wrapping, NULL,
                             &size, NULL, sodium_base64_VARIANT_ORIGINAL) == 0 &&
           size == strlen(value) && memcmp(decoded, value, size) == 0;
}

static bool refuse_header(const json_t *request, const char *header, const char *member,
                          json_t **refusal)
{
    *refusal = mcp_error(mcp_id_of(request), MCP_HEADER_MISMATCH,
                         "the header %s must be there, and equal `%s`", header, member);
    return false;
}

static bool refuse_version(const json_t *request, const char *version, json_t **refusal)
{
    *refusal =
        mcp_error(mcp_id_of(request), MCP_UNSUPPORTED_VERSION,
                  "this protocol version is not served; use %s, or `initialize` for %s to %s",
                  names[MCP_2026_07_28], names[MCP_2024_11_05], names[MCP_2025_11_25]);
    json_object_set_new(json_object_get(*refusal, "error"), "data",
                        json_pack("{soso*}", "supported", mcp_stateless_versions(), "requested",
                                  json_string(version)));
    return false;
}

bool mcp_check_stateless(const json_t *request, const mcp_headers *headers, json_t **refusal)
{
    const char *version = mcp_name_in(meta_of(request), MCP_META("protocolVersion"));
    const char *method = text_of(request, "method");
    bool reads = same_text(method, "resources/read");
    const char *name = text_of(json_object_get(request, "params"), reads ? "uri" : "name");
    bool is_named =
        name && (reads || same_text(method, "tools/call") || same_text(method, "prompts/get"));

    if (!version && headers && headers->version &&
        !same_text(headers->version, names[MCP_2026_07_28]))
        return refuse_version(request, headers->version, refusal);
    if (!version || !json_is_object(mcp_capabilities_in(request))) {
        *refusal = mcp_error(mcp_id_of(request), MCP_INVALID_PARAMS, "`_meta` needs %s and %s",
                             MCP_META("protocolVersion"), MCP_META("clientCapabilities"));
        return false;
    }
    if (headers && !same_text(headers->version, version))
        return refuse_header(request, "MCP-Protocol-Version", MCP_META("protocolVersion"), refusal);
    if (!same_text(version, names[MCP_2026_07_28]))
        return refuse_version(request, version, refusal);
    if (headers && !same_text(headers->method, method))
        return refuse_header(request, "Mcp-Method", "method", refusal);
    if (headers && is_named && !header_says(headers->name, name))
        return refuse_header(request, "Mcp-Name", reads ? "params.uri" : "params.name", refusal);
    return true;
}

/* The methods, and which revisions have them. What they say comes from the library. */
#include "server/mcp/approval.h"
#include "server/mcp/dispatch.h"

/* Lists change only with the server's options, but they differ from key to key. */
enum { LIST_TTL_MS = 5 * 60 * 1000 };

json_t *method_server_info(void)
{
    return json_pack("{ssss}", "name", "mempin", "version", mempin_version());
}

static json_t *capabilities(void)
{
    return json_pack("{s{}s{}}", "tools", "prompts");
}

/* For questions whose result has a member of the same name. */
static json_t *ask_for(const mcp_dispatch *dispatch, const char *topic)
{
    json_t *result = client_answer(dispatch->channel.client, json_pack("{ss}", "ask", topic), NULL);
    json_t *member = json_incref(json_object_get(result, topic));
    json_decref(result);
    return member;
}

static void answer_for_cache(mcp_dispatch *dispatch, const json_t *request, json_t *result)
{
    if (dispatch->is_stateless &&
        (json_object_set_new(result, "ttlMs", json_integer(LIST_TTL_MS)) != 0 ||
         json_object_set_new(result, "cacheScope", json_string("private")) != 0)) {
        json_decref(result);
        result = NULL;
    }
    dispatch_answer(dispatch, request, result);
}

static void initialize(mcp_dispatch *dispatch, const json_t *request)
{
    const json_t *params = json_object_get(request, "params");
    if (!text_of(params, "protocolVersion")) {
        dispatch_reply(dispatch, mcp_error(mcp_id_of(request), MCP_INVALID_PARAMS,
                                           "`initialize` needs a `protocolVersion`"));
        return;
    }
    mcp_revision revision = mcp_revision_agree(mcp_name_in(params, "protocolVersion"));
    dispatch->peer->revision = revision;
    dispatch->peer->can_elicit = revision >= MCP_2025_06_18 &&
                                 approval_can_be_asked(json_object_get(params, "capabilities"));
    dispatch_answer(dispatch, request,
                    json_pack("{sssososo}", "protocolVersion", mcp_revision_name(revision),
                              "capabilities", capabilities(), "serverInfo", method_server_info(),
                              "instructions", ask_for(dispatch, "instructions")));
}

static void discover(mcp_dispatch *dispatch, const json_t *request)
{
    answer_for_cache(dispatch, request,
                     json_pack("{sososo}", "supportedVersions", mcp_stateless_versions(),
                               "capabilities", capabilities(), "instructions",
                               ask_for(dispatch, "instructions")));
}

static void ping(mcp_dispatch *dispatch, const json_t *request)
{
    dispatch_answer(dispatch, request, json_object());
}

static void list_tools(mcp_dispatch *dispatch, const json_t *request)
{
    answer_for_cache(dispatch, request, json_pack("{so}", "tools", ask_for(dispatch, "tools")));
}

static void list_prompts(mcp_dispatch *dispatch, const json_t *request)
{
    answer_for_cache(dispatch, request, json_pack("{so}", "prompts", ask_for(dispatch, "prompts")));
}

static void get_prompt(mcp_dispatch *dispatch, const json_t *request)
{
    json_t *name = json_object_get(json_object_get(request, "params"), "name");
    json_t *error = NULL;
    json_t *prompt = client_answer(dispatch->channel.client,
                                   json_pack("{sssO}", "ask", "prompt", "name", name), &error);
    if (prompt)
        dispatch_answer(dispatch, request, prompt);
    else
        dispatch_fail(dispatch, request, error);
    json_decref(error);
}

typedef enum { WITH_INITIALIZE = 1, STATELESS = 2, ALWAYS = WITH_INITIALIZE | STATELESS } eras;

static const struct {
    const char *name;
    void (*perform)(mcp_dispatch *dispatch, const json_t *request);
    eras eras;
    bool needs_name;
} methods[] = {
    {"tools/call", call_start, ALWAYS, true},
    {"tools/list", list_tools, ALWAYS, false},
    {"prompts/get", get_prompt, ALWAYS, true},
    {"prompts/list", list_prompts, ALWAYS, false},
    {"initialize", initialize, WITH_INITIALIZE, false},
    {"ping", ping, WITH_INITIALIZE, false},
    {"server/discover", discover, STATELESS, false},
};

void method_perform(mcp_dispatch *dispatch, const json_t *request)
{
    eras era = dispatch->is_stateless ? STATELESS : WITH_INITIALIZE;
    for (size_t i = 0; i < COUNT(methods); i++) {
        if (!(methods[i].eras & era) || !same_text(methods[i].name, mcp_name_in(request, "method")))
            continue;
        dispatch->outcome.method = methods[i].name;
        if (methods[i].needs_name && !text_of(json_object_get(request, "params"), "name"))
            dispatch_reply(dispatch, mcp_error(mcp_id_of(request), MCP_INVALID_PARAMS,
                                               "`%s` needs a `name`", methods[i].name));
        else
            methods[i].perform(dispatch, request);
        return;
    }
    dispatch_reply(dispatch,
                   mcp_error(mcp_id_of(request), MCP_METHOD_NOT_FOUND,
                             "there is no such method here; this server has tools and prompts"));
    if (dispatch->is_stateless)
        dispatch->outcome.verdict = MCP_NO_METHOD;
}

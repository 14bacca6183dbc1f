/* The methods, and which revisions have them. What they say comes from the library. */
#include "server/mcp/approval.h"
#include "server/mcp/dispatch.h"

/* Lists change only with the server's options, but they differ from key to key. */
enum { LIST_TTL_MS = 5 * 60 * 1000 };

#define PROFILE_URI "memory://profile"

json_t *method_server_info(void)
{
    return json_pack("{ssss}", "name", "mempin", "version", mempin_version());
}

/* For questions whose result has a member of the same name. */
static json_t *ask_for(const mcp_dispatch *dispatch, const char *topic)
{
    json_t *result = client_answer(dispatch->channel.client, json_pack("{ss}", "ask", topic), NULL);
    json_t *member = json_incref(json_object_get(result, topic));
    json_decref(result);
    return member;
}

static bool has_profile(const mcp_dispatch *dispatch)
{
    return json_is_true(ask_for(dispatch, "has_profile"));
}

static json_t *capabilities(const mcp_dispatch *dispatch)
{
    return has_profile(dispatch) ? json_pack("{s{}s{}s{}}", "tools", "prompts", "resources")
                                 : json_pack("{s{}s{}}", "tools", "prompts");
}

static void answer_for(mcp_dispatch *dispatch, const json_t *request, json_t *result, int ttl_ms)
{
    if (dispatch->is_stateless &&
        (json_object_set_new(result, "ttlMs", json_integer(ttl_ms)) != 0 ||
         json_object_set_new(result, "cacheScope", json_string("private")) != 0)) {
        json_decref(result);
        result = NULL;
    }
    dispatch_answer(dispatch, request, result);
}

static void answer_for_cache(mcp_dispatch *dispatch, const json_t *request, json_t *result)
{
    answer_for(dispatch, request, result, LIST_TTL_MS);
}

/* A store that cannot be read must not keep a client from starting. */
static json_t *instructions(const mcp_dispatch *dispatch, const json_t *profile)
{
    json_t *usual = ask_for(dispatch, "instructions");
    const char *facts = text_of(profile, "text");
    if (!usual || !facts || !*facts)
        return usual;
    json_t *both = json_sprintf("%s\n\n%s", json_string_value(usual), facts);
    json_decref(usual);
    return both;
}

static void with_profile(mcp_dispatch *dispatch, const json_t *request, call_answer *answer)
{
    if (has_profile(dispatch))
        call_read_profile(dispatch, request, answer);
    else
        answer(dispatch, request, NULL, NULL);
}

static void end_initialize(mcp_dispatch *dispatch, const json_t *request, const json_t *profile,
                           const json_t *error)
{
    (void)error;
    dispatch_answer(dispatch, request,
                    json_pack("{sssososo}", "protocolVersion",
                              mcp_revision_name(dispatch->peer->revision), "capabilities",
                              capabilities(dispatch), "serverInfo", method_server_info(),
                              "instructions", instructions(dispatch, profile)));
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
    with_profile(dispatch, request, end_initialize);
}

/* What holds a profile is not to be cached, since a fact in it may be forgotten. */
static void end_discover(mcp_dispatch *dispatch, const json_t *request, const json_t *profile,
                         const json_t *error)
{
    answer_for(dispatch, request,
               json_pack("{sososo}", "supportedVersions", mcp_stateless_versions(), "capabilities",
                         capabilities(dispatch), "instructions", instructions(dispatch, profile)),
               profile || error ? 0 : LIST_TTL_MS);
}

static void discover(mcp_dispatch *dispatch, const json_t *request)
{
    with_profile(dispatch, request, end_discover);
}

static void list_resources(mcp_dispatch *dispatch, const json_t *request)
{
    answer_for_cache(dispatch, request,
                     has_profile(dispatch)
                         ? json_pack("{s[{ssssssssss}]}", "resources", "uri", PROFILE_URI, "name",
                                     "profile", "title", "Profile", "description",
                                     "The standing and the newest facts about the user.",
                                     "mimeType", "text/plain")
                         : json_pack("{s[]}", "resources"));
}

static void list_templates(mcp_dispatch *dispatch, const json_t *request)
{
    answer_for_cache(dispatch, request, json_pack("{s[]}", "resourceTemplates"));
}

static void end_read(mcp_dispatch *dispatch, const json_t *request, const json_t *profile,
                     const json_t *error)
{
    if (profile)
        answer_for(dispatch, request,
                   json_pack("{s[{sssssO}]}", "contents", "uri", PROFILE_URI, "mimeType",
                             "text/plain", "text", json_object_get(profile, "text")),
                   0);
    else
        dispatch_fail(dispatch, request, error);
}

static void read_resource(mcp_dispatch *dispatch, const json_t *request)
{
    enum { NO_SUCH_RESOURCE = -32002 };
    if (has_profile(dispatch) &&
        same_text(mcp_name_in(json_object_get(request, "params"), "uri"), PROFILE_URI))
        call_read_profile(dispatch, request, end_read);
    else
        dispatch_reply(dispatch,
                       mcp_error(mcp_id_of(request),
                                 dispatch->is_stateless ? MCP_INVALID_PARAMS : NO_SUCH_RESOURCE,
                                 "there is no such resource; see `resources/list`"));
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
    {"resources/read", read_resource, ALWAYS, false},
    {"resources/list", list_resources, ALWAYS, false},
    {"resources/templates/list", list_templates, ALWAYS, false},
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
    dispatch_reply(
        dispatch,
        mcp_error(mcp_id_of(request), MCP_METHOD_NOT_FOUND,
                  "there is no such method here; this server has tools, prompts and resources"));
    if (dispatch->is_stateless)
        dispatch->outcome.verdict = MCP_NO_METHOD;
}

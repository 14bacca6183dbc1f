/* The requests that wait for the library. A tool's call is first run unapproved, so only the
 * library says which need a person, and nobody is asked about one whose arguments would fail. */
#include <stdlib.h>

#include "server/mcp/approval.h"
#include "server/mcp/dispatch.h"

/* Counted against the allowance for each call, besides its request. */
enum { CALL_COST = 16 * 1024 };

/* Nobody would read more, and wording it would hold up every other client. */
enum { MAX_SHOWN = 256 * 1024 };

#define TOO_LONG "Its arguments are over 256 KiB, which is too long to show them; send less."
#define CANNOT_ASK "This client has no way to ask for it: it does not support elicitation."
#define WITHHELD "The user was asked, and did not approve."
#define UNANSWERED "The user gave no answer."
#define UNRECORDED "The user approved, but that could not be recorded, so nothing was done."

typedef struct {
    srv_link link;
    mcp_dispatch *dispatch; /* NULL once cancelled, while the library winds it up. */
    json_t *request;
    size_t cost;
    uint64_t running;    /* The library's id for it, or 0. */
    json_int_t question; /* The id of the request that it waits on, or 0. */
    json_t *refusal;     /* Its result unless it is approved. */
    json_t *wording;     /* What a person was asked, while their approval is being used up. */
    call_answer *answer; /* Unless it is a tool's. */
} call;

static json_t *param_of(const call *c, const char *name)
{
    return json_object_get(json_object_get(c->request, "params"), name);
}

static void call_free(call *c)
{
    json_decref(c->request);
    json_decref(c->refusal);
    json_decref(c->wording);
    free(c);
}

static void end(call *c)
{
    mcp_dispatch *dispatch = c->dispatch;
    *dispatch->channel.allowance += c->cost;
    list_remove(&dispatch->calls, &c->link);
    c->dispatch = NULL;
    if (c->running)
        calls_cancel(dispatch->channel.calls, c->running);
    else
        call_free(c);
    dispatch_release(dispatch);
}

/* Takes `result`. */
static void end_with(call *c, json_t *result)
{
    dispatch_answer(c->dispatch, c->request, result);
    end(c);
}

static void end_with_error(call *c, const json_t *error)
{
    dispatch_fail(c->dispatch, c->request, error);
    end(c);
}

static const char *text_in(const json_t *result)
{
    return text_of(json_array_get(json_object_get(result, "content"), 0), "text");
}

/* Takes `text`. */
static json_t *failure(json_t *text)
{
    return json_pack("{s[{ssso}]sb}", "content", "type", "text", "text", text, "isError", true);
}

static void end_unapproved(call *c, const char *why)
{
    end_with(c, failure(json_sprintf("%s %s", text_in(c->refusal), why)));
}

/* The library's sentence for the model, with the store's own words taken out of it. */
static json_t *without_detail(const json_t *result, const json_t *error)
{
    const char *text = text_in(result), *detail = strstr(text, error_message(error));
    json_t *shown = error_for_others(error);
    json_t *words = detail
                        ? json_sprintf("%.*s%s%s", (int)(detail - text), text, error_message(shown),
                                       detail + strlen(error_message(error)))
                        : json_sprintf("Error: %s.", error_message(shown));
    json_decref(shown);
    return failure(words);
}

static void on_done(void *context, json_t *result, json_t *error);

static void run(call *c, bool is_approved)
{
    const mcp_channel *channel = &c->dispatch->channel;
    json_t *request = json_pack("{sOsO*sbsb}", "tool", param_of(c, "name"), "args",
                                param_of(c, "arguments"), "approved", is_approved, "raw", true);
    c->running = calls_start(channel->calls, channel->client, request, on_done, c);
    if (!c->running)
        end_with_error(c, NULL);
}

static void go_on(call *c, approval answer)
{
    c->question = 0;
    if (answer == APPROVAL_GIVEN)
        run(c, true);
    else
        end_unapproved(c, answer == APPROVAL_WITHHELD ? WITHHELD : UNANSWERED);
}

/* Takes `message`, which has a `method` and `params`. */
static bool send_to_client(const mcp_dispatch *dispatch, json_t *message, json_int_t id)
{
    bool is_whole = json_object_set_new(message, "jsonrpc", json_string("2.0")) == 0 &&
                    (!id || json_object_set_new(message, "id", json_integer(id)) == 0);
    if (is_whole)
        dispatch->channel.send(dispatch->channel.context, message);
    json_decref(message);
    return is_whole;
}

static void ask_and_wait(call *c, const json_t *message)
{
    c->question = ++c->dispatch->peer->last_question;
    if (!send_to_client(c->dispatch, approval_question(message), c->question))
        end_with_error(c, NULL);
}

static void end_unrecorded(call *c, const json_t *error)
{
    const mcp_channel *channel = &c->dispatch->channel;
    if (channel->log_error)
        channel->log_error(channel->context, error);
    end_unapproved(c, UNRECORDED);
}

static void on_approval_used(void *context, json_t *result, json_t *error)
{
    call *c = context;
    c->running = 0;
    if (!c->dispatch)
        call_free(c);
    else if (result)
        run(c, true);
    else if (same_text(error_code(error), "conflict"))
        end_with(c, approval_required(c->wording, c->dispatch->channel.secret));
    else
        end_unrecorded(c, error);
}

/* Before the call runs, so that of any number of repeats, to any servers, only one does. */
static void use_approval(call *c, const json_t *message)
{
    const mcp_channel *channel = &c->dispatch->channel;
    json_t *request =
        json_pack("{sss{sO}}", "op", "use_approval", "args", "token", param_of(c, "requestState"));
    c->wording = json_incref((json_t *)message);
    c->running = calls_start(channel->calls, channel->approvals, request, on_approval_used, c);
    if (!c->running)
        end_with_error(c, NULL);
}

static void ask_by_result(call *c, const json_t *message)
{
    const char *secret = c->dispatch->channel.secret;
    approval answer = approval_in_repeat(json_object_get(c->request, "params"), message, secret);
    if (answer == APPROVAL_NONE)
        end_with(c, approval_required(message, secret));
    else if (answer == APPROVAL_GIVEN)
        use_approval(c, message);
    else
        go_on(c, answer);
}

static void seek_approval(call *c)
{
    const mcp_dispatch *dispatch = c->dispatch;
    bool can_ask = dispatch->is_stateless ? approval_can_be_asked(mcp_capabilities_in(c->request))
                                          : dispatch->peer->can_elicit;
    if (!can_ask || !(dispatch->may_ask || dispatch->is_stateless)) {
        end_unapproved(c, can_ask ? UNANSWERED : CANNOT_ASK);
        return;
    }
    if (mcp_weight_of(param_of(c, "arguments")) > MAX_SHOWN) {
        end_unapproved(c, TOO_LONG);
        return;
    }
    json_t *error = NULL;
    json_t *wording =
        client_answer(dispatch->channel.client,
                      json_pack("{sssOsO*}", "ask", "approval", "tool", param_of(c, "name"), "args",
                                param_of(c, "arguments")),
                      &error);
    if (wording)
        (dispatch->is_stateless ? ask_by_result
                                : ask_and_wait)(c, json_object_get(wording, "message"));
    else
        end_with_error(c, error);
    json_decref(wording);
    json_decref(error);
}

static void take_result(call *c, json_t *result)
{
    const mcp_channel *channel = &c->dispatch->channel;
    json_t *error = json_incref(json_object_get(result, "error"));
    json_object_del(result, "error");
    if (same_text(text_of(error, "code"), "unknown_tool")) {
        end_with_error(c, error);
    } else if (same_text(text_of(error, "code"), "approval_required") && !c->refusal) {
        c->refusal = json_incref(result);
        seek_approval(c);
    } else if (channel->log_error && error_is_the_stores(error)) {
        channel->log_error(channel->context, error);
        end_with(c, without_detail(result, error));
    } else {
        end_with(c, json_incref(result));
    }
    json_decref(error);
}

static void on_done(void *context, json_t *result, json_t *error)
{
    call *c = context;
    c->running = 0;
    if (!c->dispatch)
        call_free(c);
    else if (result)
        take_result(c, result);
    else
        end_with_error(c, error);
}

/* NULL if the caller has too many open, or memory has run out. */
static call *open_call(mcp_dispatch *dispatch, const json_t *request)
{
    size_t cost = CALL_COST + mcp_weight_of(request);
    call *c = cost <= *dispatch->channel.allowance ? malloc(sizeof *c) : NULL;
    if (!c)
        return NULL;
    *c = (call){.dispatch = dispatch, .request = json_incref((json_t *)request), .cost = cost};
    *dispatch->channel.allowance -= cost;
    dispatch->holders++;
    list_append(&dispatch->calls, &c->link);
    return c;
}

void call_start(mcp_dispatch *dispatch, const json_t *request)
{
    call *c = open_call(dispatch, request);
    if (c)
        run(c, false);
    else
        dispatch_answer(
            dispatch, request,
            failure(json_string("Error: the call failed (rate_limited): too many calls are "
                                "open at once; wait for some to end, and try again.")));
}

static void on_profile(void *context, json_t *result, json_t *error)
{
    call *c = context;
    c->running = 0;
    if (!c->dispatch) {
        call_free(c);
        return;
    }
    const mcp_channel *channel = &c->dispatch->channel;
    bool is_private = error && channel->log_error && error_is_the_stores(error);
    json_t *shown = is_private ? error_for_others(error) : json_incref(error);
    if (is_private)
        channel->log_error(channel->context, error);
    c->answer(c->dispatch, c->request, result, shown);
    json_decref(shown);
    end(c);
}

void call_read_profile(mcp_dispatch *dispatch, const json_t *request, call_answer *answer)
{
    const mcp_channel *channel = &dispatch->channel;
    call *c = open_call(dispatch, request);
    if (!c) {
        answer(dispatch, request, NULL, NULL);
        return;
    }
    c->answer = answer;
    c->running = calls_start(channel->calls, channel->client, json_pack("{ss}", "op", "profile"),
                             on_profile, c);
    if (!c->running)
        on_profile(c, NULL, NULL);
}

/* So that the client can take the question off the screen. */
static void withdraw_question(const call *c)
{
    if (c->question)
        send_to_client(c->dispatch,
                       json_pack("{sss{sI}}", "method", "notifications/cancelled", "params",
                                 "requestId", c->question),
                       0);
}

static void cancel(call *c)
{
    withdraw_question(c);
    end(c);
}

static void stop_waiting(call *c)
{
    withdraw_question(c);
    if (c->question)
        go_on(c, APPROVAL_NONE);
}

static void each_call(mcp_dispatch *dispatch, void (*visit)(call *c))
{
    dispatch->holders++;
    for (srv_link *link = dispatch->calls.first, *next; link; link = next) {
        next = link->next;
        visit(LIST_MEMBER(link, call, link));
    }
    dispatch_release(dispatch);
}

void mcp_dispatch_cancel(mcp_dispatch *dispatch)
{
    each_call(dispatch, cancel);
}

void mcp_dispatch_stop_asking(mcp_dispatch *dispatch)
{
    dispatch->may_ask = false;
    each_call(dispatch, stop_waiting);
}

static call *find(const mcp_peer *peer, bool (*has)(const call *c, const json_t *id),
                  const json_t *id)
{
    for (srv_link *dispatch = peer->dispatches.first; dispatch; dispatch = dispatch->next) {
        srv_link *link = LIST_MEMBER(dispatch, mcp_dispatch, link)->calls.first;
        for (; link; link = link->next) {
            if (has(LIST_MEMBER(link, call, link), id))
                return LIST_MEMBER(link, call, link);
        }
    }
    return NULL;
}

static bool has_id(const call *c, const json_t *id)
{
    return json_equal(mcp_id_of(c->request), id);
}

static bool has_question(const call *c, const json_t *id)
{
    return c->question && c->question == json_integer_value(id);
}

void call_cancel_by_id(mcp_peer *peer, const json_t *id)
{
    call *c = find(peer, has_id, id);
    if (c)
        cancel(c);
}

void call_take_answer(mcp_peer *peer, const json_t *response)
{
    call *c = find(peer, has_question, mcp_id_of(response));
    if (c)
        go_on(c, approval_in_answer(json_object_get(response, "result")));
}

/* `session_context`, for a coding agent's hook. Such a host sends again by itself all that it was
 * given, and all of the session's turns since its prompt was last emptied. So nothing is replayed
 * here, and the thread's record is `{since?, profile?, blocks: {all: {lines}}}`. */
#include "call/recall.h"
#include "chat/dialogue.h"
#include "chat/given.h"
#include "chat/utterance.h"
#include "tools/block.h"

/* The record's lines are checked again for every prompt, so their number is bounded. */
enum { MOST_LINES = 200 };

static json_t *given_lines(const mp_call *call)
{
    return json_object_get(json_object_get(json_object_get(call->given, "blocks"), "all"), "lines");
}

/* If the record could not be kept, some lines will come twice. */
static mp_step after_keeping(mp_call *call, bool succeeded)
{
    (void)succeeded;
    return mp_call_finish(call, json_incref(call->first.result));
}

/* Takes over `text`. */
static mp_step give(mp_call *call, json_t *text, bool has_changed)
{
    call->first.result = json_pack("{s:o}", "text", text);
    return call->first.result && has_changed
               ? mp_recall_ask_store(call, "to_keep", json_incref(call->given), after_keeping)
               : mp_call_finish(call, json_incref(call->first.result));
}

static mp_step give_profile(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    json_t *lines = mp_recall_profile_lines(call, json_object_get(call->task.result, "items"));
    return give(call, mp_json_put(call->given, "profile", lines) ? mp_profile_frame(lines) : NULL,
                true);
}

static mp_step give_block(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    json_t *all = given_lines(call);
    json_t *lines = mp_recall_block_lines(call, json_object_get(call->task.result, "items"));
    json_t *text = lines && json_array_extend(all, lines) == 0 ? mp_block_frame(lines) : NULL;
    while (json_array_size(all) > MOST_LINES)
        json_array_remove(all, 0);
    json_decref(lines);
    return give(call, text, json_string_length(text) > 0);
}

/* A line whose memory has changed has no text, and so that memory may be given again. */
static bool hold(void *held, json_t *line)
{
    return !json_object_get(line, "text") || json_array_append(held, line) == 0;
}

static mp_step search(mp_call *call)
{
    mp_span query = mp_json_span(call->dialogue, "query");
    if (!query.size || mp_utterance_of(query).is_small_talk)
        return give(call, json_string(""), false);
    json_t *held = json_array();
    bool ok =
        mp_json_put(call->dialogue, "held", held) && mp_given_visit(call->given, hold, held) &&
        mp_json_put(call->dialogue, "session",
                    json_pack("{s:O,s:I}", "thread", json_object_get(call->first.args, "thread"),
                              "since", (json_int_t)mp_json_int(call->given, "since")));
    return ok ? mp_recall_search(call, give_block) : mp_call_finish(call, NULL);
}

static mp_step go_on(mp_call *call, json_t *record, mp_time since)
{
    call->given = json_incref(record);
    if (!given_lines(call)) {
        json_decref(call->given);
        call->given =
            json_pack("{s:I,s:{s:{s:[]}}}", "since", (json_int_t)since, "blocks", "all", "lines");
    }
    if (!call->given)
        return mp_call_finish(call, NULL);
    if (call->dialogue)
        return search(call);
    if (json_object_get(call->given, "profile"))
        return give(call, json_string(""), false);
    return mp_call_perform_named(
        call, "profile", json_pack("{s:s}", "domain", mp_recall_domain(call)), give_profile);
}

static mp_step after_loading(mp_call *call, bool succeeded)
{
    return succeeded ? go_on(call, json_object_get(call->task.result, "record"), 0)
                     : MP_STEP_FAILED;
}

mp_step mp_session_context_start(mp_call *call)
{
    mp_call_set_task_aside(call);
    call->task_is_running = false;
    const json_t *messages = json_object_get(call->first.args, "messages");
    if (messages && !(call->dialogue = mp_dialogue_read(messages, &call->err)))
        return MP_STEP_FAILED;
    return mp_json_flag(call->first.args, "restart")
               ? go_on(call, NULL, call->first.now)
               : mp_recall_ask_store(call, "cached", NULL, after_loading);
}

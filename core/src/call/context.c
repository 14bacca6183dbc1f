/* `context` and `profile`. A context takes up the conversation's record, adds the profile and the
 * last message's block if it lacks them, and keeps it for the next call. */
#include "call/recall.h"
#include "chat/dialogue.h"
#include "chat/given.h"
#include "chat/message.h"
#include "chat/utterance.h"
#include "tools/block.h"

static bool is_own(const mp_call *call)
{
    return !call->config->target.backend->service;
}

static const json_t *messages_of(const mp_call *call)
{
    return json_object_get(call->first.args, "messages");
}

static size_t user_count(const mp_call *call)
{
    return json_array_size(json_object_get(call->dialogue, "users"));
}

mp_step mp_recall_ask_store(mp_call *call, const char *key, json_t *record, mp_continuation *then)
{
    json_t *args = json_pack("{s:s,s:O*}", "domain", mp_recall_domain(call), "thread",
                             json_object_get(call->first.args, "thread"));
    mp_step step = mp_call_perform_named(call, "context", args, then);
    call->task.op = MP_OP_GIVEN;
    bool ok = step != MP_STEP_NEXT || !record || json_object_set(call->task.args, key, record) == 0;
    json_decref(record);
    return ok ? step : mp_call_finish(call, NULL);
}

/* The block of a message, or "" if the application has stored the message with it. */
static json_t *block_for(const mp_call *call, const json_t *user, const json_t *lines)
{
    json_t *block = mp_block_frame(lines);
    mp_buf sent = {0};
    if (user && json_string_length(block))
        mp_message_add_text(&sent,
                            json_array_get(messages_of(call), (size_t)mp_json_int(user, "index")));
    if (sent.failed || (sent.size && memmem(sent.data, sent.size, json_string_value(block),
                                            json_string_length(block)))) {
        json_decref(block);
        block = sent.failed ? NULL : json_string("");
    }
    mp_buf_free(&sent);
    return block;
}

static bool add_earlier(const mp_call *call, json_t *result)
{
    const json_t *users = json_object_get(call->dialogue, "users");
    bool ok = true;
    for (size_t i = 0; ok && i + 1 < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);
        json_t *block = block_for(call, user, mp_given_lines(call->given, user));
        ok = block && (!json_string_length(block) ||
                       mp_json_push(json_object_get(result, "earlier"),
                                    json_pack("{s:O,s:O}", "index", json_object_get(user, "index"),
                                              "text", block)));
        json_decref(block);
    }
    int64_t cut = mp_given_cut(call->given, call->dialogue);
    return ok && (!cut || mp_json_put(result, "reasoning_from", json_integer(cut)));
}

static bool explain(const mp_call *call, const json_t *lines, json_t *result)
{
    json_t *query = json_object_get(call->dialogue, "query");
    return mp_json_put(result, "query",
                       query ? mp_target_redact(&call->config->target, query) : json_string("")) &&
           mp_json_put(result, "lines", mp_recall_explained(call, lines, false)) &&
           mp_json_put(result, "profile_lines",
                       mp_recall_explained(call, json_object_get(call->given, "profile"), true));
}

static json_t *describe(const mp_call *call, const json_t *lines, const json_t *found)
{
    const json_t *last =
        json_array_get(json_object_get(call->dialogue, "users"), user_count(call) - 1);
    json_t *result = json_pack(
        "{s:o,s:o,s:[],s:O*,s:o,s:b,s:O*}", "text", block_for(call, last, lines), "profile",
        mp_profile_frame(json_object_get(call->given, "profile")), "earlier", "message_index",
        json_object_get(last, "index"), "items", mp_recall_items(call, lines), "degraded",
        mp_json_flag(found, "degraded"), "loading", json_object_get(found, "loading"));
    return mp_json_keep_if(result && add_earlier(call, result) && explain(call, lines, result),
                           result);
}

static mp_step after_keeping(mp_call *call, bool succeeded)
{
    if (succeeded && mp_json_flag(call->task.result, "is_kept"))
        mp_recall_uncache(call);
    else
        mp_recall_cache(call, call->given);
    return mp_call_finish(call, json_incref(call->first.result));
}

/* Takes a line's memory out of the record. An own store reads it anew, and from a service only
 * those of the last block, in `kept`, are needed again. */
static bool drop_item(void *kept, json_t *line)
{
    size_t i = 0;
    while (i < json_array_size(kept) && json_array_get(kept, i) != line)
        i++;
    if (i == json_array_size(kept))
        json_object_del(line, "item");
    return true;
}

/* Takes over `lines`. `found` is the search's result, if there was one. */
static mp_step end_with(mp_call *call, json_t *lines, const json_t *found)
{
    if (mp_given_close(call->given, call->dialogue, json_incref(lines),
                       json_array_size(messages_of(call))))
        call->first.result = describe(call, lines, found);
    mp_given_visit(call->given, drop_item, is_own(call) ? NULL : lines);
    json_decref(lines);
    if (!call->first.result || !user_count(call))
        return mp_call_finish(call, json_incref(call->first.result));
    if (is_own(call) && json_object_get(call->first.args, "thread"))
        return mp_recall_ask_store(call, "to_keep", json_incref(call->given), after_keeping);
    if (is_own(call) || call->removals_at_start == *call->context->removals)
        mp_recall_cache(call, call->given);
    return mp_call_finish(call, json_incref(call->first.result));
}

static mp_step after_search(mp_call *call, bool succeeded)
{
    const json_t *found = call->task.result;
    return succeeded
               ? end_with(call, mp_recall_block_lines(call, json_object_get(found, "items")), found)
               : MP_STEP_FAILED;
}

static mp_step find_block(mp_call *call)
{
    json_t *again = mp_given_block(call->given, call->dialogue);
    mp_span query = mp_json_span(call->dialogue, "query");
    if (again || !query.size || mp_utterance_of(query).is_small_talk)
        return end_with(call, again ? json_incref(again) : json_array(), NULL);
    return mp_json_put(call->dialogue, "held", mp_given_held(call->given, call->dialogue))
               ? mp_recall_search(call, after_search)
               : mp_call_finish(call, NULL);
}

static mp_step after_profile(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    json_t *lines = mp_recall_profile_lines(call, json_object_get(call->task.result, "items"));
    return mp_json_put(call->given, "profile", lines) ? find_block(call)
                                                      : mp_call_finish(call, NULL);
}

static mp_step resume(mp_call *call, json_t *old)
{
    call->given = mp_given_resume(
        old, call->dialogue, json_object_get(call->first.args, "thread") != NULL, call->first.now);
    if (!call->given)
        return mp_call_finish(call, NULL);
    if (!call->config->target.profile_chars)
        json_object_del(call->given, "profile");
    else if (!json_object_get(call->given, "profile"))
        return mp_call_perform_named(
            call, "profile", json_pack("{s:s}", "domain", mp_recall_domain(call)), after_profile);
    return find_block(call);
}

static mp_step after_loading(mp_call *call, bool succeeded)
{
    return succeeded ? resume(call, json_object_get(call->task.result, "record")) : MP_STEP_FAILED;
}

mp_step mp_context_start(mp_call *call)
{
    mp_call_set_task_aside(call);
    call->task_is_running = false;
    call->removals_at_start = *call->context->removals;
    call->dialogue = messages_of(call)
                         ? mp_dialogue_read(messages_of(call), &call->err)
                         : mp_dialogue_of_query(json_object_get(call->first.args, "query"));
    if (!call->dialogue)
        return messages_of(call) ? MP_STEP_FAILED : mp_call_finish(call, NULL);
    json_t *cached = NULL;
    if (!mp_recall_find_cached(call, &cached))
        return mp_call_finish(call, NULL);
    if (is_own(call) &&
        (cached || (user_count(call) && json_object_get(call->first.args, "thread"))))
        return mp_recall_ask_store(call, "cached", cached, after_loading);
    mp_step step = resume(call, cached);
    json_decref(cached);
    return step;
}

static mp_step end_profile(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    json_t *lines = mp_recall_profile_lines(call, json_object_get(call->task.result, "items"));
    json_t *result = lines ? json_pack("{s:o,s:o}", "text", mp_profile_frame(lines), "items",
                                       mp_recall_items(call, lines))
                           : NULL;
    json_decref(lines);
    return mp_call_finish(call, result);
}

mp_step mp_profile_start(mp_call *call)
{
    return mp_call_run_task(call, end_profile);
}

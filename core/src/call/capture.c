/* `capture`: the end of a conversation becomes a write. An own store then finds what of it is new.
 * A service can tell that only by each turn's `ref`. */
#include "base/id.h"
#include "call/flow.h"
#include "chat/conversation.h"
#include "chat/secrets.h"

static mp_id extend(mp_id hash, const json_t *text)
{
    return mp_id_derive(hash, json_string_value(text), json_string_length(text));
}

/* A turn's ref is a hash of all that the user has said up to it, or of its id. So a retry finds the
 * turn stored, while a second "yes" later on is a turn of its own. */
static mp_id name_turn(mp_id start, mp_id *history, const json_t *turn)
{
    const json_t *text = json_object_get(turn, "text");
    const json_t *id = json_object_get(turn, "id");
    if (!mp_turn_is_users(turn))
        return extend(mp_id_derive(*history, "", 1), text);
    return *history = extend(id ? extend(start, id) : *history, text);
}

static bool list_turns(const mp_call *call, const json_t *conversation, json_t *items)
{
    const mp_task *task = &call->first;
    const json_t *turns = json_object_get(conversation, "turns");
    const json_t *thread = json_object_get(task->args, "thread");
    bool is_hosted = task->target->backend->service != NULL;
    /* With `verbatim_ids` refs span domains, and two users who say the same must not share one. */
    const char *domain = task->domain ? task->domain : MP_DEFAULT_DOMAIN;
    mp_id start = mp_id_derive_text((mp_id){{0}}, domain);
    start = thread ? extend(mp_id_derive(start, "", 1), thread) : start;
    mp_id history = start;
    for (size_t i = 0; i < json_array_size(turns); i++) {
        const json_t *turn = json_array_get(turns, i);
        mp_id_text name = mp_id_format(name_turn(start, &history, turn));
        /* A service charges for each write, and was sent the user's words at the loop's start. */
        bool was_sent =
            is_hosted && mp_turn_is_users(turn) && mp_json_flag(conversation, "is_under_way");
        if ((int64_t)i < mp_json_int(conversation, "end") || !mp_turn_has_words(turn) || was_sent)
            continue;
        if (!mp_json_push(items, json_pack("{s:O,s:s,s:s+,s:O*,s:O*}", "content",
                                           json_object_get(turn, "text"), "speaker",
                                           mp_turn_is_users(turn) ? "user" : "assistant", "ref",
                                           MP_CAPTURED_PREFIX, name.text, "thread",
                                           is_hosted ? NULL : thread, "timestamp",
                                           json_object_get(task->args, "timestamp"))))
            return false;
    }
    return true;
}

static bool user_gave_secret(const json_t *stored)
{
    for (size_t i = 0; i < json_array_size(stored); i++) {
        const json_t *turn = json_array_get(stored, i);
        if (mp_json_is(json_object_get(turn, "role"), "user") &&
            strstr(mp_json_span(turn, "text").start, MP_SECRET_MARK))
            return true;
    }
    return false;
}

/* The history too, so that no hash is made of a secret, and stored turns are known again. */
static bool redact(json_t *conversation, const json_t *stored)
{
    const json_t *turns = json_object_get(conversation, "turns");
    json_t *seen = json_array();
    bool ok = seen != NULL;
    for (size_t i = 0; ok && i < json_array_size(turns); i++) {
        json_t *turn = json_array_get(turns, i);
        const json_t *before = i ? json_array_get(turns, i - 1) : mp_json_last(stored);
        mp_span question = mp_json_span(mp_turn_is_users(turn) ? before : NULL, "text");
        ok = mp_json_put(turn, "text",
                         mp_redacted_after(json_object_get(turn, "text"), question, seen)) &&
             (mp_turn_is_users(turn) || !user_gave_secret(stored) ||
              mp_json_put(turn, "text", mp_redacted_blindly(json_object_get(turn, "text"))));
    }
    json_decref(seen);
    return ok;
}

/* Turns the write that has been admitted into an own store's step. */
static bool add_conversation(mp_call *call, json_t *conversation)
{
    mp_task *task = &call->task;
    if (task->target->backend->service || !json_array_size(json_object_get(task->args, "items")))
        return true;
    task->op = MP_OP_CAPTURE;
    return mp_json_put(task->args, "conversation", json_incref(conversation));
}

mp_step mp_capture_start(mp_call *call)
{
    mp_call_set_task_aside(call);
    const json_t *given = call->first.args;
    json_t *conversation = mp_conversation_read(json_object_get(given, "messages"),
                                                json_object_get(given, "answer"), &call->err);
    if (!conversation)
        return MP_STEP_FAILED;
    json_t *args = json_pack("{s:[],s:O*}", "items", "domain", json_object_get(given, "domain"));
    if (args && !((!call->config->target.redacts ||
                   redact(conversation, json_object_get(given, "stored"))) &&
                  list_turns(call, conversation, json_object_get(args, "items")))) {
        json_decref(args);
        args = NULL;
    }
    mp_step step = mp_call_perform_named(call, "write_many", args, mp_call_finish_as_task);
    call->task.is_for_user = true;
    if (step == MP_STEP_NEXT && !add_conversation(call, conversation))
        step = mp_call_finish(call, NULL);
    json_decref(conversation);
    return step;
}

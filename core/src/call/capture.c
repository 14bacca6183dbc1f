/* `capture`: stores a conversation's newest user turn and its final answer, once each. */
#include "base/id.h"
#include "base/text.h"
#include "call/flow.h"
#include "chat/spoken.h"

static mp_id extend(mp_id history, const json_t *text)
{
    return mp_id_derive(history, json_string_value(text), json_string_length(text));
}

/* A turn's ref is a hash of all that the user has said up to it. A retry or a regenerated answer
 * then finds the turn stored, while a second "yes" later on is a turn of its own. */
static bool add_turn(json_t *turns, const char *speaker, const json_t *said, mp_id history)
{
    mp_buf text = {0};
    mp_spoken_add(&text, json_string_value(said), json_string_length(said),
                  strcmp(speaker, "user") == 0 ? MP_BY_USER : MP_BY_MODEL);
    bool ok = !text.failed &&
              (mp_text_is_blank(mp_buf_text(&text), text.size) ||
               mp_json_push(turns, json_pack("{s:o,s:s,s:s+}", "content", mp_json_from_buf(&text),
                                             "speaker", speaker, "ref", MP_CAPTURED_PREFIX,
                                             mp_id_format(history).text)));
    mp_buf_free(&text);
    return ok;
}

static bool is_from_user(const json_t *message)
{
    return mp_json_is(json_object_get(message, "role"), "user");
}

static bool list_turns(const mp_task *task, json_t *turns, mp_error *err)
{
    const json_t *messages = json_object_get(task->args, "messages");
    const json_t *answer = json_object_get(task->args, "answer");
    const json_t *last = NULL;
    /* With `verbatim_ids` refs span domains, and two users who say the same must not share one. */
    const char *domain = task->domain ? task->domain : MP_DEFAULT_DOMAIN;
    mp_id history = mp_id_derive((mp_id){{0}}, domain, strlen(domain));
    for (size_t i = 0; i < json_array_size(messages); i++) {
        last = json_array_get(messages, i);
        if (!mp_json_text(last, "role") || !mp_json_text(last, "text"))
            return mp_fail(err, MP_INVALID_ARGUMENT,
                           "each of `messages` needs a `role` and a `text`");
        if (is_from_user(last))
            history = extend(history, json_object_get(last, "text"));
    }
    /* Later in a tool loop the last message is a tool's, and the user's is stored already. */
    bool ok =
        !is_from_user(last) || add_turn(turns, "user", json_object_get(last, "text"), history);
    mp_id reply = extend(mp_id_derive(history, "", 1), answer);
    return (ok && (!answer || add_turn(turns, "assistant", answer, reply))) || mp_no_memory(err);
}

mp_step mp_capture_start(mp_call *call)
{
    mp_call_set_task_aside(call);
    json_t *args =
        json_pack("{s:[],s:O*}", "items", "domain", json_object_get(call->first.args, "domain"));
    json_t *turns = json_object_get(args, "items");
    if (!args || !list_turns(&call->first, turns, &call->err)) {
        json_decref(args);
        return args ? MP_STEP_FAILED : mp_call_finish(call, NULL);
    }
    mp_step step = mp_call_perform_named(call, "write_many", args, mp_call_finish_as_task);
    call->task.is_for_user = true;
    return step;
}

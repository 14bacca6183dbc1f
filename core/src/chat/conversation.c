#include "chat/conversation.h"

#include "base/text.h"
#include "chat/message.h"
#include "chat/spoken.h"

static json_t *id_of(const json_t *message)
{
    json_t *id = json_object_get(message, "id");
    return json_is_integer(id) ? json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(id))
                               : json_incref(id);
}

/* A message with no words, such as a picture, keeps the answers around it apart. Beside another of
 * the user's it is left out, since a host may add one for a single call. */
static bool add_turn(json_t *turns, const json_t *message, bool is_user)
{
    mp_buf raw = {0};
    mp_buf text = {0};
    mp_message_add_text(&raw, message);
    mp_spoken_add(&text, mp_buf_text(&raw), raw.size, is_user ? MP_BY_USER : MP_BY_MODEL);
    text.failed |= raw.failed;
    if (mp_text_is_blank(mp_buf_text(&text), text.size))
        mp_buf_truncate(&text, 0);
    bool follows_user = is_user && mp_turn_is_users(mp_json_last(turns));
    /* The same words again, with no answer between, were resent after a failure. */
    bool is_resent = follows_user && !json_object_get(message, "id") &&
                     mp_json_is(json_object_get(mp_json_last(turns), "text"), mp_buf_text(&text));
    bool is_kept = !is_resent && (text.size || (is_user && !follows_user));
    if (is_kept && follows_user && !mp_turn_has_words(mp_json_last(turns)))
        json_array_remove(turns, json_array_size(turns) - 1);
    const json_t *id = json_object_get(message, "id");
    bool has_id = json_is_integer(id) || json_string_length(id);
    bool ok = !text.failed &&
              (!is_kept || (mp_json_push(turns, json_pack("{s:b,s:o}", "is_user", is_user, "text",
                                                          mp_json_from_buf(&text))) &&
                            (!has_id || mp_json_put(mp_json_last(turns), "id", id_of(message)))));
    mp_buf_free(&raw);
    mp_buf_free(&text);
    return ok;
}

/* Some hosts list the words that announce a call as a message of their own. */
static mp_role role_at(const json_t *messages, size_t at)
{
    mp_role role = mp_message_role(json_array_get(messages, at));
    const json_t *next = json_array_get(messages, at + 1);
    bool precedes_tool = next && mp_message_role(next) == MP_ROLE_TOOL &&
                         !json_equal(json_object_get(next, "role"),
                                     json_object_get(json_array_get(messages, at), "role"));
    return role == MP_ROLE_ANSWER && precedes_tool ? MP_ROLE_TOOL : role;
}

/* Sets `*last` to the role of the last message that takes part. */
static bool add_turns(json_t *turns, const json_t *messages, mp_role *last, mp_error *err)
{
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        if (!mp_message_check(message, err))
            return false;
        mp_role role = role_at(messages, i);
        *last = role == MP_ROLE_OTHER ? *last : role;
        if (role <= MP_ROLE_ANSWER && !add_turn(turns, message, role == MP_ROLE_USER))
            return mp_no_memory(err);
    }
    return true;
}

static size_t find_end(const json_t *turns)
{
    size_t end = json_array_size(turns);
    while (end && !mp_turn_is_users(json_array_get(turns, end - 1)))
        end--;
    while (end && mp_turn_is_users(json_array_get(turns, end - 1)))
        end--;
    return end;
}

json_t *mp_conversation_read(const json_t *messages, const json_t *answer, mp_error *err)
{
    json_t *turns = json_array();
    json_t *reply = json_pack("{s:O*}", "text", answer);
    json_t *conversation = NULL;
    mp_role last = MP_ROLE_USER;
    if (((turns && reply) || mp_no_memory(err)) && add_turns(turns, messages, &last, err)) {
        bool is_under_way = last == MP_ROLE_TOOL || (last == MP_ROLE_ANSWER && answer);
        if (add_turn(turns, reply, false))
            conversation = json_pack("{s:O,s:I,s:b}", "turns", turns, "end",
                                     (json_int_t)find_end(turns), "is_under_way", is_under_way);
        if (!conversation)
            mp_no_memory(err);
    }
    json_decref(turns);
    json_decref(reply);
    return conversation;
}

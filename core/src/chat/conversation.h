/* What was said in a list of messages: the user's words and the answers, and nothing else. */
#ifndef MP_CONVERSATION_H
#define MP_CONVERSATION_H

#include "base/json.h"

/* Gives `{turns, end, is_under_way}`. A turn is `{is_user, text, id?}`, and only the text of a user
 * who sent no words is blank. From `end` on, the turns are the user's since the last answer, and
 * then what was answered. It is under way if a model has been called for those messages before.
 *
 * With no `answer`, which may be NULL, a last message from the assistant is the answer. */
json_t *mp_conversation_read(const json_t *messages, const json_t *answer, mp_error *err);

static inline bool mp_turn_is_users(const json_t *turn)
{
    return mp_json_flag(turn, "is_user");
}

static inline bool mp_turn_has_words(const json_t *turn)
{
    return json_string_length(json_object_get(turn, "text")) > 0;
}

#endif

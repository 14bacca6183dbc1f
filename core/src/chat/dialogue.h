/* A list of messages as a model is about to read it. */
#ifndef MP_DIALOGUE_H
#define MP_DIALOGUE_H

#include "base/json.h"

/* Gives `{users, said, query?}`.
 *
 * `users` has `{index, key, chain, was_answered}` for each of the user's messages. A `key` names
 * the message among those of its thread, and a `chain` names all the conversation up to it. `said`
 * has the words of all the user's and the assistant's messages. `query` is what to recall for, if
 * anything. A recall adds `held`, the lines that the prompt has already: see given.h. For a coding
 * agent it adds `session`, as `{thread, since}`: the prompt has those turns too. */
json_t *mp_dialogue_read(const json_t *messages, mp_error *err);

/* The same for one message that stands alone, and has no `users`. `query` may be NULL. */
json_t *mp_dialogue_of_query(json_t *query);

/* Apart from ASCII case and the punctuation at their ends. Either may be NULL. */
bool mp_texts_say_the_same(const json_t *a, const json_t *b);

/* Whether one of `said` is that stored text, perhaps before its secrets were taken out. */
bool mp_dialogue_holds(const json_t *dialogue, const json_t *text);

#endif

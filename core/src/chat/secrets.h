/* Finds keys, tokens, private keys, card numbers and passwords in what people type. */
#ifndef MP_SECRETS_H
#define MP_SECRETS_H

#include "base/json.h"

#define MP_SECRET_MARK "[secret]"

/* What a model is told when a text that it saved had one. */
#define MP_SECRET_NOTICE                                                                           \
    "A password, key or card number in it was not stored: " MP_SECRET_MARK " stands in its place."

/* A new reference to the string with MP_SECRET_MARK for each secret, which is the same value if it
 * has none. NULL when memory has run out. Takes linear time. */
json_t *mp_redacted(json_t *text);

/* The same within a conversation, where a secret answers the `question` before it, or comes up
 * again unannounced. `seen` is an array that gathers them. */
json_t *mp_redacted_after(json_t *text, mp_span question, json_t *seen);

/* For the answer to a message whose secret is no longer known, and which it may repeat: every word
 * that could be a password is taken for one. */
json_t *mp_redacted_blindly(json_t *text);

/* Does so in place to the texts of a memory, a hit or a search, or of each in an array. Sets
 * `*was_changed`, which may be NULL. False when memory has run out. */
bool mp_redact_memory(json_t *memory, bool *was_changed);

/* The same for an array of strings. `was_changed` is not NULL. */
bool mp_redact_list(json_t *list, bool *was_changed);

/* mp_redact_memory() for a turn, whose content is read as by mp_redacted_after(). */
bool mp_redact_turn(json_t *turn, mp_span question, json_t *seen);

#endif

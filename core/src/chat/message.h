/* One message, in the shapes that providers and frameworks give it. */
#ifndef MP_MESSAGE_H
#define MP_MESSAGE_H

#include "base/json.h"

typedef enum {
    MP_ROLE_USER,
    MP_ROLE_ANSWER,
    MP_ROLE_TOOL, /* A call to a tool, with any words that announce it, or a tool's result. */
    MP_ROLE_OTHER,
} mp_role;

/* Fails unless it has a role, and a text or a content. */
bool mp_message_check(const json_t *message, mp_error *err);

mp_role mp_message_role(const json_t *message);

/* Appends its text, or its parts that are text with a line break between them. */
void mp_message_add_text(mp_buf *out, const json_t *message);

#endif

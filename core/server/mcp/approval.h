/* Asking a person through elicitation. `message` is the library's wording of the call, a string. */
#ifndef MCP_APPROVAL_H
#define MCP_APPROVAL_H

#include "server/members.h"

typedef enum { APPROVAL_NONE, APPROVAL_GIVEN, APPROVAL_WITHHELD } approval;

bool approval_can_be_asked(const json_t *capabilities);

/* The `method` and `params` of the request to the client. */
json_t *approval_question(const json_t *message);

/* From the client's result for that request, which may be NULL. */
approval approval_in_answer(const json_t *answer);

/* In the stateless revisions: the result that has the client ask and then repeat its call. */
json_t *approval_required(const json_t *message, const char *secret);

/* From the `params` of a repeated call. An answer counts only with the state that went out with
 * this very message in the last ten minutes, from any process that had this secret. The caller must
 * see to it that a state is used once. */
approval approval_in_repeat(const json_t *params, const json_t *message, const char *secret);

#endif

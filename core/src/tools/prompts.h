/* Words that pass through a person: a prompt that they pick, and a call that they approve.
 * Each function returns NULL when memory has run out. */
#ifndef MP_PROMPTS_H
#define MP_PROMPTS_H

#include "tools/definition.h"

json_t *mp_offer_prompts(const mp_offer *offer);

/* Also NULL, with `err` set, if there is none of that name. */
json_t *mp_offer_prompt(const mp_offer *offer, const json_t *name, mp_error *err);

/* `args` have been checked. Calls that differ in effect differ in their message. */
json_t *mp_approval_message(const mp_tool *tool, const json_t *args, const char *pin);

#endif

/* Which tools a client offers, and which calls to them a person must approve. */
#ifndef MP_POLICY_TOOLS_H
#define MP_POLICY_TOOLS_H

#include "policy/config.h"

/* Fills in `config->offer` from the options. */
bool mp_tools_choose(mp_config *config, mp_error *err);

/* `args` may be anything that a model sent, or NULL. */
bool mp_tool_needs_approval(const mp_config *config, const mp_tool *tool, const json_t *args);

/* Whether there are any arguments for which it does. */
bool mp_tool_may_need_approval(const mp_config *config, const mp_tool *tool);

/* Turns a model's call into its operation's arguments, or refuses it. */
json_t *mp_tool_admit(const mp_config *config, const mp_tool *tool, json_t *args, bool repaired,
                      bool approved, mp_error *err);

#endif

/* The options that say how to reach a hosted service. No refusal repeats a key, a header's value
 * or a URL, since refusals end up in logs. */
#ifndef MP_POLICY_SERVICE_H
#define MP_POLICY_SERVICE_H

#include "policy/config.h"

enum { MP_DEFAULT_TIMEOUT_MS = 10000 };

/* Fills in the hosted half of `config->target`. `given` is the options as they came, in which an
 * `api_key` that is present but null can still be told from one that is absent. */
bool mp_service_configure(mp_config *config, const json_t *given, mp_error *err);

#endif

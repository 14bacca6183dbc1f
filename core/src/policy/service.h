/* The options that say how to reach a hosted service. No refusal repeats a key, a header's value
 * or a URL, since refusals end up in logs. */
#ifndef MP_POLICY_SERVICE_H
#define MP_POLICY_SERVICE_H

#include "policy/config.h"
#include "policy/url.h"

enum { MP_DEFAULT_TIMEOUT_MS = 10000 };

/* Fills in the hosted half of `config->target`. `given` is the options as they came, in which an
 * `api_key` that is present but null can still be told from one that is absent. */
bool mp_service_configure(mp_config *config, const json_t *given, mp_error *err);

/* Afterwards, by the same rules, for a service beside the backend. `key` is "" for none. It gets
 * none of `headers`, which may hold another service's credentials. */
bool mp_service_configure_extra(mp_config *config, mp_target *target, const char *base_url,
                                size_t size, mp_plain_http http, const char *key, mp_error *err);

#endif

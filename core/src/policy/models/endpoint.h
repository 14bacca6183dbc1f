/* The settings that an embedder and an extractor share: how to reach an OpenAI-compatible API. */
#ifndef MP_POLICY_ENDPOINT_H
#define MP_POLICY_ENDPOINT_H

#include "policy/config.h"

typedef struct {
    mp_target *target;
    const char *route;        /* A `url` may end with it or not. */
    const mp_backend *azure;  /* The target's, where the URL has a version, */
    const char **api_version; /* which goes here. */
} mp_endpoint;

/* From `url`, `api_key` and `allow_http`. */
bool mp_endpoint_configure(mp_config *config, mp_endpoint endpoint, const json_t *settings,
                           mp_error *err);

/* Any string, since a prefix may be empty and its spaces count. "" if it is absent. */
bool mp_endpoint_read_text(const json_t *settings, const char *key, const char **text,
                           mp_error *err);

#endif

#ifndef MP_POLICY_EMBEDDER_H
#define MP_POLICY_EMBEDDER_H

#include "policy/config.h"

/* Reads the `embedder` option into `config->embedder`, if the backend has a use for it. */
bool mp_embedder_configure(mp_config *config, mp_error *err);

#endif

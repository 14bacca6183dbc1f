/* The `embedder` option for a model that runs in the process, and Hugging Face's variables. */
#ifndef MP_POLICY_LOCAL_MODEL_H
#define MP_POLICY_LOCAL_MODEL_H

#include "policy/config.h"

/* `given` is a pinned model's name, or has `local`. Looks whether the model is on the disk. */
bool mp_local_model_configure(mp_config *config, const json_t *given, mp_error *err);

/* For a client with no such option, which uses what the store last did, and downloads nothing. */
bool mp_local_model_allow_stored(mp_config *config, mp_error *err);

#endif

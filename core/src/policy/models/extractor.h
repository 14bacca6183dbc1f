#ifndef MP_POLICY_EXTRACTOR_H
#define MP_POLICY_EXTRACTOR_H

#include "policy/config.h"

/* Reads the option `extractor`, after the backend's own. */
bool mp_extractor_configure(mp_config *config, mp_error *err);

#endif

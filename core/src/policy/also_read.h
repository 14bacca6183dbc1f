#ifndef MP_ALSO_READ_H
#define MP_ALSO_READ_H

#include "policy/config.h"

/* Checks the option, and leaves in the target each of its domains but the pin, once. */
bool mp_also_read_configure(mp_config *config, bool repaired, mp_error *err);

#endif

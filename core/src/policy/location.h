/* Where an own store is. A choice that would lose memories without a word is refused. */
#ifndef MP_LOCATION_H
#define MP_LOCATION_H

#include "policy/config.h"

bool mp_location_choose(mp_config *config, mp_error *err);

#endif

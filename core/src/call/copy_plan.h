/* What the operations of a copy share with its plan. */
#ifndef MP_COPY_PLAN_H
#define MP_COPY_PLAN_H

#include "backends/backend.h"

/* Fails unless `end` can take part in bringing erasures along. */
bool mp_copy_check_pruning(const mp_target *end, mp_error *err);

#endif

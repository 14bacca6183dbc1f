#ifndef MP_BACKENDS_SEARCH_H
#define MP_BACKENDS_SEARCH_H

#include "backends/backend.h"

/* Whether it asks for everything, so that the step of `recent` does it. */
bool mp_search_lists_all(const mp_task *task);

/* Completes the result that either step has left. */
mp_step mp_search_finish(mp_task *task);

#endif

/* What the filters mean. Nothing else decides whether a memory matches. */
#ifndef MP_OWN_MATCH_H
#define MP_OWN_MATCH_H

#include "base/json.h"

/* `args` are a task's, in which `where` is a list of conditions: see policy/where.h. */
bool mp_filters_match(const json_t *args, const json_t *memory);

#endif

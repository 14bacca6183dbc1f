/* Maximal marginal relevance: trades a little relevance for hits that do not repeat each other. */
#ifndef MP_DIVERSITY_H
#define MP_DIVERSITY_H

#include "base/json.h"

/* How many hits to choose `limit` from. */
size_t mp_diversity_pool(size_t limit, double diversity);

/* Removes hits until `limit` are left. Their order and their scores stay as they are. */
bool mp_diversify(json_t *hits, size_t limit, double diversity, mp_error *err);

#endif

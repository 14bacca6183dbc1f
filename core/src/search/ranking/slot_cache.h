/* A connection's cache of all of a large domain's slots. With it, a search reads traits only if it
 * goes by time. */
#ifndef MP_SLOT_CACHE_H
#define MP_SLOT_CACHE_H

#include "search/ranking/scorer.h"

/* Whether the search can use the cache, once that has caught up with the domain. */
bool mp_slot_cache_expect(const mp_scorer *scorer, const mp_match_domain *domain);

/* Gives the whole domain as one range, which lasts until the connection's next search. It is empty
 * if the search must read the table instead. */
bool mp_slot_cache_load(const mp_scorer *scorer, const mp_match_domain *domain, mp_range *range);

#endif

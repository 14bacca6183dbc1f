/* An outline is all of a large domain's slots, kept by a connection. With one at hand, a search
 * reads no traits. */
#ifndef MP_OUTLINE_H
#define MP_OUTLINE_H

#include "search/ranking/scorer.h"

/* Whether the search can go by the outline, once that has caught up with the domain. */
bool mp_outline_expect(const mp_scorer *scorer, const mp_match_domain *domain);

/* Gives the whole domain as one run, which lasts until the connection's next search. It is empty if
 * the search must read the table instead. */
bool mp_outline_load(const mp_scorer *scorer, const mp_match_domain *domain, mp_run *run);

#endif

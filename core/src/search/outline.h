/* An outline is all of a large domain's slots, kept by a connection. With one at hand, a search
 * reads no traits and visits only what its terms reach. */
#ifndef MP_OUTLINE_H
#define MP_OUTLINE_H

#include "search/scorer.h"

/* Whether the search can go by the outline, once that has caught up with the domain. */
bool mp_outline_expect(mp_db *db, const mp_scorer *scorer, const mp_match_domain *domain);

/* Scores just as mp_scan() does by the table, if it can, and then sets `*is_done`. */
bool mp_outline_scan(mp_db *db, mp_scorer *scorer, const mp_match_domain *domain, bool *is_done,
                     mp_error *err);

#endif

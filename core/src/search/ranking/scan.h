/* Reads a domain's traits where a question reaches, and nowhere else. */
#ifndef MP_SCAN_H
#define MP_SCAN_H

#include "search/ranking/scorer.h"

void mp_scan_expect(const mp_scorer *scorer, int64_t domain_id);

/* Adds the domain's candidates to those of the scorer, which has begun on it. */
bool mp_scan(mp_scorer *scorer, int64_t domain_id);

/* For a range from the slot cache, which has no times. Sets its periods, and narrows what the
 * scorer allows to `since` and `until`. Both then lie in the scorer's own arrays. */
bool mp_scan_times(mp_scorer *scorer, int64_t domain_id, mp_range *range);
void mp_scan_expect_times(const mp_scorer *scorer, int64_t domain_id);

#endif

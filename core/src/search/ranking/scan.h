/* Reads a domain's traits where a question reaches, and nowhere else. */
#ifndef MP_SCAN_H
#define MP_SCAN_H

#include "search/ranking/scorer.h"

void mp_scan_expect(const mp_scorer *scorer, int64_t domain_id);

/* Adds the domain's candidates to those of the scorer, which has begun on it. */
bool mp_scan(mp_scorer *scorer, int64_t domain_id);

#endif

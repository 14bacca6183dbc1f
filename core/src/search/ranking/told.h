/* The memories that tell of a period that the question names, whenever they were written. */
#ifndef MP_TOLD_H
#define MP_TOLD_H

#include "search/ranking/matches.h"

void mp_told_expect(mp_db *db, const mp_query *query, const mp_periods *periods, int64_t domain_id);

/* Appends them to an array of mp_posting, in order. */
bool mp_told_find(mp_db *db, const mp_query *query, const mp_periods *periods,
                  const mp_match_domain *domain, mp_buf *postings, mp_error *err);

#endif

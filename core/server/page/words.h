/* Outcomes, errors, numbers and dates as a visitor reads them. */
#ifndef SRV_PAGE_WORDS_H
#define SRV_PAGE_WORDS_H

#include "server/members.h"

/* "" for NULL or an unknown name, so that a link cannot put words on the page. */
const char *words_for_notice(const char *done);

const char *words_for_status(unsigned status);
json_t *words_for_error(unsigned status, const json_t *error);

/* "2,000", and "1 memory". */
json_t *words_for_number(long long number);
json_t *words_for_memories(long long count);

/* "2 Mar 2026" from an ISO 8601 time, or "". */
json_t *words_for_date(const char *timestamp);

#endif

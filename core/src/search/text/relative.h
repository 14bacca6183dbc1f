/* Dates that count from today: "yesterday", "last week", "two months ago". */
#ifndef MP_RELATIVE_H
#define MP_RELATIVE_H

#include "search/text/period.h"

/* Reads the one that starts at `words[0]`, and returns how many words it takes, or 0. */
size_t mp_relative_read(mp_period *date, mp_time now, const char *before,
                        const char *const words[MP_DATE_WORDS]);

#endif

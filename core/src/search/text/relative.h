/* Dates that count from today: "yesterday", "last week", "in two months". */
#ifndef MP_RELATIVE_H
#define MP_RELATIVE_H

#include "search/text/period.h"

/* As mp_period_read(). */
size_t mp_relative_read(mp_period *period, const mp_phrase *at);

/* The weekday that is named there, from 0 for Monday, or -1. */
int mp_weekday_read(const mp_phrase *at);

#endif

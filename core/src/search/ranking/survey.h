/* The first pass over a run's postings. It scores the episodes, and can find the prospects. */
#ifndef MP_SURVEY_H
#define MP_SURVEY_H

#include "search/ranking/prospects.h"

/* Turns the scorer to a run that is later than its last, and that lasts while it is scored.
 * `prospects` may be NULL. */
bool mp_survey(mp_scorer *scorer, mp_run run, mp_prospects *prospects);

#endif

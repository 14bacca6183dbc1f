/* Scores slots a window at a time, so that their sums stay in the processor's nearest cache. */
#ifndef MP_WINDOWS_H
#define MP_WINDOWS_H

#include "search/ranking/scorer.h"

/* Adds the candidates among some slots of the scorer's current range, in order of seq. */
bool mp_windows_score(mp_scorer *scorer, size_t first, size_t end);

#endif

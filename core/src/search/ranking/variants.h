/* Finds among the terms that a domain holds those that stand in for a question's own: a word's
 * other forms in its language, the compounds that it is part of, and what a mistyped one meant.
 *
 * A memory is often too short to tell its language, and a query nearly always is. So the index
 * stems by script alone, and the language is applied here, to both sides at once. */
#ifndef MP_VARIANTS_H
#define MP_VARIANTS_H

#include "search/ranking/matches.h"

/* Adds them to `question`, of which `matches` are. Its terms must then be loaded anew if
 * `*has_added`. */
bool mp_variants_add(mp_question *question, const mp_matches *matches, mp_db *db, bool *has_added,
                     mp_error *err);

#endif

/* One slip of the fingers: a letter dropped, added or mistaken, or two swapped. */
#ifndef MP_TYPOS_H
#define MP_TYPOS_H

#include "search/text/stemmer.h"

/* In a shorter word, a slip too often gives another word. */
enum { MP_SHORTEST_TYPO = 6 };

/* Sets `*is_meant` if mending one slip in `word` gives a word with this term. Both have only the
 * letters from a to z. False when memory has run out. */
bool mp_typo_of(mp_stemmer *stemmer, const char *word, const char *term, bool *is_meant);

#endif

/* Reads memories into what the index holds of them: terms with their counts, and traits. */
#ifndef MP_ANALYZER_H
#define MP_ANALYZER_H

#include "search/index/index.h"
#include "search/index/lexicon.h"
#include "search/index/traits.h"
#include "search/text/stemmer.h"

typedef struct {
    uint32_t term; /* Its number in the analyzer's `terms`. */
    uint32_t count;
    bool in_speaker;
} mp_occurrence;

/* Starts as {0}. It stems each distinct word once, however many memories it reads. */
typedef struct {
    mp_lexicon terms;
    mp_buf occurrences; /* Of mp_occurrence: each memory adds one for each of its terms. */

    mp_stemmer stemmer;
    mp_buf folded;
    mp_lexicon words;
    mp_buf meanings; /* By word. */
    mp_buf latest;   /* By term: where in `occurrences` it was last put. */
} mp_analyzer;

bool mp_analyze(mp_analyzer *analyzer, const mp_document *document, mp_traits *traits,
                mp_error *err);
void mp_analyzer_free(mp_analyzer *analyzer);

#endif

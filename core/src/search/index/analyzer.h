/* Reads memories into what the index holds of them: terms with their counts, and traits. */
#ifndef MP_ANALYZER_H
#define MP_ANALYZER_H

#include "search/index/index.h"
#include "search/index/lexicon.h"
#include "search/index/postings.h"
#include "search/index/traits.h"
#include "search/text/stemmer.h"

typedef struct {
    uint32_t term; /* Its number in the analyzer's `terms`. */
    uint32_t count;
    uint32_t spot; /* Where it is, if in a passage. */
    bool in_passage;
    bool in_speaker;
} mp_occurrence;

static inline mp_posting mp_occurrence_posting(mp_occurrence found, int64_t seq)
{
    return (mp_posting){found.in_passage ? mp_place(seq, found.spot) : seq, .count = found.count,
                        .in_speaker = found.in_speaker};
}

/* Starts as {0}. It stems each distinct word once, however many memories it reads. */
typedef struct {
    mp_lexicon terms;
    mp_buf occurrences; /* Of mp_occurrence: one for each term of a memory, or of a sentence. */
    size_t further_passages; /* Of the last memory, after its first. */

    mp_stemmer stemmer;
    mp_buf folded;
    mp_lexicon words;
    mp_buf sequence; /* The numbers of the current memory's words. */
    mp_buf meanings; /* By word. */
    mp_buf latest;   /* By term: where in `occurrences` it was last put. */
} mp_analyzer;

bool mp_analyze(mp_analyzer *analyzer, const mp_document *document, mp_traits *traits,
                mp_error *err);
void mp_analyzer_free(mp_analyzer *analyzer);

#endif

/* A long memory matches as its best passage does, and that as its best sentence does with the help
 * of the rest. This turns places into ordinary postings, so that scoring knows only memories. */
#ifndef MP_BEST_PASSAGE_H
#define MP_BEST_PASSAGE_H

#include "search/ranking/matches.h"

typedef struct {
    int64_t domain_id;
    int64_t seq;
    size_t number;
} mp_best_passage;

/* How many memories and passages hold a list's term, while it still has its places. */
size_t mp_list_holders(const mp_matches *matches, mp_match_list list);

/* Once the terms have their worth. Leaves no place in any list, and fills `passages`. */
bool mp_best_passages_choose(mp_matches *matches, const mp_question *question, mp_db *db,
                             mp_error *err);

/* NULL unless the hit is long, and its content has a term. */
const mp_best_passage *mp_best_passage_of(const mp_matches *matches, mp_hit hit);

#endif

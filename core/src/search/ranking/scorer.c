#include "search/ranking/scorer.h"

#include <stdlib.h>

#include "base/array.h"

static float factor_of(const mp_question *question, size_t form)
{
    float factor = form & MP_OPENS_EPISODE ? MP_OPENER_FACTOR : 1;
    if ((form & MP_IS_NAMED) || (question->is_about_user && (form & MP_IS_BY_USER)))
        factor *= MP_NAMED_SPEAKER_FACTOR;
    if (question->asks_when && (form & MP_TELLS_TIME))
        factor *= MP_TELLS_TIME_FACTOR;
    return form & MP_ENDS_IN_QUESTION ? factor * MP_QUESTION_FACTOR : factor;
}

void mp_scorer_begin(mp_scorer *scorer, const mp_match_domain *domain, const mp_buf *close,
                     const mp_buf *told)
{
    const mp_matches *matches = scorer->matches;
    for (size_t i = 0; i < domain->list_count; i++) {
        mp_match_list list = MP_ITEMS(mp_match_list, matches->lists)[domain->first_list + i];
        mp_term_role role = MP_ITEMS(mp_term, scorer->question->terms)[list.term].role;
        const mp_posting *first = MP_ITEMS(mp_posting, matches->postings) + list.first;
        scorer->lists[i] = (mp_scored_list){first, first + list.count, matches->worth[list.term],
                                            role == MP_TERM_RELATED ? 0 : MP_IS_HIT | MP_HAS_WORDS};
    }
    scorer->list_count = domain->list_count;
    scorer->allowed = scorer->query->allowed ? &scorer->query->allowed[domain->place] : NULL;
    if (close->size) {
        const mp_posting *first = MP_ITEMS(mp_posting, *close);
        scorer->lists[scorer->list_count++] =
            (mp_scored_list){first, first + MP_LENGTH(mp_posting, *close), 0, MP_IS_HIT};
    }
    scorer->told = (mp_scored_list){0};
    if (told->size) {
        const mp_posting *first = MP_ITEMS(mp_posting, *told);
        scorer->lists[scorer->list_count++] = scorer->told = (mp_scored_list){
            first, first + MP_LENGTH(mp_posting, *told), 0, MP_IS_HIT | MP_HAS_WORDS};
    }
    if (scorer->per_word == 0) {
        scorer->per_word = MP_LENGTH_EFFECT / matches->mean_length;
        for (size_t form = 0; form < MP_COUNT(scorer->factors); form++)
            scorer->factors[form] = factor_of(scorer->question, form);
    }
}

bool mp_scorer_goes_by_time(const mp_scorer *scorer)
{
    return scorer->question->periods.count || scorer->query->since != MP_TIME_MIN ||
           scorer->query->until != MP_TIME_MAX;
}

void mp_scorer_free(mp_scorer *scorer)
{
    mp_buf_free(&scorer->candidates);
    mp_buf_free(&scorer->episodes);
    free(scorer->timely.words);
    free(scorer->periods);
}

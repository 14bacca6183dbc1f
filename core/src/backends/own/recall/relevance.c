#include "backends/own/recall/relevance.h"

#include "base/array.h"
#include "base/text.h"

/* Of a term in the question. A key is what the user calls their own, or a name. */
enum { NOT_ASKED, EVERYDAY, TELLING, KEY };

/* Of the closeness that a model's hits usually need. */
#define FOR_ANYONE 1.4F
#define FOR_THE_USER 0.75F
#define FOR_A_GUESS 0.2F
#define WITH_A_WORD 0.7F

#define SAME_SUBJECT 0.55F

/* A short question about oneself is there to be answered from memory, in whatever words. */
static bool asks_of_self(const mp_utterance *said)
{
    enum { MOST_WORDS = 16 };
    return said->asks_of_self && said->words <= MOST_WORDS;
}

/* What people state is of their own life, whether or not they say "I". */
static bool is_of_user(const mp_utterance *said)
{
    return mp_is_personal(said) || !said->only_asks;
}

float mp_relevance_scale(const char *message)
{
    mp_utterance said = mp_utterance_of((mp_span){message, strlen(message)});
    return asks_of_self(&said) ? FOR_A_GUESS : mp_is_personal(&said) ? FOR_THE_USER : FOR_ANYONE;
}

/* The words with a capital inside a sentence, as a list for mp_list_has(). */
static void list_names(const char *text, char *list, size_t room)
{
    const char *end = text + strlen(text);
    const char *last = NULL;
    size_t size = 1;
    *list = ' ';
    mp_plain_word word;
    for (const char *at = text; mp_plain_word_next(&at, end, &word); last = at) {
        bool is_inside = last && word.span.start - last == 1 && *last == ' ';
        bool has_capital = *word.span.start >= 'A' && *word.span.start <= 'Z';
        if (is_inside && has_capital && size + word.size + 2 <= room) {
            memcpy(list + size, word.text, word.size);
            size += word.size;
            list[size++] = ' ';
        }
    }
    list[size] = '\0';
}

static uint8_t weigh(const mp_term *term, const mp_utterance *said, const char *names)
{
    if (term->role != MP_TERM_ASKED)
        return NOT_ASKED;
    bool is_everyday = mp_word_is_everyday(term->word, term->text);
    if (mp_list_has(said->own, term->word))
        return is_everyday ? EVERYDAY : KEY;
    return is_of_user(said) && mp_list_has(names, term->word) ? KEY
           : is_everyday                                      ? EVERYDAY
                                                              : TELLING;
}

bool mp_relevance_begin(mp_relevance *r, const mp_ranking *ranking, const mp_query *query,
                        mp_error *err)
{
    const mp_question *question = mp_ranking_question(ranking);
    mp_span text = {query->text, strlen(query->text)};
    char names[256];
    *r = (mp_relevance){ranking, query->least_closeness, .said = mp_utterance_of(text)};
    list_names(query->text, names, sizeof names);
    for (size_t i = 0; i < MP_LENGTH(mp_term, question->terms); i++) {
        r->weights[i] = weigh(&MP_ITEMS(mp_term, question->terms)[i], &r->said, names);
        r->telling += r->weights[i] >= TELLING;
        r->asked += r->weights[i] != NOT_ASKED;
    }
    return mp_gist_read(&r->gist, text, err);
}

static mp_relevance_level by_words(const mp_relevance *r, mp_hit hit, size_t *telling)
{
    enum { MANY = 4, AMONG = 6 };
    float held[MP_QUESTION_TERMS_MAX] = {0};
    size_t counts[KEY + 1] = {0};
    mp_ranking_held(r->ranking, hit, held);
    for (size_t i = 0; i < MP_LENGTH(mp_term, mp_ranking_question(r->ranking)->terms); i++)
        counts[r->weights[i]] += held[i] > 0;
    *telling = counts[TELLING] + counts[KEY];
    size_t all = *telling + counts[EVERYDAY];
    /* "Where do I work?" has no other words. */
    if (!r->telling)
        return all && 2 * all > r->asked         ? MP_SAME_SUBJECT
               : all && mp_is_personal(&r->said) ? MP_RELATED
                                                 : MP_UNRELATED;
    if (2 * *telling > r->telling || (*telling > 1 && 2 * *telling == r->telling))
        return MP_SAME_SUBJECT;
    bool is_enough = counts[KEY] || 2 * *telling >= r->telling || *telling >= MANY ||
                     ((is_of_user(&r->said) || *telling > 1) && AMONG * *telling >= r->telling);
    return is_enough ? MP_RELATED : MP_UNRELATED;
}

mp_relevance_level mp_relevance_of(const mp_relevance *r, mp_hit hit)
{
    size_t telling = 0;
    if (!r->telling && !r->said.asks && r->said.cues & MP_CUE_COURTESY)
        return MP_UNRELATED;
    mp_relevance_level level = by_words(r, hit, &telling);
    float closeness = mp_ranking_closeness(r->ranking, hit);
    if (closeness >= SAME_SUBJECT)
        return MP_SAME_SUBJECT;
    if (level)
        return level;
    bool may_guess = asks_of_self(&r->said);
    float floor = may_guess ? r->floor * FOR_THE_USER / FOR_A_GUESS : r->floor;
    if ((closeness >= 0 && closeness >= floor * (telling ? WITH_A_WORD : 1)) ||
        (hit.is_in_period && (mp_is_personal(&r->said) || !r->telling)))
        return MP_RELATED;
    return may_guess && closeness >= r->floor ? MP_PERHAPS : MP_UNRELATED;
}

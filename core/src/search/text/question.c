#include "search/text/question.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/ascii.h"
#include "search/text/date_words.h"
#include "search/text/fold.h"
#include "search/text/stemmer.h"
#include "search/text/words.h"

/* Of a long query, this many tokens are kept from each end. */
enum { TOKENS_PER_END = 512 };

/* A query with this many terms gains nothing from related ones. */
enum { ENOUGH_TERMS = 24 };

static bool on_token(void *context, const mp_token *token)
{
    mp_buf *tokens = context;
    if (token->kind == MP_TOKEN_PIECE)
        return true;
    if (MP_LENGTH(mp_token, *tokens) == (size_t)3 * TOKENS_PER_END) {
        mp_token *middle = MP_ITEMS(mp_token, *tokens) + TOKENS_PER_END;
        memcpy(middle, middle + TOKENS_PER_END, TOKENS_PER_END * sizeof *middle);
        mp_buf_truncate(tokens, sizeof *middle * 2 * TOKENS_PER_END);
    }
    mp_buf_add(tokens, token, sizeof *token);
    return !tokens->failed;
}

typedef struct {
    const mp_token *tokens;
    size_t count;
    bool has_lower_case; /* If not, capitals mean nothing. */
    mp_languages languages;
    bool is_relative_date[3 * TOKENS_PER_END]; /* By token. */
} sentence;

/* "" past either end: one before the first wraps round to past the last. */
static const char *word_at(const sentence *text, size_t at)
{
    return at < text->count ? text->tokens[at].text : "";
}

/* Whether a stop word is here a name: Will, May, the US, IT. */
static bool is_name(const sentence *text, size_t at)
{
    static const char around_verb[] = "i you he she it we they that this there the a an be not my "
                                      "what when where which who why how";
    const mp_token *token = &text->tokens[at];
    if (mp_word_in(token->text, "us it who"))
        return text->has_lower_case && token->capitals == token->size;
    if (!mp_word_in(token->text, "will may"))
        return false;
    if (text->has_lower_case && token->capitals && !token->opens_sentence)
        return true;
    return !mp_word_in(word_at(text, at - 1), around_verb) &&
           !mp_word_in(word_at(text, at + 1), around_verb);
}

static bool is_telling(const sentence *text, size_t at)
{
    const char *word = text->tokens[at].text;
    if (mp_word_is_stop(word))
        return is_name(text, at);
    return text->languages == MP_IN(MP_ENGLISH) ||
           !(mp_stop_word_find(word).languages & text->languages);
}

static mp_languages find_languages(const sentence *text, const char *given)
{
    mp_language_poll poll = {0};
    for (size_t i = 0; i < text->count; i++) {
        if (text->tokens[i].kind == MP_TOKEN_WORD)
            mp_language_poll_add(&poll, mp_stop_word_find(text->tokens[i].text));
    }
    return mp_language_poll_end(&poll, given);
}

/* Of the whole words from `at` on. Sets `places` to their tokens. */
static void fill_phrase(mp_phrase *phrase, const sentence *text, size_t at, size_t *places)
{
    phrase->before = word_at(text, at - 1);
    for (size_t i = 0; i <= MP_DATE_WORDS; i++, at++) {
        while (at < text->count && text->tokens[at].kind != MP_TOKEN_WORD)
            at++;
        places[i] = at < text->count ? at : text->count;
        phrase->words[i] = i < MP_DATE_WORDS ? word_at(text, at) : "";
    }
}

static void read_periods(mp_periods *periods, sentence *text, mp_time now)
{
    size_t end = text->count;
    while (end && !mp_word_may_name_date(word_at(text, end - 1)) &&
           !strchr("12", *word_at(text, end - 1)))
        end--;
    for (size_t at = 0; at < end && periods->count < MP_PERIODS_MAX;) {
        mp_phrase phrase = {now, .languages = text->languages};
        mp_period *period = &periods->items[periods->count];
        size_t places[MP_DATE_WORDS + 1];
        fill_phrase(&phrase, text, at, places);
        size_t taken = mp_period_read(period, &phrase);
        periods->count += taken > 0;
        for (; at < places[taken ? taken : 1]; at++)
            text->is_relative_date[at] = taken && period->reckoning != MP_BY_CALENDAR;
    }
}

static void read_cues(mp_question *question, const sentence *text)
{
    for (size_t i = 0; i < text->count; i++) {
        const char *word = word_at(text, i);
        const char *next = word_at(text, i + 1);
        question->is_about_user |= mp_word_in(word, "i me my mine myself");
        question->asks_when |=
            (strcmp(word, "when") == 0 &&
             (text->tokens[i].opens_sentence || mp_word_in(next, "did was is will does do"))) ||
            (strcmp(word, "how") == 0 && strcmp(next, "long") == 0) ||
            (mp_word_in(word, "what which") && mp_word_in(next, "date day week month year"));
    }
}

static mp_term *find_term(const mp_question *question, const char *text)
{
    for (size_t i = 0; i < MP_LENGTH(mp_term, question->terms); i++) {
        if (strcmp(MP_ITEMS(mp_term, question->terms)[i].text, text) == 0)
            return &MP_ITEMS(mp_term, question->terms)[i];
    }
    return NULL;
}

/* Of two with the same text, the one with the stronger role stays. */
static bool put_term(mp_question *question, const mp_term *term)
{
    mp_term *known = find_term(question, term->text);
    if (known && term->role < known->role)
        *known = *term;
    if (!known && MP_LENGTH(mp_term, question->terms) < MP_QUESTION_TERMS_MAX)
        mp_buf_add(&question->terms, term, sizeof *term);
    return !question->terms.failed;
}

static bool add_term(mp_question *question, mp_stemmer *stemmer, const char *word,
                     mp_term_role role, bool has_capital)
{
    mp_term term = {.role = role, .has_capital = has_capital};
    memcpy(term.word, word, strlen(word) + 1);
    return mp_stem(stemmer, word, term.text) && put_term(question, &term);
}

bool mp_question_add_variant(mp_question *question, mp_term of, const char *text, float share)
{
    memcpy(of.text, text, strlen(text) + 1);
    of.role = MP_TERM_VARIANT;
    of.share = share;
    return put_term(question, &of);
}

size_t mp_question_original(const mp_question *question, size_t at)
{
    const mp_term *terms = MP_ITEMS(mp_term, question->terms);
    for (size_t i = 0; terms[at].role == MP_TERM_VARIANT && i < MP_LENGTH(mp_term, question->terms);
         i++) {
        if (terms[i].role == MP_TERM_ASKED && strcmp(terms[i].word, terms[at].word) == 0)
            return i;
    }
    return at;
}

/* The words of like meaning, and the root that the stemmer stops short of. */
static bool add_related(mp_question *question, mp_stemmer *stemmer, const char *word)
{
    char other[MP_WORD_MAX + 1];
    for (const char *rest = mp_word_synonyms(word); *rest != '|'; rest++) {
        size_t size = strcspn(rest, " ");
        memcpy(other, rest, size);
        other[size] = '\0';
        rest += size;
        if (!add_term(question, stemmer, other, MP_TERM_RELATED, false))
            return false;
    }
    if (!mp_stem(stemmer, word, other))
        return false;
    size_t root = mp_word_root_size(other);
    other[root] = '\0';
    return !root || add_term(question, stemmer, other, MP_TERM_RELATED, false);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const mp_term *)a)->text, ((const mp_term *)b)->text);
}

void mp_question_sort(mp_question *question)
{
    if (question->terms.size)
        qsort(question->terms.data, MP_LENGTH(mp_term, question->terms), sizeof(mp_term), by_text);
}

/* Another day's "tomorrow" is not this one's, so the word itself makes no hit. */
static mp_term_role role_at(const sentence *text, size_t at)
{
    mp_token_kind kind = text->tokens[at].kind;
    return text->is_relative_date[at]                         ? MP_TERM_RELATED
           : kind == MP_TOKEN_JOINED || kind == MP_TOKEN_HINT ? MP_TERM_OPTIONAL
                                                              : MP_TERM_ASKED;
}

static bool read_terms(mp_question *question, const sentence *text)
{
    bool any_is_telling = false;
    for (size_t i = 0; i < text->count && !any_is_telling; i++)
        any_is_telling = is_telling(text, i) || text->is_relative_date[i];

    mp_stemmer stemmer = {0};
    bool ok = true;
    /* From both ends inwards, since a question may stand before or after a pasted text. */
    for (size_t i = 0; ok && i < text->count; i++) {
        size_t at = i % 2 ? text->count - 1 - i / 2 : i / 2;
        const mp_token *token = &text->tokens[at];
        if (!any_is_telling || is_telling(text, at))
            ok = add_term(question, &stemmer, token->text, role_at(text, at), token->capitals > 0);
    }
    for (size_t i = 0; ok && i < text->count && MP_LENGTH(mp_term, question->terms) < ENOUGH_TERMS;
         i++)
        ok = !is_telling(text, i) || add_related(question, &stemmer, word_at(text, i));
    mp_stemmer_free(&stemmer);
    return ok;
}

static bool tokenize(const char *text, size_t size, mp_buf *tokens)
{
    mp_buf folded = {0};
    mp_fold(&folded, text, size);
    bool ok = !folded.failed && mp_tokenize(mp_buf_text(&folded), folded.size, on_token, tokens);
    mp_buf_free(&folded);
    return ok;
}

/* Whoever lacks these letters writes two in their place. */
static void spell_out(mp_buf *out, const char *text)
{
    static const char *const letters[][2] = {
        {"ä", "ae"}, {"ö", "oe"}, {"ü", "ue"}, {"ø", "oe"}, {"å", "aa"},
        {"Ä", "Ae"}, {"Ö", "Oe"}, {"Ü", "Ue"}, {"Ø", "Oe"}, {"Å", "Aa"},
    };
    while (*text) {
        size_t i = *text == letters[0][0][0] ? 0 : MP_COUNT(letters);
        while (i < MP_COUNT(letters) && text[1] != letters[i][0][1])
            i++;
        size_t size = i < MP_COUNT(letters) ? 2 : 1;
        mp_buf_add(out, size == 2 ? letters[i][1] : text, size);
        text += size;
    }
}

static bool add_spelled_out(mp_question *question, const sentence *text, const char *given)
{
    mp_buf spelled = {0};
    mp_buf tokens = {0};
    mp_stemmer stemmer = {0};
    spell_out(&spelled, given);
    bool ok = !spelled.failed && tokenize(mp_buf_text(&spelled), spelled.size, &tokens);
    for (size_t i = 0; ok && MP_LENGTH(mp_token, tokens) == text->count && i < text->count; i++) {
        char term[MP_WORD_MAX + 1];
        ok = mp_stem(&stemmer, word_at(text, i), term);
        const mp_term *asked = ok ? find_term(question, term) : NULL;
        if (asked && asked->role == MP_TERM_ASKED)
            ok = mp_stem(&stemmer, MP_ITEMS(mp_token, tokens)[i].text, term) &&
                 mp_question_add_variant(question, *asked, term, 1);
    }
    mp_stemmer_free(&stemmer);
    mp_buf_free(&tokens);
    mp_buf_free(&spelled);
    return ok;
}

bool mp_question_read(mp_question *question, const char *text, mp_time now, mp_error *err)
{
    mp_buf tokens = {0};
    *question = (mp_question){0};
    bool ok = tokenize(text, strlen(text), &tokens);
    if (ok) {
        sentence words = {MP_ITEMS(mp_token, tokens), MP_LENGTH(mp_token, tokens),
                          .has_lower_case = strpbrk(text, MP_LOWER) != NULL};
        question->languages = words.languages = find_languages(&words, text);
        read_cues(question, &words);
        read_periods(&question->periods, &words, now);
        ok = read_terms(question, &words) &&
             (!strchr(text, *"ä") || add_spelled_out(question, &words, text));
        mp_question_sort(question);
    }
    mp_buf_free(&tokens);
    return ok || mp_no_memory(err);
}

size_t mp_question_overlap(const mp_question *a, const mp_question *b)
{
    size_t shared = 0;
    for (size_t i = 0, k = 0;
         i < MP_LENGTH(mp_term, a->terms) && k < MP_LENGTH(mp_term, b->terms);) {
        const mp_term *left = &MP_ITEMS(mp_term, a->terms)[i];
        const mp_term *right = &MP_ITEMS(mp_term, b->terms)[k];
        int order = by_text(left, right);
        shared += !order && left->role == MP_TERM_ASKED && right->role != MP_TERM_RELATED;
        i += order <= 0;
        k += order >= 0;
    }
    return shared;
}

void mp_question_free(mp_question *question)
{
    mp_buf_free(&question->terms);
}

#include "search/text/question.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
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
    return !mp_word_is_stop(text->tokens[at].text) || is_name(text, at);
}

static void read_cues(mp_question *question, const sentence *text, mp_time now)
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
    for (size_t i = 0; i < text->count;) {
        const char *words[MP_DATE_WORDS];
        for (size_t ahead = 0; ahead < MP_DATE_WORDS; ahead++)
            words[ahead] = word_at(text, i + ahead);
        size_t taken = mp_periods_read(&question->periods, now, word_at(text, i - 1), words);
        i += taken ? taken : 1;
    }
}

static bool add_term(mp_question *question, mp_stemmer *stemmer, const char *word,
                     mp_term_role role)
{
    mp_term term = {.role = role};
    size_t count = MP_LENGTH(mp_term, question->terms);
    if (count == MP_QUESTION_TERMS_MAX)
        return true;
    if (!mp_stem(stemmer, word, term.text))
        return false;
    for (size_t i = 0; i < count; i++) {
        mp_term *known = &MP_ITEMS(mp_term, question->terms)[i];
        if (strcmp(known->text, term.text) == 0) {
            known->role = role < known->role ? role : known->role;
            return true;
        }
    }
    mp_buf_add(&question->terms, &term, sizeof term);
    return !question->terms.failed;
}

/* The words of like meaning, and the root that the stemmer stops short of. */
static bool add_related(mp_question *question, mp_stemmer *stemmer, const char *word)
{
    char other[MP_WORD_MAX + 1];
    for (const char *rest = mp_word_kin(word); *rest != '|'; rest++) {
        size_t size = strcspn(rest, " ");
        memcpy(other, rest, size);
        other[size] = '\0';
        rest += size;
        if (!add_term(question, stemmer, other, MP_TERM_RELATED))
            return false;
    }
    if (!mp_stem(stemmer, word, other))
        return false;
    size_t root = mp_word_root_size(other);
    other[root] = '\0';
    return !root || add_term(question, stemmer, other, MP_TERM_RELATED);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const mp_term *)a)->text, ((const mp_term *)b)->text);
}

static bool read_terms(mp_question *question, const sentence *text)
{
    bool any_is_telling = false;
    for (size_t i = 0; i < text->count && !any_is_telling; i++)
        any_is_telling = is_telling(text, i);

    mp_stemmer stemmer = {0};
    bool ok = true;
    /* From both ends inwards, since a question may stand before or after a pasted text. */
    for (size_t i = 0; ok && i < text->count; i++) {
        size_t at = i % 2 ? text->count - 1 - i / 2 : i / 2;
        const mp_token *token = &text->tokens[at];
        bool is_optional = token->kind == MP_TOKEN_JOINED || token->kind == MP_TOKEN_HINT;
        if (!any_is_telling || is_telling(text, at))
            ok = add_term(question, &stemmer, token->text,
                          is_optional ? MP_TERM_OPTIONAL : MP_TERM_ASKED);
    }
    for (size_t i = 0; ok && i < text->count && MP_LENGTH(mp_term, question->terms) < ENOUGH_TERMS;
         i++)
        ok = !is_telling(text, i) || add_related(question, &stemmer, word_at(text, i));
    mp_stemmer_free(&stemmer);
    if (ok && question->terms.size)
        qsort(question->terms.data, MP_LENGTH(mp_term, question->terms), sizeof(mp_term), by_text);
    return ok;
}

bool mp_question_read(mp_question *question, const char *text, mp_time now, mp_error *err)
{
    mp_buf folded = {0};
    mp_buf tokens = {0};
    *question = (mp_question){0};
    mp_fold(&folded, text, strlen(text));
    bool ok = !folded.failed && mp_tokenize(mp_buf_text(&folded), folded.size, on_token, &tokens);
    if (ok) {
        sentence words = {MP_ITEMS(mp_token, tokens), MP_LENGTH(mp_token, tokens),
                          strpbrk(text, "abcdefghijklmnopqrstuvwxyz") != NULL};
        read_cues(question, &words, now);
        ok = read_terms(question, &words);
    }
    mp_buf_free(&folded);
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

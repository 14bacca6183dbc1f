#include "backends/own/facts/gist.h"

#include <string.h>

#include "base/hash.h"
#include "chat/cues.h"
#include "search/text/fold.h"
#include "search/text/languages.h"
#include "search/text/stemmer.h"
#include "search/text/words.h"

typedef struct {
    mp_gist *gist;
    mp_stemmer stemmer;
    mp_language_poll poll;
    mp_languages stop_in[MP_GIST_TERMS]; /* By term: the languages where it is a stop word. */
    bool failed;
} reading;

bool mp_word_is_everyday(const char *word, const char *stem)
{
    bool is_letter = *word >= 'a' && *word <= 'z' && !word[1];
    return is_letter ||
           (mp_cues_of(word, strlen(word)) | mp_cues_of(stem, strlen(stem))) & MP_CUE_EVERYDAY;
}

static bool has(const mp_gist *gist, uint32_t term)
{
    for (size_t i = 0; i < gist->count; i++) {
        if (gist->terms[i] >> 1 == term >> 1)
            return true;
    }
    return false;
}

static void add(mp_gist *gist, uint32_t term)
{
    gist->terms[gist->count++] = term;
    gist->telling += term & 1;
}

static bool on_token(void *context, const mp_token *token)
{
    reading *r = context;
    char stem[MP_WORD_MAX + 1];
    if (token->kind != MP_TOKEN_WORD && token->kind != MP_TOKEN_GRAM)
        return true;
    uint32_t cues = mp_cues_of(token->text, token->size);
    bool is_negation = cues & MP_CUE_NEGATION || strstr(token->text, "n't");
    r->gist->is_negated |= is_negation;
    mp_language_poll_add(&r->poll, mp_stop_word_find(token->text));
    if (is_negation || cues & MP_CUE_HEDGE || mp_word_is_stop(token->text))
        return true;
    r->failed = !mp_stem(&r->stemmer, token->text, stem);
    if (r->failed)
        return false;
    uint32_t term =
        (uint32_t)mp_hash(0, stem, strlen(stem)) << 1 | !mp_word_is_everyday(token->text, stem);
    if (has(r->gist, term))
        return true;
    r->gist->is_cut = r->gist->count == MP_GIST_TERMS;
    if (r->gist->is_cut)
        return false;
    r->stop_in[r->gist->count] = mp_stop_word_find(token->text).languages;
    add(r->gist, term);
    return true;
}

bool mp_gist_read(mp_gist *gist, mp_span text, mp_error *err)
{
    enum { MOST_READ = 4000 };
    mp_gist all = {0};
    reading r = {.gist = &all};
    mp_buf folded = {0};
    mp_fold(&folded, text.start, text.size < MOST_READ ? text.size : MOST_READ);
    mp_tokenize(mp_buf_text(&folded), folded.size, on_token, &r);
    mp_languages languages = mp_language_poll_end(&r.poll, mp_buf_text(&folded));
    *gist = (mp_gist){.is_negated = all.is_negated, .is_cut = all.is_cut || text.size > MOST_READ};
    for (size_t i = 0; i < all.count; i++) {
        if (!(r.stop_in[i] & languages))
            add(gist, all.terms[i]);
    }
    bool ok = !folded.failed && !r.failed;
    mp_stemmer_free(&r.stemmer);
    mp_buf_free(&folded);
    return ok || mp_no_memory(err);
}

static mp_gist choose(const mp_gist *a, const mp_gist *b, bool is_in_both)
{
    mp_gist chosen = {0};
    for (size_t i = 0; i < a->count; i++) {
        if (has(b, a->terms[i]) == is_in_both)
            add(&chosen, a->terms[i]);
    }
    return chosen;
}

mp_gist mp_gist_shared(const mp_gist *a, const mp_gist *b)
{
    return choose(a, b, true);
}

mp_gist mp_gist_added(const mp_gist *a, const mp_gist *b)
{
    return choose(a, b, false);
}

/* Text, as words, as a memory to index and as a question. */
#include "base/text.h"
#include "search/index/analyzer.h"
#include "search/text/fold.h"
#include "search/text/question.h"
#include "support/fuzz.h"

/* PostgreSQL refuses a term that is not UTF-8. */
static void check_word(const char *word)
{
    size_t size = strnlen(word, MP_WORD_MAX + 1);
    fuzz_require(size && size <= MP_WORD_MAX && mp_text_is_valid(word, size), "a broken word: %s",
                 word);
}

static bool check_token(void *context, const mp_token *token)
{
    (void)context;
    check_word(token->text);
    fuzz_require(strlen(token->text) == token->size, "%s has the wrong size", token->text);
    return true;
}

static void read_as_question(const char *text)
{
    mp_question question = {0};
    mp_error err = {0};
    fuzz_require(mp_question_read(&question, text, mp_time_now(), &err), "%s", err.message);
    const mp_term *terms = (const void *)question.terms.data;
    for (size_t i = 0; i < question.terms.size / sizeof *terms; i++) {
        check_word(terms[i].text);
        fuzz_require(!i || strcmp(terms[i - 1].text, terms[i].text) < 0, "terms out of order");
    }
    fuzz_require(mp_periods_lag(&question.periods, MP_TIME_MIN, MP_TIME_MAX) >= 0 &&
                     mp_periods_lag(&question.periods, MP_TIME_MAX, MP_TIME_MAX) >= 0,
                 "a negative lag");
    mp_question_free(&question);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_buf text = {0}, folded = {0};
    mp_analyzer analyzer = {0};
    mp_traits traits = {0};
    mp_error err = {0};
    /* The policy lets nothing else through. */
    for (const char *at = (const char *)data, *end = at + size; at < end;) {
        const char *start = at;
        if (mp_text_next(&at, end) > 0)
            mp_buf_add(&text, start, (size_t)(at - start));
    }
    mp_fold(&folded, mp_buf_text(&text), text.size);
    fuzz_require(mp_text_is_valid(mp_buf_text(&folded), folded.size), "folding broke the text");
    mp_tokenize(mp_buf_text(&folded), folded.size, check_token, NULL);
    mp_document document = {.content = mp_buf_text(&text), .speaker = size % 2 ? text.data : NULL};
    fuzz_require(mp_analyze(&analyzer, &document, &traits, &err), "%s", err.message);
    read_as_question(document.content);
    mp_analyzer_free(&analyzer);
    mp_buf_free(&folded);
    mp_buf_free(&text);
    return 0;
}

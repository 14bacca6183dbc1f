#include "search/index/analyzer.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/text.h"
#include "search/text/fold.h"
#include "search/text/words.h"

typedef struct {
    uint32_t term;
    bool is_stop;
    bool tells_time;
} meaning;

typedef struct {
    mp_analyzer *analyzer;
    size_t first; /* This memory's first occurrence. */
    size_t length;
    bool in_speaker;
    bool tells_time;
} reading;

static bool learn(mp_analyzer *analyzer, const mp_token *token)
{
    char term[MP_WORD_MAX + 1];
    meaning learnt = {0, mp_word_is_stop(token->text), mp_word_tells_time(token->text)};
    if (!mp_stem(&analyzer->stemmer, token->text, term) ||
        !mp_lexicon_add(&analyzer->terms, term, strlen(term), &learnt.term))
        return false;
    if (learnt.term == MP_LENGTH(size_t, analyzer->latest))
        mp_buf_add(&analyzer->latest, &(size_t){SIZE_MAX}, sizeof(size_t));
    mp_buf_add(&analyzer->meanings, &learnt, sizeof learnt);
    return !analyzer->latest.failed && !analyzer->meanings.failed;
}

static bool on_token(void *context, const mp_token *token)
{
    reading *read = context;
    mp_analyzer *analyzer = read->analyzer;
    uint32_t word = 0;
    if (!mp_lexicon_add(&analyzer->words, token->text, token->size, &word) ||
        (word == MP_LENGTH(meaning, analyzer->meanings) && !learn(analyzer, token)))
        return false;
    meaning known = MP_ITEMS(meaning, analyzer->meanings)[word];
    read->length +=
        token->kind == MP_TOKEN_GRAM || (token->kind == MP_TOKEN_WORD && !known.is_stop);
    read->tells_time |= known.tells_time && !read->in_speaker;

    size_t *latest = &MP_ITEMS(size_t, analyzer->latest)[known.term];
    size_t count = MP_LENGTH(mp_occurrence, analyzer->occurrences);
    if (*latest < read->first || *latest >= count ||
        MP_ITEMS(mp_occurrence, analyzer->occurrences)[*latest].term != known.term) {
        mp_occurrence *added = MP_EXTEND(mp_occurrence, analyzer->occurrences, 1);
        if (!added)
            return false;
        *added = (mp_occurrence){.term = known.term};
        *latest = count;
    }
    mp_occurrence *occurrence = &MP_ITEMS(mp_occurrence, analyzer->occurrences)[*latest];
    occurrence->count++;
    occurrence->in_speaker |= read->in_speaker;
    return true;
}

/* Leaves the text in `folded`. */
static bool read_text(reading *read, const char *text)
{
    mp_buf *folded = &read->analyzer->folded;
    mp_buf_truncate(folded, 0);
    if (text)
        mp_fold(folded, text, strlen(text));
    return !folded->failed && mp_tokenize(mp_buf_text(folded), folded->size, on_token, read);
}

static int question_flags(const mp_buf *folded)
{
    size_t size = folded->size;
    const char *text = mp_text_trim(mp_buf_text(folded), &size);
    if (!memchr(text, '?', size))
        return 0;
    return MP_HOLDS_QUESTION | (text[size - 1] == '?' ? MP_ENDS_IN_QUESTION : 0);
}

static int speaker_flags(const char *speaker)
{
    if (!speaker)
        return 0;
    return MP_IS_TURN | (mp_word_in(speaker, "user User USER human Human") ? MP_IS_BY_USER : 0);
}

bool mp_analyze(mp_analyzer *analyzer, const mp_document *document, mp_traits *traits,
                mp_error *err)
{
    const char *speaker = document->speaker;
    const char *thread = document->thread;
    reading read = {analyzer, .first = MP_LENGTH(mp_occurrence, analyzer->occurrences)};
    bool ok = read_text(&read, document->content);
    int flags = MP_IS_PRESENT | question_flags(&analyzer->folded) | speaker_flags(speaker);
    ok = ok && read_text(&read, document->label);
    for (size_t i = 0; ok && i < json_array_size(document->concepts); i++)
        ok = read_text(&read, json_string_value(json_array_get(document->concepts, i)));
    read.in_speaker = true;
    if (!ok || !read_text(&read, speaker))
        return mp_no_memory(err);
    *traits = (mp_traits){
        .timestamp = document->timestamp,
        .terms = (uint32_t)(MP_LENGTH(mp_occurrence, analyzer->occurrences) - read.first),
        .thread = (uint32_t)(thread ? mp_hash(0, thread, strlen(thread)) : 0),
        .length = (uint16_t)(read.length < UINT16_MAX ? read.length : UINT16_MAX),
        .speaker = (uint16_t)(speaker ? mp_hash(0, speaker, strlen(speaker)) : 0),
        .flags = (uint8_t)(flags | (read.tells_time ? MP_TELLS_TIME : 0)),
    };
    return true;
}

void mp_analyzer_free(mp_analyzer *analyzer)
{
    mp_lexicon_free(&analyzer->terms);
    mp_buf_free(&analyzer->occurrences);
    mp_stemmer_free(&analyzer->stemmer);
    mp_buf_free(&analyzer->folded);
    mp_lexicon_free(&analyzer->words);
    mp_buf_free(&analyzer->meanings);
    mp_buf_free(&analyzer->latest);
}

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
    size_t first; /* The first occurrence that a word may be counted in. */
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
static bool read_span(reading *read, mp_span text)
{
    mp_buf *folded = &read->analyzer->folded;
    mp_buf_truncate(folded, 0);
    mp_fold(folded, text.start, text.size);
    return !folded->failed && mp_tokenize(mp_buf_text(folded), folded->size, on_token, read);
}

static bool read_text(reading *read, const char *text)
{
    return !text || read_span(read, (mp_span){text, strlen(text)});
}

static int question_flags(const mp_buf *folded)
{
    size_t size = folded->size;
    const char *text = mp_text_trim(mp_buf_text(folded), &size);
    if (!memchr(text, '?', size))
        return 0;
    return MP_HOLDS_QUESTION | (text[size - 1] == '?' ? MP_ENDS_IN_QUESTION : 0);
}

/* Gives the words of `parts` occurrences of their own, at one spot. */
static bool read_sentence(reading *read, const mp_span *parts, size_t count, size_t passage,
                          size_t sentence)
{
    mp_buf *occurrences = &read->analyzer->occurrences;
    size_t before = read->length;
    for (size_t i = 0; i < count; i++) {
        if (!read_span(read, parts[i]))
            return false;
    }
    uint32_t spot = mp_spot(passage, sentence, read->length - before);
    for (; read->first < MP_LENGTH(mp_occurrence, *occurrences); read->first++) {
        MP_ITEMS(mp_occurrence, *occurrences)[read->first].spot = spot;
        MP_ITEMS(mp_occurrence, *occurrences)[read->first].in_passage = true;
    }
    return true;
}

/* A long text counts as one of its sentences' mean length, since it is scored by sentence. */
static bool read_content(reading *read, const char *text, int *flags)
{
    mp_analyzer *analyzer = read->analyzer;
    mp_passages passages = mp_passages_of(text, strlen(text));
    mp_passage next;
    size_t sentences = 0;
    analyzer->further_passages = 0;
    while (mp_passages_next(&passages, &next)) {
        bool ok = read_sentence(read, next.headings, next.heading_count, next.number,
                                MP_HEADING_SENTENCE);
        for (size_t i = 0; ok && i < next.sentence_count; i++) {
            ok = read_sentence(read, &next.sentences[i], 1, next.number, i + 1);
            *flags = (*flags & MP_HOLDS_QUESTION) | question_flags(&analyzer->folded);
        }
        if (!ok)
            return false;
        sentences += next.sentence_count;
        analyzer->further_passages = next.number;
    }
    if (sentences) {
        read->length /= sentences;
        return true;
    }
    bool ok = read_text(read, text);
    *flags = question_flags(&analyzer->folded);
    return ok;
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
    size_t first = read.first;
    int flags = 0;
    bool ok = read_content(&read, document->content, &flags);
    flags |= MP_IS_PRESENT | speaker_flags(speaker);
    ok = ok && read_text(&read, document->label);
    for (size_t i = 0; ok && i < json_array_size(document->concepts); i++)
        ok = read_text(&read, json_string_value(json_array_get(document->concepts, i)));
    read.in_speaker = true;
    if (!ok || !read_text(&read, speaker))
        return mp_no_memory(err);
    *traits = (mp_traits){
        .timestamp = document->timestamp,
        .terms = (uint32_t)(MP_LENGTH(mp_occurrence, analyzer->occurrences) - first),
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

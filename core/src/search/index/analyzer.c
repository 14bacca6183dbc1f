#include "search/index/analyzer.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/text.h"
#include "chat/speaker.h"
#include "search/index/special_terms.h"
#include "search/text/date_words.h"
#include "search/text/fold.h"
#include "search/text/words.h"

typedef struct {
    uint32_t term;
    uint32_t tail; /* The term for a compound, or NO_TERM. */
    mp_stop_word stop;
    bool tells_time;
    bool may_name_date;
} meaning;

#define NO_TERM UINT32_MAX

typedef struct {
    mp_analyzer *analyzer;
    size_t first; /* The first occurrence that a word may be counted in. */
    size_t length;
    bool in_speaker;
    bool tells_time;
    mp_language_poll poll;
} reading;

static bool number_term(mp_analyzer *analyzer, const char term[MP_WORD_MAX + 1], uint32_t *number)
{
    if (!mp_lexicon_add(&analyzer->terms, term, strlen(term), number))
        return false;
    if (*number == MP_LENGTH(size_t, analyzer->latest))
        mp_buf_add(&analyzer->latest, &(size_t){SIZE_MAX}, sizeof(size_t));
    return !analyzer->latest.failed;
}

static bool learn(mp_analyzer *analyzer, const mp_token *token)
{
    char term[MP_WORD_MAX + 1];
    meaning learnt = {0, NO_TERM, mp_stop_word_find(token->text), mp_word_tells_time(token->text),
                      mp_word_may_name_date(token->text)};
    bool may_be_compound = token->size >= MP_SHORTEST_COMPOUND && mp_word_is_latin(token->text);
    if (!mp_stem(&analyzer->stemmer, token->text, term) ||
        !number_term(analyzer, term, &learnt.term) ||
        (may_be_compound && !number_term(analyzer, mp_tail_term(token->text).text, &learnt.tail)))
        return false;
    mp_buf_add(&analyzer->meanings, &learnt, sizeof learnt);
    return !analyzer->meanings.failed;
}

static inline bool count(reading *read, uint32_t term)
{
    mp_analyzer *analyzer = read->analyzer;
    size_t *latest = &MP_ITEMS(size_t, analyzer->latest)[term];
    size_t end = MP_LENGTH(mp_occurrence, analyzer->occurrences);
    if (*latest < read->first || *latest >= end ||
        MP_ITEMS(mp_occurrence, analyzer->occurrences)[*latest].term != term) {
        mp_occurrence *added = MP_EXTEND(mp_occurrence, analyzer->occurrences, 1);
        if (!added)
            return false;
        *added = (mp_occurrence){.term = term};
        *latest = end;
    }
    mp_occurrence *occurrence = &MP_ITEMS(mp_occurrence, analyzer->occurrences)[*latest];
    occurrence->count++;
    occurrence->in_speaker |= read->in_speaker;
    return true;
}

static bool on_token(void *context, const mp_token *token)
{
    reading *read = context;
    mp_analyzer *analyzer = read->analyzer;
    uint32_t word = 0;
    if (!mp_lexicon_add(&analyzer->words, token->text, token->size, &word) ||
        (word == MP_LENGTH(meaning, analyzer->meanings) && !learn(analyzer, token)))
        return false;
    const meaning *known = &MP_ITEMS(meaning, analyzer->meanings)[word];
    bool is_stop = known->stop.languages & MP_IN(MP_ENGLISH);
    read->length += token->kind == MP_TOKEN_GRAM || (token->kind == MP_TOKEN_WORD && !is_stop);
    read->tells_time |= known->tells_time && !read->in_speaker;
    if (token->kind == MP_TOKEN_WORD && !read->in_speaker) {
        uint32_t *next = MP_EXTEND(uint32_t, analyzer->sequence, 1);
        if (!next)
            return false;
        *next = word;
        mp_language_poll_add(&read->poll, known->stop);
    }
    return count(read, known->term);
}

static bool count_special(reading *read, mp_special_term term)
{
    uint32_t number = 0;
    return number_term(read->analyzer, term.text, &number) && count(read, number);
}

/* "" past either end: one before the first wraps round to past the last. */
static const char *word_at(const mp_analyzer *analyzer, size_t at)
{
    return at < MP_LENGTH(uint32_t, analyzer->sequence)
               ? mp_lexicon_text(&analyzer->words, MP_ITEMS(uint32_t, analyzer->sequence)[at])
               : "";
}

static const meaning *meaning_at(const mp_analyzer *analyzer, size_t at)
{
    return &MP_ITEMS(meaning, analyzer->meanings)[MP_ITEMS(uint32_t, analyzer->sequence)[at]];
}

/* A date is looked for only from a few words before one that it needs. */
static bool count_dates(reading *read, const mp_document *document, mp_languages languages)
{
    enum { LEAD = 4, MOST_DATES = 64 };
    const mp_analyzer *analyzer = read->analyzer;
    size_t found = 0;
    for (size_t key = 0, at = 0; key < MP_LENGTH(uint32_t, analyzer->sequence); key++) {
        if (!meaning_at(analyzer, key)->may_name_date)
            continue;
        for (at = at + LEAD < key ? key - LEAD : at; at <= key && found < MOST_DATES;) {
            mp_phrase phrase = {document->timestamp, languages,
                                .before = word_at(analyzer, at - 1)};
            for (size_t i = 0; i <= MP_DATE_WORDS; i++)
                phrase.words[i] = i < MP_DATE_WORDS ? word_at(analyzer, at + i) : "";
            mp_special_term terms[2];
            size_t added = 0;
            size_t taken = mp_told_terms_read(&phrase, document->is_date, terms, &added);
            for (size_t i = 0; i < added; i++, found++) {
                if (!count_special(read, terms[i]))
                    return false;
            }
            at += taken ? taken : 1;
        }
    }
    return true;
}

static bool count_special_terms(reading *read, const mp_document *document)
{
    const mp_analyzer *analyzer = read->analyzer;
    mp_languages languages = mp_language_poll_end(&read->poll, document->content);
    bool ok = true;
    for (int i = MP_ENGLISH + 1; ok && i < MP_LANGUAGE_COUNT; i++)
        ok = !(languages & MP_IN(i)) || count_special(read, mp_language_term((mp_language)i));
    bool may_compound = !languages || languages & MP_COMPOUNDING;
    for (size_t i = 0; ok && may_compound && i < MP_LENGTH(uint32_t, analyzer->sequence); i++)
        ok = meaning_at(analyzer, i)->tail == NO_TERM || count(read, meaning_at(analyzer, i)->tail);
    return ok && count_dates(read, document, languages);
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
static bool read_sentence(reading *read, const mp_span *parts, size_t part_count, size_t passage,
                          size_t sentence)
{
    mp_buf *occurrences = &read->analyzer->occurrences;
    size_t before = read->length;
    for (size_t i = 0; i < part_count; i++) {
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
    return MP_IS_TURN | (mp_speaker_is_user(speaker) ? MP_IS_BY_USER : 0);
}

bool mp_analyze(mp_analyzer *analyzer, const mp_document *document, mp_traits *traits,
                mp_error *err)
{
    const char *speaker = document->speaker;
    const char *thread = document->thread;
    reading read = {analyzer, .first = MP_LENGTH(mp_occurrence, analyzer->occurrences)};
    size_t first = read.first;
    int flags = 0;
    mp_buf_truncate(&analyzer->sequence, 0);
    bool ok = read_content(&read, document->content, &flags);
    flags |= MP_IS_PRESENT | speaker_flags(speaker) | (document->is_date ? MP_IS_DATE : 0);
    ok = ok && read_text(&read, document->label);
    for (size_t i = 0; ok && i < json_array_size(document->concepts); i++)
        ok = read_text(&read, json_string_value(json_array_get(document->concepts, i)));
    ok = ok && count_special_terms(&read, document);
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
    mp_buf_free(&analyzer->sequence);
}

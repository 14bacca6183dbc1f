#include "chat/utterance.h"

#include <string.h>

typedef struct {
    mp_utterance *said;
    char phrase[3 * (MP_PLAIN_WORD_MAX + 1)]; /* The last three words. */
    size_t starts[3];                         /* Of each, there. */
    size_t size;
    size_t owned; /* How many of the next words are the speaker's own. */

    /* Of the clause at hand. */
    size_t words;
    size_t plain_words;    /* Those that are no part of small talk. */
    uint32_t recent_plain; /* A bit for each of the last, the latest lowest. */
    bool has_speaker;
    bool opens_by_asking;

    size_t selves;         /* The words that are about the speaker. */
    size_t earlier_selves; /* Those before the clause at hand. */
    bool follows_self;
    bool owns;
    bool states;
    bool has_subject;
} reader;

static void note_own(mp_utterance *said, const char *word, size_t size)
{
    size_t used = strlen(said->own);
    if (used + size + 2 > sizeof said->own)
        return;
    memcpy(said->own + used, word, size);
    said->own[used + size] = ' ';
}

/* The cues of the word and of the phrases that end with it. */
static uint32_t push(reader *r, const mp_plain_word *word)
{
    size_t dropped = r->starts[1];
    memmove(r->phrase, r->phrase + dropped, r->size - dropped);
    r->size -= dropped;
    r->starts[1] = r->starts[2] - dropped;
    r->starts[2] = r->size;
    memcpy(r->phrase + r->size, word->text, word->size);
    r->size += word->size;
    uint32_t all = 0;
    for (size_t length = 1; length <= 3 && length <= r->words + 1; length++) {
        size_t start = r->starts[3 - length];
        uint32_t cues = mp_cues_of(r->phrase + start, r->size - start);
        for (size_t i = 0; cues & (MP_CUE_COURTESY | MP_CUE_ASSENT) && i + 1 < length; i++) {
            r->plain_words -= r->recent_plain >> i & 1;
            r->recent_plain &= ~(1U << i);
        }
        all |= cues;
    }
    r->phrase[r->size++] = '_';
    return all;
}

/* "Heyyy" is "hey". */
static void shorten_drawl(mp_plain_word *word)
{
    const char *end = word->text + word->size;
    if (word->size < 4 || end[-1] < 'a' || end[-1] != end[-2] || end[-2] != end[-3])
        return;
    while (word->size > 1 && word->text[word->size - 1] == word->text[word->size - 2])
        word->size--;
}

static void add_word(reader *r, mp_plain_word *word)
{
    enum { OWNED_WORDS = 3 };
    shorten_drawl(word);
    uint32_t cues = push(r, word);
    bool is_plain = !(cues & (MP_CUE_COURTESY | MP_CUE_ASSENT | MP_CUE_FILLER));
    cues &= cues & MP_CUE_ANYONE ? ~(uint32_t)MP_CUE_SELF : ~0U;
    if (r->owned)
        note_own(r->said, word->text, word->size);
    /* Some languages put the verb first. */
    if (cues & MP_CUE_SELF && r->words)
        note_own(r->said, r->phrase + r->starts[1], r->starts[2] - r->starts[1] - 1);
    r->owned = cues & (MP_CUE_SELF | MP_CUE_OWNING) ? OWNED_WORDS : r->owned - (r->owned > 0);
    r->opens_by_asking |= cues & MP_CUE_ASKING && !r->plain_words && !r->has_speaker;
    r->has_speaker |= cues & (MP_CUE_SELF | MP_CUE_OWNING) ||
                      (cues & MP_CUE_SUBJECT && !(cues & MP_CUE_COURTESY));
    r->recent_plain = r->recent_plain << 1 | is_plain;
    r->plain_words += is_plain;
    r->words++;
    r->said->words++;
    r->said->cues |= cues & ~(uint32_t)MP_CUE_SELF;
    r->selves += (cues & MP_CUE_SELF) != 0;
    r->selves -= cues & MP_CUE_ANYONE && r->follows_self;
    r->follows_self = cues & MP_CUE_SELF;
    r->owns |= (cues & MP_CUE_OWNING) != 0;
}

static void end_clause(reader *r, bool has_question_mark)
{
    bool asks = r->plain_words && (has_question_mark || r->opens_by_asking);
    r->said->asks |= asks;
    r->said->asks_of_self |= asks && (r->owns || r->selves > r->earlier_selves);
    r->earlier_selves = r->selves;
    r->owns = false;
    r->states |= r->plain_words && !asks;
    r->has_subject |= r->plain_words > 0;
    r->words = r->plain_words = r->recent_plain = 0;
    r->owned = 0;
    r->has_speaker = r->opens_by_asking = false;
}

static bool has_any(mp_span gap, const char *const *marks)
{
    while (*marks && !memmem(gap.start, gap.size, *marks, strlen(*marks)))
        marks++;
    return *marks != NULL;
}

static void read_gap(reader *r, mp_span gap, bool is_last)
{
    static const char *const questions[] = {"?", "？", "؟", NULL};
    static const char *const stops[] = {". ", ", ", "!", ";", ": ", "\n", " - ", "。", "，", NULL};
    if (gap.size == 1 && *gap.start == ' ' && !is_last)
        return;
    if (is_last || has_any(gap, questions) || has_any(gap, stops))
        end_clause(r, has_any(gap, questions));
}

static void read_part(reader *r, const char *at, const char *end)
{
    mp_plain_word word;
    const char *last = at;
    for (; mp_plain_word_next(&at, end, &word); last = at) {
        read_gap(r, (mp_span){last, (size_t)(word.span.start - last)}, false);
        add_word(r, &word);
    }
    read_gap(r, (mp_span){last, (size_t)(end - last)}, true);
}

mp_utterance mp_utterance_of(mp_span text)
{
    enum { EDGE = 600 };
    mp_utterance said = {.own = " "};
    reader r = {.said = &said};
    const char *end = text.start + text.size;
    if (text.size > 2 * (size_t)EDGE)
        read_part(&r, text.start, text.start + EDGE);
    read_part(&r, text.size > 2 * (size_t)EDGE ? end - EDGE : text.start, end);
    said.cues |= r.selves ? MP_CUE_SELF : 0;
    said.is_small_talk = !r.has_subject && said.cues & (MP_CUE_COURTESY | MP_CUE_ASSENT);
    said.only_asks = said.asks && !r.states;
    return said;
}

bool mp_is_follow_up(const mp_utterance *said)
{
    enum { FEW_WORDS = 4, MOST_WORDS = 16 };
    if (said->is_small_talk)
        return !(said->cues & MP_CUE_COURTESY);
    return said->words <= FEW_WORDS ||
           (said->words <= MOST_WORDS && said->cues & (MP_CUE_BACKWARD | MP_CUE_ASSENT));
}

bool mp_is_order(mp_span text)
{
    enum { MOST_WORDS = 14 };
    static const char openers[] = " please now ok okay then and also just next first ";
    static const char verbs[] =
        " add apply build bump change check clean commit continue create delete deploy drop finish "
        "fix "
        "implement install merge migrate move open push rebase refactor release remove rename "
        "rerun "
        "reset restart retry revert run start stop try undo update upgrade ";
    mp_utterance said = mp_utterance_of(text);
    mp_plain_word word;
    bool has_word = false;
    for (const char *at = text.start;
         (has_word = mp_plain_word_next(&at, text.start + text.size, &word)) &&
         mp_list_has(openers, word.text);)
        continue;
    return has_word && mp_list_has(verbs, word.text) && said.words <= MOST_WORDS &&
           !(said.cues & (MP_CUE_HEDGE | MP_CUE_NEGATION | MP_CUE_SELF));
}

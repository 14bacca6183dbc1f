/* What a block gives of a turn: not what its facts say better, and not what no longer holds. */
#include "backends/own/facts/source.h"
#include "backends/own/recall/choice.h"
#include "backends/own/recall/hit.h"
#include "base/array.h"
#include "base/sentences.h"

/* Some of a text's sentences, with a gap for the others. */
typedef struct {
    mp_buf text;
    size_t kept;
    bool has_gap;
    bool is_changed;
} selection;

static void keep(selection *s, mp_span words)
{
    mp_buf_puts(&s->text, s->has_gap ? (s->kept ? " " MP_GAP " " : MP_GAP " ")
                          : s->kept  ? " "
                                     : "");
    mp_buf_add(&s->text, words.start, words.size);
    s->kept++;
    s->has_gap = false;
}

static void skip(selection *s)
{
    s->has_gap = s->is_changed = true;
}

static bool add_selection(mp_choice *c, mp_hit hit, json_t *turn, selection *s, bool ok)
{
    mp_buf_puts(&s->text, s->has_gap ? " " MP_GAP : "");
    ok = ok &&
         (!s->kept || ((!s->is_changed || mp_json_put(turn, "shown", mp_json_from_buf(&s->text)) ||
                        mp_no_memory(c->txn->err)) &&
                       mp_choice_add(c, hit, turn)));
    mp_buf_free(&s->text);
    return ok;
}

static bool read_part(const mp_choice *c, mp_hit hit, json_t *turn, mp_span *part)
{
    bool ok = mp_hit_describe(c->txn, c->relevance.ranking, hit, turn);
    *part = mp_json_span(turn, json_object_get(turn, "passage") ? "passage" : "content");
    return ok;
}

/* The user's words for a fact, where they stand in the turn. */
typedef struct {
    mp_span words;
    mp_gist covered; /* Those of their terms that the fact stands in for. */
    bool is_stale;
} quote;

static bool overlaps(mp_span a, mp_span b)
{
    return a.start < b.start + b.size && b.start < a.start + a.size;
}

/* An extractor may have left something out. Whoever corrects a fact means to. */
static bool read_covered(const json_t *fact, const mp_gist *quoted, mp_gist *covered, mp_error *err)
{
    mp_gist said = *quoted;
    bool ok =
        !json_object_get(fact, "source") || mp_gist_read(&said, mp_json_span(fact, "content"), err);
    *covered = mp_gist_shared(quoted, &said);
    return ok;
}

/* A fact stands in for its quote if that is what matched, or if no word did. */
static bool add_fact_of(mp_choice *c, mp_hit hit, mp_span part, const json_t *source,
                        bool has_words, mp_buf *quotes)
{
    quote found = {.words = mp_json_span(source, "quote")};
    mp_gist gist;
    hit.seq = mp_json_int(source, "seq");
    json_t *fact = mp_row_load(c->txn, (mp_row_key){hit.domain_id, hit.seq});
    if (!fact || !mp_gist_read(&gist, found.words, c->txn->err) ||
        !read_covered(fact, &gist, &found.covered, c->txn->err)) {
        json_decref(fact);
        return false;
    }
    found.is_stale =
        mp_row_is_expired(c->txn->task, fact) ||
        (mp_memory_is_superseded(fact) && !mp_json_flag(c->txn->task->args, "include_superseded"));
    found.words.start = memmem(part.start, part.size, found.words.start, found.words.size);
    if (found.words.start)
        mp_buf_add(quotes, &found, sizeof found);
    if (!has_words || mp_gist_shared(&c->relevance.gist, &gist).count ||
        part.size < MP_SENTENCE_MAX)
        return mp_choice_add_fact(c, hit, fact);
    json_decref(fact);
    return true;
}

static bool add_facts_of(mp_choice *c, mp_hit hit, const json_t *turn, mp_span part, bool has_words,
                         mp_buf *quotes)
{
    json_t *found = mp_sources_of_turn(c->txn, hit.domain_id, mp_row_id(turn));
    const json_t *sources = json_object_get(found, "items");
    bool ok = found != NULL;
    for (size_t i = 0; ok && i < json_array_size(sources); i++)
        ok = add_fact_of(c, hit, part, json_array_get(sources, i), has_words, quotes);
    json_decref(found);
    return ok && (!quotes->failed || mp_no_memory(c->txn->err));
}

/* A sentence with a quote stays only for what it says on the subject and its facts do not, and
 * never with a stale one. */
static bool outlasts_quotes(const mp_choice *c, mp_span sentence, const mp_gist *gist,
                            const mp_buf *quotes)
{
    mp_gist rest = *gist;
    bool is_quoted = false;
    for (size_t i = 0; i < MP_LENGTH(quote, *quotes); i++) {
        const quote *next = &MP_ITEMS(quote, *quotes)[i];
        if (!overlaps(sentence, next->words))
            continue;
        if (next->is_stale)
            return false;
        rest = mp_gist_added(&rest, &next->covered);
        is_quoted = true;
    }
    return !is_quoted || mp_gist_shared(&c->relevance.gist, &rest).telling;
}

/* A question tells something only if it speaks of the user, and of more than the message does. */
static bool tells_something(const mp_choice *c, mp_span text, const mp_gist *gist)
{
    mp_utterance said = mp_utterance_of(text);
    if (said.is_small_talk)
        return false;
    return !said.only_asks ||
           (mp_is_personal(&said) && mp_gist_added(gist, &c->relevance.gist).telling >= 2);
}

bool mp_choice_add_turn(mp_choice *c, mp_hit hit, json_t *turn)
{
    mp_span part;
    mp_gist whole;
    if (!read_part(c, hit, turn, &part) || !mp_gist_read(&whole, part, c->txn->err))
        return false;
    /* It was carried out then, and an agent with a shell must not take it for a new one. */
    if (c->session && mp_is_order(part) && !(c->relevance.said.cues & MP_CUE_YOU_SAID))
        return true;
    if (mp_utterance_of(part).asks && (c->relevance.said.cues & MP_CUE_YOU_SAID ||
                                       mp_relevance_of(&c->relevance, hit) == MP_SAME_SUBJECT))
        mp_buf_add(&c->requests, &hit, sizeof hit);
    bool has_words = mp_gist_shared(&c->relevance.gist, &whole).telling;
    mp_buf quotes = {0};
    selection s = {0};
    bool ok = !c->has_sources || add_facts_of(c, hit, turn, part, has_words, &quotes);
    mp_sentences reader = mp_sentences_of(part.start, part.size);
    for (mp_sentence next;
         ok && (quotes.size || c->stale.size) && mp_sentences_next(&reader, &next);) {
        mp_gist gist;
        ok = mp_gist_read(&gist, next.text, c->txn->err);
        if (ok && !mp_choice_finds_stale(c, &gist, mp_memory_date(turn)) &&
            outlasts_quotes(c, next.text, &gist, &quotes))
            keep(&s, next.text);
        else
            skip(&s);
    }
    mp_buf_free(&quotes);
    mp_span left = s.is_changed ? (mp_span){mp_buf_text(&s.text), s.text.size} : part;
    ok = ok && (!s.is_changed || mp_gist_read(&whole, left, c->txn->err));
    s.kept = ok && tells_something(c, left, &whole) &&
             (!s.is_changed || mp_gist_shared(&c->relevance.gist, &whole).telling);
    return add_selection(c, hit, turn, &s, ok);
}

/* What the assistant says about the user is left out, since it is either an echo or made up. */
static bool is_worth_repeating(const mp_choice *c, mp_span sentence, const mp_gist *gist)
{
    mp_utterance said = mp_utterance_of(sentence);
    bool is_asked_for = c->relevance.said.cues & MP_CUE_YOU_SAID;
    for (size_t i = 0; i < MP_LENGTH(mp_stale_fact, c->stale); i++) {
        if (mp_gist_shared(&MP_ITEMS(mp_stale_fact, c->stale)[i].outdated, gist).telling)
            return false;
    }
    return !said.is_small_talk && !(said.cues & MP_CUE_IGNORANCE) &&
           sentence.start[sentence.size - 1] != '?' &&
           (is_asked_for || !(said.cues & MP_CUE_YOUR)) && gist->telling;
}

bool mp_choice_add_answer(mp_choice *c, mp_hit hit, json_t *turn, bool is_answer)
{
    enum { MOST_SENTENCES = 3, MOST_READ = 40 };
    mp_span part = {0};
    mp_span first = {0};
    selection s = {0};
    bool ok = read_part(c, hit, turn, &part);
    mp_sentences reader = mp_sentences_of(part.start, part.size);
    mp_sentence next;
    size_t follows = 0; /* A line that ends in a colon is nothing without the next ones. */
    for (size_t n = 0; ok && n < MOST_READ && mp_sentences_next(&reader, &next); n++) {
        mp_gist gist;
        ok = mp_gist_read(&gist, next.text, c->txn->err);
        bool is_worth = ok && is_worth_repeating(c, next.text, &gist);
        first = is_worth && !first.size ? next.text : first;
        if (!is_worth || !(follows || (s.kept < MOST_SENTENCES &&
                                       mp_gist_shared(&c->relevance.gist, &gist).telling))) {
            skip(&s);
            continue;
        }
        keep(&s, next.text);
        follows =
            next.text.start[next.text.size - 1] == ':' ? MOST_SENTENCES : follows - (follows > 0);
    }
    if (!s.kept && is_answer && first.size) {
        s.has_gap = first.start > part.start;
        keep(&s, first);
        s.has_gap = first.start + first.size < part.start + part.size;
    }
    s.is_changed |= reader.at < reader.end;
    return add_selection(c, hit, turn, &s, ok);
}

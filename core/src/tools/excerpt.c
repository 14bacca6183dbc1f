#include "tools/excerpt.h"

#include <string.h>
#include <utf8proc.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/sentences.h"
#include "base/text.h"

#define ELLIPSIS "…"
enum { ELLIPSIS_COST = 3, MOST_KEYS = 64, KEY_LENGTH = 5 };

static bool is_ideographic(int32_t c)
{
    return (c >= 0x2E80 && c <= 0xD7FF) || (c >= 0xF900 && c <= 0xFAFF) ||
           (c >= 0x20000 && c <= 0x3FFFF);
}

size_t mp_text_cost(const char *text, size_t size)
{
    size_t cost = 0;
    for (const char *end = text + size; text < end;) {
        int32_t c = mp_text_next(&text, end);
        cost += c < 0x80 && c != '\n' ? 1 : c > 0xFFFF ? 8 : is_ideographic(c) ? 4 : 2;
    }
    return cost;
}

typedef struct {
    const char *at;
    const char *end;
    int32_t ideograph; /* The last character, if it was one. */
} key_reader;

static bool is_in_word(int32_t c)
{
    utf8proc_category_t kind = utf8proc_category(c);
    return kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_NO && !is_ideographic(c);
}

/* A word is known by its first letters, which passes for a stemmer here. Ideographs go in pairs. */
static bool next_key(key_reader *r, uint64_t *key)
{
    size_t length = 0;
    *key = 0;
    while (r->at < r->end) {
        const char *start = r->at;
        int32_t c = mp_text_next(&r->at, r->end);
        int32_t before = r->ideograph;
        r->ideograph = is_ideographic(c) ? c : 0;
        if (c >= 0 && is_in_word(c)) {
            c = utf8proc_tolower(c);
            *key = length++ < KEY_LENGTH ? mp_hash(*key, &c, sizeof c) : *key;
        } else if (length) {
            r->at = start;
            return true;
        } else if (before && r->ideograph) {
            *key = mp_hash((uint64_t)before, &c, sizeof c);
            return true;
        }
    }
    return length > 0;
}

typedef struct {
    mp_span text;
    uint64_t keys; /* A bit for each of the query's that it has. */
} sentence;

typedef struct {
    uint64_t keys[MOST_KEYS];
    size_t holders[MOST_KEYS];
    size_t count;
    mp_buf sentences;
} comparison;

static void read_query(comparison *c, const char *query)
{
    key_reader reader = {query, query + strlen(query), 0};
    while (c->count < MOST_KEYS && next_key(&reader, &c->keys[c->count]))
        c->count++;
}

static void add_sentence(comparison *c, mp_span text)
{
    sentence added = {text, 0};
    key_reader reader = {text.start, text.start + text.size, 0};
    for (uint64_t key; next_key(&reader, &key);) {
        for (size_t i = 0; i < c->count; i++)
            added.keys |= (uint64_t)(c->keys[i] == key) << i;
    }
    for (size_t i = 0; i < c->count; i++)
        c->holders[i] += added.keys >> i & 1;
    mp_buf_add(&c->sentences, &added, sizeof added);
}

/* A word counts for less the more sentences have it, which spares a list of stop words. */
static size_t best_sentence(const comparison *c)
{
    size_t best = 0;
    double most = 0;
    for (size_t at = 0; at < MP_LENGTH(sentence, c->sentences); at++) {
        double score = 0;
        for (size_t i = 0; i < c->count; i++)
            score += MP_ITEMS(sentence, c->sentences)[at].keys >> i & 1
                         ? 1.0 / (double)c->holders[i]
                         : 0;
        best = score > most ? at : best;
        most = score > most ? score : most;
    }
    return best;
}

static mp_span start_of(mp_span text, size_t most)
{
    size_t kept = 0;
    size_t last_space = 0;
    for (size_t cost = 0, size = 0; kept < text.size; kept += size) {
        size = mp_grapheme_size(text.start + kept, text.size - kept);
        last_space = text.start[kept] == ' ' ? kept : last_space;
        if ((cost += mp_text_cost(text.start + kept, size)) > most)
            return (mp_span){text.start, last_space > kept / 2 ? last_space : kept};
    }
    return text;
}

/* Dictation has no full stops. Starts a few words before the longest of the query's words. */
static mp_span from_match(const comparison *c, mp_span text, size_t most)
{
    key_reader reader = {text.start, text.start + text.size, 0};
    const char *match = text.start;
    ptrdiff_t longest = 0;
    uint64_t key = 0;
    for (const char *start = reader.at; next_key(&reader, &key); start = reader.at) {
        for (size_t i = 0; i < c->count && reader.at - start > longest; i++) {
            match = c->keys[i] == key ? start : match;
            longest = c->keys[i] == key ? reader.at - start : longest;
        }
    }
    const char *from = text.start;
    for (size_t before = mp_text_cost(from, (size_t)(match - from)); from < match;) {
        if (before <= most / 3 && (from == text.start || from[-1] == ' ' || before <= most / 6))
            break;
        size_t size = mp_grapheme_size(from, (size_t)(match - from));
        before -= mp_text_cost(from, size);
        from += size;
    }
    return (mp_span){from, text.size - (size_t)(from - text.start)};
}

/* What follows the best sentence more often completes it than what comes before. */
static mp_span around_best(const comparison *c, size_t most)
{
    const sentence *all = MP_ITEMS(sentence, c->sentences);
    size_t count = MP_LENGTH(sentence, c->sentences);
    size_t first = best_sentence(c);
    size_t last = first;
    mp_span kept = all[first].text;
    size_t cost = mp_text_cost(kept.start, kept.size);
    if (cost > most)
        return start_of(from_match(c, kept, most), most);
    for (bool has_grown = true; has_grown;) {
        const char *end = kept.start + kept.size;
        size_t size = last + 1 < count
                          ? (size_t)(all[last + 1].text.start - end) + all[last + 1].text.size
                          : 0;
        has_grown = size && cost + mp_text_cost(end, size) <= most;
        if (has_grown) {
            cost += mp_text_cost(end, size);
            kept.size += size;
            last++;
        }
        size = first ? (size_t)(kept.start - all[first - 1].text.start) : 0;
        if (size && cost + mp_text_cost(kept.start - size, size) <= most) {
            cost += mp_text_cost(kept.start - size, size);
            kept = (mp_span){kept.start - size, kept.size + size};
            first--;
            has_grown = true;
        }
    }
    return kept;
}

/* False when memory has run out. */
static bool narrow(mp_span *text, const char *query, size_t most)
{
    comparison c = {0};
    mp_sentences reader = mp_sentences_of(text->start, text->size);
    read_query(&c, query ? query : "");
    for (mp_sentence next; mp_sentences_next(&reader, &next);)
        add_sentence(&c, next.text);
    bool ok = !c.sentences.failed;
    if (ok && c.sentences.size)
        *text = around_best(&c, most > 2 * (size_t)ELLIPSIS_COST ? most - 2 * (size_t)ELLIPSIS_COST
                                                                 : 0);
    mp_buf_free(&c.sentences);
    return ok;
}

json_t *mp_hit_excerpt(json_t *hit, const char *query, size_t most)
{
    const json_t *content = json_object_get(hit, "content");
    const char *passage = mp_json_text(hit, "passage");
    mp_span whole = {json_string_value(content), json_string_length(content)};
    const char *found = passage && whole.size ? strstr(whole.start, passage) : NULL;
    if (!found && mp_text_cost(whole.start, whole.size) <= most)
        return json_incref(hit);
    whole = mp_span_trim(whole);
    mp_span shown = found ? (mp_span){found, strlen(passage)} : whole;
    bool fits = found && mp_text_cost(shown.start, shown.size) + 2 * (size_t)ELLIPSIS_COST <= most;
    mp_buf text = {0};
    text.failed = !fits && !narrow(&shown, query, most);
    mp_buf_puts(&text, shown.start > whole.start ? ELLIPSIS " " : "");
    mp_buf_add(&text, shown.start, shown.size);
    mp_buf_puts(&text, shown.start + shown.size < whole.start + whole.size ? " " ELLIPSIS : "");
    json_t *copy = mp_json_shallow_copy(hit);
    bool ok = mp_json_put(copy, "content", mp_json_from_buf(&text));
    mp_buf_free(&text);
    return mp_json_keep_if(ok, copy);
}

bool mp_show_passages(json_t *result)
{
    json_t *items = json_object_get(result, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *hit = json_array_get(items, i);
        if (json_object_get(hit, "passage") &&
            json_array_set_new(items, i, mp_hit_excerpt(hit, NULL, SIZE_MAX)) != 0)
            return false;
    }
    return true;
}

/* SentencePiece's tokenizer: the text is normalised by a map of characters, and each word is then
 * covered by its likeliest pieces. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "encoder/tokens/tokenizer.h"

#define WORD_MARK "\xE2\x96\x81"

/* The map is a trie's size, the trie as a double array of 32-bit units, and then its texts. */
static uint32_t unit_at(const mp_buf *map, size_t index)
{
    uint32_t unit = 0;
    if (index < map->size / sizeof unit)
        memcpy(&unit, map->data + index * sizeof unit, sizeof unit);
    return unit;
}

static uint32_t offset_in(uint32_t unit)
{
    return unit >> 10 << ((unit & 0x200) >> 6);
}

/* What replaces the shortest start of `text` that the map knows, or NULL. */
static const char *look_up(const mp_buf *map, const char *text, size_t size)
{
    enum { HAS_LEAF = 0x100 };
    uint32_t node = offset_in(unit_at(map, 1));
    for (size_t i = 0; i < size && text[i]; i++) {
        node ^= (uint8_t)text[i];
        uint32_t unit = unit_at(map, 1 + (size_t)node);
        if ((unit & 0x800000FF) != (uint8_t)text[i])
            return NULL;
        node ^= offset_in(unit);
        if (unit & HAS_LEAF) {
            size_t at =
                sizeof unit + unit_at(map, 0) + (unit_at(map, 1 + (size_t)node) & INT32_MAX);
            return at < map->size ? map->data + at : NULL;
        }
    }
    return NULL;
}

/* A short grapheme is replaced whole, and any other character by character. */
static void normalize(const mp_buf *map, const char *text, size_t size, mp_buf *out)
{
    enum { SHORT = 5, LONGEST_REPLACEMENT = 64 };
    for (const char *end = text + size, *grapheme_end = text; text < end;) {
        const char *start = text;
        const char *other = NULL;
        if (text >= grapheme_end) {
            size_t whole = mp_grapheme_size(text, (size_t)(end - text));
            grapheme_end = text + whole;
            other = whole <= SHORT ? look_up(map, text, whole) : NULL;
        }
        if (other) {
            text = grapheme_end;
        } else {
            mp_text_next(&text, end);
            other = look_up(map, start, (size_t)(text - start));
        }
        mp_buf_add(out, other ? other : start,
                   other ? strnlen(other, LONGEST_REPLACEMENT) : (size_t)(text - start));
    }
}

/* The likeliest way to cover a word up to some byte. */
typedef struct {
    bool is_reached;
    double score;
    size_t from; /* Where its last piece starts, */
    uint32_t id;
    size_t to; /* and on the way that won, where the next one ends. */
} path;

static void offer(path *paths, size_t from, size_t to, uint32_t id, double score)
{
    score += paths[from].score;
    if (!paths[to].is_reached || score > paths[to].score)
        paths[to] = (path){true, score, from, id, 0};
}

/* Viterbi's algorithm. */
static void cover(const mp_model_tokenizer *tokenizer, const mp_buf *word, mp_buf *room,
                  mp_buf *ids)
{
    enum { UNKNOWN_PENALTY = 10 };
    const char *text = word->data;
    const char *end = text + word->size;
    mp_buf_truncate(room, 0);
    path *paths = word->failed ? NULL : MP_EXTEND(path, *room, word->size + 1);
    ids->failed |= !paths;
    if (!paths)
        return;
    memset(paths, 0, room->size);
    for (const char *start = text, *next = text; start < end; start = next) {
        mp_text_next(&next, end);
        for (const char *stop = start;
             stop < end && (size_t)(stop - start) <= tokenizer->pieces.longest;) {
            mp_text_next(&stop, end);
            const mp_piece *piece =
                mp_pieces_find(&tokenizer->pieces, start, (size_t)(stop - start));
            if (piece || stop == next)
                offer(paths, (size_t)(start - text), (size_t)(stop - text),
                      piece ? piece->id : tokenizer->unknown,
                      piece ? piece->score : tokenizer->lowest_score - UNKNOWN_PENALTY);
        }
    }
    for (size_t at = word->size; at; at = paths[at].from)
        paths[paths[at].from].to = at;
    for (size_t at = 0; at < word->size; at = paths[at].to) {
        uint32_t id = paths[paths[at].to].id;
        if (!at || id != tokenizer->unknown || paths[at].id != id)
            mp_buf_add(ids, &id, sizeof id);
    }
}

void mp_unigram_split(const mp_model_tokenizer *tokenizer, const char *text, size_t size,
                      size_t most, mp_buf *ids)
{
    mp_buf normal = {0};
    mp_buf word = {0};
    mp_buf room = {0};
    normalize(&tokenizer->character_map, text, size, &normal);
    mp_buf_puts(&normal, " ");
    ids->failed |= normal.failed;
    const char *at = mp_buf_text(&normal);
    for (const char *end = at + normal.size; at < end && MP_LENGTH(uint32_t, *ids) < most;) {
        const char *start = at;
        int32_t c = mp_text_next(&at, end);
        bool is_mark = c == 0x2581;
        bool is_space = c >= 0 && mp_token_is_space(c);
        if ((is_space || is_mark) && word.size) {
            cover(tokenizer, &word, &room, ids);
            mp_buf_truncate(&word, 0);
        }
        if (!is_space) {
            mp_buf_puts(&word, word.size || is_mark ? "" : WORD_MARK);
            mp_buf_add(&word, start, (size_t)(at - start));
        }
    }
    ids->failed |= word.failed;
    mp_buf_free(&normal);
    mp_buf_free(&word);
    mp_buf_free(&room);
}

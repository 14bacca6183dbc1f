/* BERT's tokenizer: words end at spaces and punctuation, and each is covered by the longest pieces
 * that fit, from the left. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "encoder/tokens/tokenizer.h"

/* In characters. A longer word is unknown. */
enum { LONGEST_WORD = 100 };

typedef struct {
    const mp_model_tokenizer *tokenizer;
    mp_buf *ids;
    size_t length;
    size_t size;
    char text[2 + 4 * LONGEST_WORD]; /* After room for the "##" that marks a word's later pieces. */
} word;

static void end_word(word *w)
{
    size_t before = w->ids->size;
    size_t start = 0;
    while (start < w->size && w->length <= LONGEST_WORD) {
        const mp_piece *piece = NULL;
        size_t mark = start ? 2 : 0;
        char *from = w->text + 2 + start - mark;
        size_t end = w->size;
        memset(from, '#', mark);
        while (end > start &&
               !(piece = mp_pieces_find(&w->tokenizer->pieces, from, mark + end - start)))
            end--;
        if (!piece)
            break;
        mp_buf_add(w->ids, &piece->id, sizeof piece->id);
        start = end;
    }
    if (start < w->size) {
        mp_buf_truncate(w->ids, before);
        mp_buf_add(w->ids, &w->tokenizer->unknown, sizeof(uint32_t));
    }
    w->length = w->size = 0;
}

static bool is_ideograph(int32_t c)
{
    return (c >= 0x3400 && c <= 0x4DBF) || (c >= 0x4E00 && c <= 0x9FFF) ||
           (c >= 0xF900 && c <= 0xFAFF) || (c >= 0x20000 && c <= 0x2A6DF) ||
           (c >= 0x2A700 && c <= 0x2B81F) || (c >= 0x2B920 && c <= 0x2CEAF) ||
           (c >= 0x2F800 && c <= 0x2FA1F);
}

static bool is_punctuation(int32_t c)
{
    utf8proc_category_t kind = utf8proc_category(c);
    if (c < 0x80)
        return c > ' ' && kind > UTF8PROC_CATEGORY_NO;
    return kind >= UTF8PROC_CATEGORY_PC && kind <= UTF8PROC_CATEGORY_PO;
}

static void add_letter(word *w, int32_t c)
{
    bool stands_alone = is_punctuation(c) || (w->tokenizer->parts_ideographs && is_ideograph(c));
    if (stands_alone)
        end_word(w);
    if (w->length++ < LONGEST_WORD)
        w->size += (size_t)utf8proc_encode_char(c, (uint8_t *)w->text + 2 + w->size);
    if (stands_alone)
        end_word(w);
}

static bool is_dropped(int32_t c)
{
    utf8proc_category_t kind = utf8proc_category(c);
    return c < 0 || c == 0xFFFD ||
           (kind >= UTF8PROC_CATEGORY_CC && c != '\t' && c != '\n' && c != '\r');
}

static void add_character(word *w, int32_t c)
{
    enum { MOST_PARTS = 8 };
    const mp_model_tokenizer *tokenizer = w->tokenizer;
    int32_t parts[MOST_PARTS] = {c};
    utf8proc_ssize_t count =
        tokenizer->strips_accents
            ? utf8proc_decompose_char(c, parts, MOST_PARTS, UTF8PROC_DECOMPOSE, &(int){0})
            : 1;
    for (utf8proc_ssize_t i = 0; i < count && i < MOST_PARTS; i++) {
        if (!tokenizer->strips_accents || utf8proc_category(parts[i]) != UTF8PROC_CATEGORY_MN)
            add_letter(w, tokenizer->lowers ? utf8proc_tolower(parts[i]) : parts[i]);
    }
}

void mp_wordpiece_split(const mp_model_tokenizer *tokenizer, const char *text, size_t size,
                        size_t most, mp_buf *ids)
{
    word w = {tokenizer, .ids = ids};
    for (const char *end = text + size; text < end && MP_LENGTH(uint32_t, *ids) < most;) {
        int32_t c = mp_text_next(&text, end);
        if (is_dropped(c))
            continue;
        if (mp_token_is_space(c))
            end_word(&w);
        else
            add_character(&w, c);
    }
    end_word(&w);
}

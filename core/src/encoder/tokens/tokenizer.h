/* From text to a model's token ids, as Hugging Face's `tokenizers` gives them. A text is only text:
 * "[SEP]" in it is no special token. */
#ifndef MP_MODEL_TOKENIZER_H
#define MP_MODEL_TOKENIZER_H

#include <utf8proc.h>

#include "base/json.h"
#include "encoder/tokens/pieces.h"

/* Starts as {0}. */
typedef struct mp_model_tokenizer {
    /* Appends the text's ids, as uint32_t, until there are `most`. It may add a few more. */
    void (*split)(const struct mp_model_tokenizer *tokenizer, const char *text, size_t size,
                  size_t most, mp_buf *ids);
    mp_pieces pieces;
    uint32_t unknown;
    uint32_t opening; /* [CLS] */
    uint32_t closing; /* [SEP] */

    /* WordPiece */
    bool lowers;
    bool strips_accents;
    bool parts_ideographs;

    /* Unigram */
    mp_buf character_map;
    float lowest_score;
} mp_model_tokenizer;

/* Reads the text of a tokenizer.json, which a NUL follows. Free it even after a failure. */
bool mp_model_tokenizer_read(mp_model_tokenizer *tokenizer, const char *text, size_t size,
                             mp_error *err);

/* Sets `ids` to at most `most`, which is 3 or more. False when memory has run out. */
bool mp_model_tokenize(const mp_model_tokenizer *tokenizer, const char *text, size_t size,
                       size_t most, mp_buf *ids);

void mp_model_tokenizer_free(mp_model_tokenizer *tokenizer);

/* The two kinds of `split`. */
void mp_wordpiece_split(const mp_model_tokenizer *tokenizer, const char *text, size_t size,
                        size_t most, mp_buf *ids);
void mp_unigram_split(const mp_model_tokenizer *tokenizer, const char *text, size_t size,
                      size_t most, mp_buf *ids);

/* Unicode's White_Space. */
static inline bool mp_token_is_space(int32_t c)
{
    utf8proc_category_t kind = utf8proc_category(c);
    return (c >= '\t' && c <= '\r') || c == 0x85 ||
           (kind >= UTF8PROC_CATEGORY_ZS && kind <= UTF8PROC_CATEGORY_ZP);
}

#endif

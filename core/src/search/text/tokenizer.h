/* Splits folded text into words. See docs/ranking.md for the rules. */
#ifndef MP_TOKENIZER_H
#define MP_TOKENIZER_H

#include <stdbool.h>
#include <stddef.h>

/* A longer word is known by its start. */
enum { MP_WORD_MAX = 64 };

typedef enum {
    MP_TOKEN_WORD,
    MP_TOKEN_JOINED, /* Follows its parts: "wifi" after "wi" and "fi". */
    MP_TOKEN_GRAM,   /* In a script without spaces: two characters, or one that stands alone. */
    MP_TOKEN_HINT,   /* A part of a word, or a character of a run, that may well be a word. */
    MP_TOKEN_PIECE,  /* The same, but a query does not ask for it. */
} mp_token_kind;

typedef struct {
    char text[MP_WORD_MAX + 1]; /* In lower case, and ends in a NUL. */
    size_t size;
    mp_token_kind kind;
    size_t capitals; /* How many ASCII capitals it was written with. */
    bool opens_sentence;
} mp_token;

/* Returns false to stop, which mp_tokenize() then returns too. */
typedef bool mp_token_sink(void *context, const mp_token *token);

/* `text` comes from mp_fold(), and ends in a NUL. */
bool mp_tokenize(const char *text, size_t size, mp_token_sink *sink, void *context);

#endif

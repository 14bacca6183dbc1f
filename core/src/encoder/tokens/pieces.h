/* A tokenizer's vocabulary: pieces of text, each with its id. */
#ifndef MP_PIECES_H
#define MP_PIECES_H

#include <stdint.h>

#include "base/buf.h"

/* No lookup tries a longer one. */
enum { MP_LONGEST_PIECE = 255 };

typedef struct {
    uint32_t start; /* In `text`. */
    uint32_t size;
    uint32_t id;
    float score; /* Of a Unigram model: its log-probability. */
} mp_piece;

/* Starts as {0}. */
typedef struct {
    mp_buf text;
    mp_buf pieces;
    uint32_t *slots; /* A piece's place plus 1, or 0. */
    size_t mask;
    uint64_t seed;
    size_t longest;
} mp_pieces;

void mp_pieces_add(mp_pieces *pieces, const char *text, size_t size, uint32_t id, float score);

/* After the last is added. False when memory has run out. */
bool mp_pieces_index(mp_pieces *pieces);

const mp_piece *mp_pieces_find(const mp_pieces *pieces, const char *text, size_t size);
void mp_pieces_free(mp_pieces *pieces);

#endif

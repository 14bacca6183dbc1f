#include "encoder/tokens/pieces.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/time.h"

void mp_pieces_add(mp_pieces *pieces, const char *text, size_t size, uint32_t id, float score)
{
    mp_piece piece = {(uint32_t)pieces->text.size, (uint32_t)size, id, score};
    if (!size || size > MP_LONGEST_PIECE)
        return;
    mp_buf_add(&pieces->text, text, size);
    mp_buf_add(&pieces->pieces, &piece, sizeof piece);
    pieces->longest = size > pieces->longest ? size : pieces->longest;
}

/* The one that holds this text, or else a free one. */
static uint32_t *slot_for(const mp_pieces *pieces, const char *text, size_t size)
{
    for (size_t at = (size_t)mp_hash(pieces->seed, text, size);; at++) {
        uint32_t *slot = &pieces->slots[at & pieces->mask];
        const mp_piece *piece = *slot ? MP_ITEMS(mp_piece, pieces->pieces) + *slot - 1 : NULL;
        if (!piece ||
            (piece->size == size && memcmp(pieces->text.data + piece->start, text, size) == 0))
            return slot;
    }
}

bool mp_pieces_index(mp_pieces *pieces)
{
    size_t count = MP_LENGTH(mp_piece, pieces->pieces);
    for (pieces->mask = 1; pieces->mask < 2 * count;)
        pieces->mask = 2 * pieces->mask + 1;
    pieces->slots = calloc(pieces->mask + 1, sizeof *pieces->slots);
    if (!pieces->slots || pieces->text.failed || pieces->pieces.failed)
        return false;
    /* A seed that a file's author cannot know, so that no vocabulary is all collisions. */
    pieces->seed = (uintptr_t)pieces->slots ^ (uint64_t)mp_time_monotonic();
    for (size_t i = 0; i < count; i++) {
        mp_piece piece = MP_ITEMS(mp_piece, pieces->pieces)[i];
        *slot_for(pieces, pieces->text.data + piece.start, piece.size) = (uint32_t)i + 1;
    }
    return true;
}

const mp_piece *mp_pieces_find(const mp_pieces *pieces, const char *text, size_t size)
{
    uint32_t slot = size <= pieces->longest ? *slot_for(pieces, text, size) : 0;
    return slot ? MP_ITEMS(mp_piece, pieces->pieces) + slot - 1 : NULL;
}

void mp_pieces_free(mp_pieces *pieces)
{
    mp_buf_free(&pieces->text);
    mp_buf_free(&pieces->pieces);
    free(pieces->slots);
}

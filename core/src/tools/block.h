/* The recall block: memories in a frame that none of them can end or forge. */
#ifndef MP_BLOCK_H
#define MP_BLOCK_H

#include "base/json.h"

typedef struct {
    size_t length; /* Of the whole block, in UTF-16 units. */
    size_t cost;   /* Of the memories' text: see mp_text_cost(). */
} mp_block_budget;

/* Writes the first of `memories` that fit, or nothing, and returns how many that was. A long one
 * gives the part that bears on `query`, and leaves room for the others. */
size_t mp_block_write(mp_buf *out, const json_t *memories, const char *query,
                      mp_block_budget budget);

#endif

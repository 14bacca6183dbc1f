/* The recall block: memories for a prompt, inside a frame that none of them can break. */
#ifndef MP_BLOCK_H
#define MP_BLOCK_H

#include "base/json.h"

/* Writes as many of the memories as fit, best first, and returns how many. With none it writes
 * nothing. `max_length` covers the frame too, and holds in UTF-16 units as well as characters. */
size_t mp_block_write(mp_buf *out, const json_t *memories, size_t max_length);

#endif

/* The recall block and the profile: memories in a frame that none of them can end or forge. */
#ifndef MP_BLOCK_H
#define MP_BLOCK_H

#include "base/json.h"

typedef struct {
    size_t length; /* Of the whole block, in UTF-16 units. */
    size_t cost;   /* Of the memories' text: see mp_text_cost(). */
} mp_block_budget;

/* The text of a line for each of the first `memories` that fit. A long one gives the part that
 * bears on `query`, and leaves room for the others. NULL when memory has run out. */
json_t *mp_block_lines(const json_t *memories, const char *query, mp_block_budget budget);

/* The same for a profile of at most `length` UTF-16 units. A fact that does not fit has a null. */
json_t *mp_profile_lines(const json_t *facts, size_t length);

/* The `text` of each of `lines` in the frame, or "" if there are none. */
json_t *mp_block_frame(const json_t *lines);
json_t *mp_profile_frame(const json_t *lines);

#endif

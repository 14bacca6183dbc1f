/* The part of a memory that a model is shown, where the whole would be too much. */
#ifndef MP_EXCERPT_H
#define MP_EXCERPT_H

#include "base/json.h"

/* About what a text costs a model, in quarters of a token: 1 for an ASCII character, and more for
 * other scripts and for emoji. It is never less than the length of its line in UTF-16. */
size_t mp_text_cost(const char *text, size_t size);
enum { MP_COST_OF_A_TOKEN = 4 };

/* A copy of a hit whose `content` is what to show: its passage if it has one, and of that the
 * sentences around `query`'s words if it costs more than `most`. An ellipsis stands for the rest.
 * `query` may be NULL. NULL when memory has run out. */
json_t *mp_hit_excerpt(json_t *hit, const char *query, size_t most);

/* Does so, with no limit, to each of the result's `items`. */
bool mp_show_passages(json_t *result);

#endif

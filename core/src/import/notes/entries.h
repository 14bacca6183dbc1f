/* Splits a list of notes, such as a MEMORY.md, into its entries. */
#ifndef MP_ENTRIES_H
#define MP_ENTRIES_H

#include "base/json.h"
#include "base/sentences.h"

/* Whether a text is mostly bullets, entries between section signs, or short lines. */
bool mp_looks_like_entries(mp_span text, bool is_markdown);

/* Gives an array of `{content, line, label?}`, or NULL if memory has run out. An entry's label is
 * the note's `title`, which may be empty, and the headings that it stands under. */
json_t *mp_entries_of(mp_span text, int64_t first_line, mp_span title, bool is_markdown);

/* Takes the first line off `rest`, which is not empty. */
mp_span mp_take_line(mp_span *rest);

#endif

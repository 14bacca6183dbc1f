/* Removes the differences between two spellings that a reader takes for the same text. */
#ifndef MP_FOLD_H
#define MP_FOLD_H

#include "base/buf.h"

/* Appends `text` without accents, width variants, invisible characters or case, except that ASCII
 * is left as it is: its capitals still tell a name from a word. */
void mp_fold(mp_buf *out, const char *text, size_t size);

#endif

/* Rows of cells, from libcsv.
 *
 * libcsv is under the LGPL, so it is never linked in. The packages carry it as a file beside this
 * library, which its user can replace. It is loaded by the first import that needs it. */
#ifndef MP_CSV_H
#define MP_CSV_H

#include "base/buf.h"
#include "base/text.h"

typedef struct mp_csv mp_csv;

mp_csv *mp_csv_new(char separator, mp_error *err);

/* Takes the text up to the next CR or LF and no further, or with a size of 0 the end of the file.
 * Sets `*has_row` if that completes one, whose cells last until the next call. */
bool mp_csv_feed(mp_csv *csv, const char *text, size_t size, bool *has_row, mp_error *err);

/* Whether a row has begun, and not ended. */
bool mp_csv_is_in_row(const mp_csv *csv);

size_t mp_csv_width(const mp_csv *csv);

/* Its line ends are LF, and a NUL follows it. Past the row's end, it is empty. */
mp_span mp_csv_cell(const mp_csv *csv, size_t index);

void mp_csv_free(mp_csv *csv);

#endif

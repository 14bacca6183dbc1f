/* Finds a table's header, below any title, and with it the separator. */
#ifndef MP_HEADER_H
#define MP_HEADER_H

#include "import/files/source.h"
#include "import/tables/csv.h"

typedef struct {
    char separator;
    size_t start; /* In the source's window. */
} mp_header;

/* How surely a column of this name holds the text, or 0. With a `column`, only that one does. */
int mp_header_text_rank(mp_span name, const char *column);

/* Takes a BOM and Excel's `sep=` line, and nothing else. */
bool mp_header_find(mp_source *source, const char *column, mp_header *header, mp_error *err);

#endif

/* A table's rows as records, with the header's names as their keys. */
#ifndef MP_SHEET_H
#define MP_SHEET_H

#include "import/files/source.h"

typedef struct mp_sheet mp_sheet;

typedef struct {
    json_t *cells; /* The caller's. NULL for a row that gives no memory. */
    int64_t line;
    bool has_no_text; /* Though it is not empty. */
    bool is_end;
} mp_sheet_row;

/* Whether a file whose name does not say is plainly a table. */
bool mp_sheet_has_header(mp_source *source);

/* `column` names the one with the text, or is NULL. */
mp_sheet *mp_sheet_open(mp_source *source, const char *column, mp_error *err);

/* Sets the row's line even if it fails. */
bool mp_sheet_next(mp_sheet *sheet, mp_source *source, mp_sheet_row *row, mp_error *err);

void mp_sheet_close(mp_sheet *sheet);

#endif

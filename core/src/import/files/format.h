/* Which format a file has, by its name and its first bytes. */
#ifndef MP_FORMAT_H
#define MP_FORMAT_H

#include "import/files/source.h"

typedef enum {
    MP_FORMAT_UNKNOWN,
    MP_FORMAT_JSON,
    MP_FORMAT_JSON_LINES,
    MP_FORMAT_AGENT_FILE,
    MP_FORMAT_CSV,
    MP_FORMAT_MARKDOWN,
    MP_FORMAT_TEXT,
} mp_format;

mp_format mp_format_by_name(const char *name, size_t size);

static inline bool mp_format_is_note(mp_format format)
{
    return format == MP_FORMAT_MARKDOWN || format == MP_FORMAT_TEXT;
}

/* Refuses an archive, a workbook and the like, and says what to do with it. */
bool mp_format_check_is_text(mp_source *source, mp_error *err);

/* A note may open with a bracket too, so one that is `named` so has to look more like it. */
bool mp_format_looks_like_json(mp_source *source, mp_format named);

#endif

/* A fact's fingerprint: the hash of its normalised text, by which a repeat is recognised. */
#include <stdlib.h>
#include <utf8proc.h>

#include "backends/own/rows/row.h"
#include "base/text.h"

bool mp_row_is_fact(const json_t *memory)
{
    return !json_object_get(memory, "speaker") && !json_object_get(memory, "ref") &&
           !mp_memory_is_document(memory) && !mp_memory_is_hidden(memory);
}

static bool is_ascii(const char *text, size_t size)
{
    unsigned char seen = 0;
    for (size_t i = 0; i < size; i++)
        seen |= (unsigned char)text[i];
    return seen < 0x80;
}

/* utf8proc orders a run of marks in quadratic time, and cannot be interrupted. No language needs
 * more than 30 in a row: see "stream-safe" in Unicode's annex 15. */
static bool is_stream_safe(const char *text, size_t size)
{
    enum { LONGEST_RUN = 30 };
    size_t run = 0;
    for (const char *end = text + size; text < end && run <= LONGEST_RUN;) {
        utf8proc_category_t kind = utf8proc_category(mp_text_next(&text, end));
        run = kind == UTF8PROC_CATEGORY_MN || kind == UTF8PROC_CATEGORY_MC ? run + 1 : 0;
    }
    return run <= LONGEST_RUN;
}

bool mp_row_fingerprint(const json_t *memory, mp_id *fingerprint, mp_error *err)
{
    const char *content = mp_json_text(memory, "content");
    size_t size = strlen(content);
    const char *text = mp_text_trim(content, &size);
    utf8proc_uint8_t *composed = NULL;
    if (!is_ascii(text, size) && is_stream_safe(text, size)) {
        utf8proc_ssize_t composed_size =
            utf8proc_map((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, &composed,
                         UTF8PROC_STABLE | UTF8PROC_COMPOSE);
        if (composed_size < 0)
            return mp_no_memory(err);
        text = (const char *)composed;
        size = (size_t)composed_size;
    }
    *fingerprint = mp_id_derive((mp_id){{0}}, text, size);
    free(composed);
    return true;
}

/* UTF-8 text. Lengths count code points, and sizes count bytes. */
#ifndef MP_TEXT_H
#define MP_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A part of a text, which it borrows. No NUL need follow it. */
typedef struct {
    const char *start;
    size_t size;
} mp_span;

#define MP_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Decodes the character at `*at`, which is before `end`, and steps past it.
 * An invalid byte gives -1 and is stepped over alone. */
int32_t mp_text_next(const char **at, const char *end);

size_t mp_text_length(const char *text, size_t size);

/* The size of the first grapheme: what a reader takes for one character, such as a flag or a letter
 * with its accents. A pile of marks counts as several, each of about MP_GRAPHEME_MAX bytes. */
size_t mp_grapheme_size(const char *text, size_t size);
enum { MP_GRAPHEME_MAX = 128 };

/* The size of the whole graphemes among the first `length` characters. */
size_t mp_text_prefix(const char *text, size_t size, size_t length);

/* Skips white space at both ends: returns the new start and shrinks `*size`. */
const char *mp_text_trim(const char *text, size_t *size);

static inline mp_span mp_span_trim(mp_span text)
{
    text.start = mp_text_trim(text.start, &text.size);
    return text;
}

bool mp_text_is_blank(const char *text, size_t size);
bool mp_text_is_valid(const char *text, size_t size);
static inline bool mp_text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* White space as JavaScript's trim() has it, so that every binding agrees on what is blank. */
bool mp_is_space(int32_t c);

/* Whatever can break a line, drive a terminal or reorder the text around it. */
bool mp_is_control(int32_t c);

/* Unicode's invisible format characters (category Cf). */
bool mp_is_format(int32_t c);

#endif

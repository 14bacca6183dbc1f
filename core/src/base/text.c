#include "base/text.h"

#include <utf8proc.h>

#include "json/text.h"

int32_t mp_text_next(const char **at, const char *end)
{
    const uint8_t *bytes = (const uint8_t *)*at;
    if (*bytes < 0x80) {
        ++*at;
        return *bytes;
    }
    int32_t c = -1;
    utf8proc_ssize_t size = utf8proc_iterate(bytes, end - *at, &c);
    *at += size > 0 ? size : 1;
    return size > 0 ? c : -1;
}

static bool starts_character(char byte)
{
    return ((uint8_t)byte & 0xC0) != 0x80;
}

size_t mp_text_length(const char *text, size_t size)
{
    size_t length = 0;
    for (size_t i = 0; i < size; i++)
        length += starts_character(text[i]);
    return length;
}

size_t mp_grapheme_size(const char *text, size_t size)
{
    if (size < 2 || ((uint8_t)(text[0] | text[1]) < 0x80 && text[0] != '\r'))
        return size > 0;
    const char *at = text;
    const char *end = text + size;
    utf8proc_int32_t state = 0;
    for (int32_t c = mp_text_next(&at, end); at < end && at - text < MP_GRAPHEME_MAX;) {
        const char *next = at;
        int32_t before = c;
        c = mp_text_next(&next, end);
        if (before < 0 || c < 0 || utf8proc_grapheme_break_stateful(before, c, &state))
            break;
        at = next;
    }
    return (size_t)(at - text);
}

size_t mp_text_prefix(const char *text, size_t size, size_t length)
{
    size_t kept = size <= length ? size : 0;
    while (kept < size) {
        size_t next = mp_grapheme_size(text + kept, size - kept);
        size_t characters = mp_text_length(text + kept, next);
        if (characters > length)
            break;
        length -= characters;
        kept += next;
    }
    return kept;
}

const char *mp_text_trim(const char *text, size_t *size)
{
    const char *end = text + *size;
    for (const char *next = text; text < end && mp_is_space(mp_text_next(&next, end));)
        text = next;
    while (end > text) {
        const char *last = end - 1;
        while (last > text && !starts_character(*last))
            last--;
        const char *next = last;
        if (!mp_is_space(mp_text_next(&next, end)) || next != end)
            break;
        end = last;
    }
    *size = (size_t)(end - text);
    return text;
}

bool mp_text_is_blank(const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        if (!mp_is_space(mp_text_next(&text, end)))
            return false;
    }
    return true;
}

bool mp_text_is_valid(const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        text += mp_json_plain_run(text, end); /* Which goes eight bytes at a time. */
        if (text < end && mp_text_next(&text, end) < 0)
            return false;
    }
    return true;
}

bool mp_is_space(int32_t c)
{
    return (c >= 0x09 && c <= 0x0D) || c == 0x20 || c == 0xA0 || c == 0x1680 ||
           (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F ||
           c == 0x205F || c == 0x3000 || c == 0xFEFF;
}

bool mp_is_control(int32_t c)
{
    return (c >= 0 && c < 0x20) || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

bool mp_is_format(int32_t c)
{
    return c >= 0 && utf8proc_category(c) == UTF8PROC_CATEGORY_CF;
}

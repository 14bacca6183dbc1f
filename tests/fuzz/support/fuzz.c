#include "support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

/* The sanitizers' own output, which stays open when a target's is closed. */
void report(const char *text) __asm__("__sanitizer_report_error_summary");

void fuzz_require(bool holds, const char *format, ...)
{
    if (holds)
        return;
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    report(text);
    abort();
}

bool fuzz_contains(const void *data, size_t size, const char *text)
{
    return size && memmem(data, size, text, strlen(text));
}

size_t fuzz_choose(fuzz_input *input, size_t count)
{
    if (!input->size)
        return 0;
    input->size--;
    return (uint8_t)(*input->at++ - '0') % count;
}

bool fuzz_take(fuzz_input *input, const char *separator, mp_buf *piece)
{
    mp_buf_free(piece);
    if (!input->size)
        return false;
    const char *end = memmem(input->at, input->size, separator, strlen(separator));
    mp_buf_add(piece, input->at, end ? (size_t)(end - input->at) : input->size);
    size_t used = piece->size + (end ? strlen(separator) : 0);
    input->at += used;
    input->size -= used;
    return true;
}

void fuzz_fill(mp_buf *text, const char *placeholder, const char *value)
{
    size_t size = strlen(placeholder);
    const char *at = mp_buf_text(text), *end = at + text->size;
    mp_buf filled = {0};
    for (const char *found; (found = memmem(at, (size_t)(end - at), placeholder, size));) {
        mp_buf_add(&filled, at, (size_t)(found - at));
        mp_buf_puts(&filled, value);
        at = found + size;
    }
    mp_buf_add(&filled, at, (size_t)(end - at));
    mp_buf_free(text);
    *text = filled;
}

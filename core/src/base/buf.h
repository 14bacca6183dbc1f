/* A growing run of bytes. A failed allocation sticks, so callers check once, at the end. */
#ifndef MP_BUF_H
#define MP_BUF_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Starts as {0}. Once anything is added, a NUL follows the data. */
typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} mp_buf;

/* Adds `size` bytes and returns them for the caller to fill, or NULL. */
void *mp_buf_grow(mp_buf *buf, size_t size);

void mp_buf_add(mp_buf *buf, const void *bytes, size_t size);
void mp_buf_puts(mp_buf *buf, const char *text);
void mp_buf_printf(mp_buf *buf, const char *format, ...) MP_PRINTF(2, 3);

/* Drops everything past the first `size` bytes. */
void mp_buf_truncate(mp_buf *buf, size_t size);

/* The data as a C string, "" when empty. */
const char *mp_buf_text(const mp_buf *buf);

void mp_buf_free(mp_buf *buf);

#endif

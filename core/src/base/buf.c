#include "base/buf.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(mp_buf *buf, size_t more)
{
    if (more < buf->capacity - buf->size)
        return true;
    if (more > SIZE_MAX / 4 - buf->size)
        return false;
    size_t capacity = buf->capacity ? buf->capacity * 2 : 64;
    if (capacity <= buf->size + more)
        capacity = buf->size + more + 1;
    char *data = realloc(buf->data, capacity);
    if (!data)
        return false;
    buf->data = data;
    buf->capacity = capacity;
    return true;
}

void *mp_buf_grow(mp_buf *buf, size_t size)
{
    if (buf->failed || !reserve(buf, size)) {
        buf->failed = true;
        return NULL;
    }
    char *added = buf->data + buf->size;
    buf->size += size;
    added[size] = '\0';
    return added;
}

void mp_buf_add(mp_buf *buf, const void *bytes, size_t size)
{
    void *added = mp_buf_grow(buf, size);
    if (added && size)
        memcpy(added, bytes, size);
}

void mp_buf_puts(mp_buf *buf, const char *text)
{
    mp_buf_add(buf, text, strlen(text));
}

void mp_buf_printf(mp_buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int size = vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *added = mp_buf_grow(buf, size < 0 ? SIZE_MAX : (size_t)size);
    if (!added)
        return;
    va_start(args, format);
    (void)vsnprintf(added, (size_t)size + 1, format, args);
    va_end(args);
}

void mp_buf_truncate(mp_buf *buf, size_t size)
{
    if (size >= buf->size)
        return;
    buf->size = size;
    buf->data[size] = '\0';
}

const char *mp_buf_text(const mp_buf *buf)
{
    return buf->data ? buf->data : "";
}

void mp_buf_free(mp_buf *buf)
{
    free(buf->data);
    *buf = (mp_buf){0};
}

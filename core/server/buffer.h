/* Bytes that are added at one end and taken from the other. Zeros are an empty buffer. */
#ifndef SRV_BUFFER_H
#define SRV_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *memory;
    size_t start, size, capacity;
} srv_buffer;

/* Ends in a NUL, and is never NULL. */
static inline const char *buffer_data(const srv_buffer *buffer)
{
    return buffer->memory ? buffer->memory + buffer->start : "";
}

/* False if memory ran out, and then nothing was added. */
bool buffer_add(srv_buffer *buffer, const char *data, size_t size);

/* Forgets the first `size` bytes. One that becomes empty gives its memory back. */
void buffer_skip(srv_buffer *buffer, size_t size);
void buffer_free(srv_buffer *buffer);

#endif

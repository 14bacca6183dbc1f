#include "server/buffer.h"

#include <stdlib.h>
#include <string.h>

bool buffer_add(srv_buffer *buffer, const char *data, size_t size)
{
    size_t needed = buffer->size + size + 1;
    if (buffer->start + needed > buffer->capacity) {
        size_t capacity = needed + buffer->size;
        char *memory = malloc(capacity);
        if (!memory)
            return false;
        memcpy(memory, buffer_data(buffer), buffer->size);
        free(buffer->memory);
        *buffer = (srv_buffer){.memory = memory, .size = buffer->size, .capacity = capacity};
    }
    char *end = buffer->memory + buffer->start + buffer->size;
    memcpy(end, data, size);
    end[size] = '\0';
    buffer->size += size;
    return true;
}

void buffer_skip(srv_buffer *buffer, size_t size)
{
    buffer->start += size;
    buffer->size -= size;
    if (!buffer->size)
        buffer_free(buffer);
}

void buffer_free(srv_buffer *buffer)
{
    free(buffer->memory);
    *buffer = (srv_buffer){0};
}

#include "server/parse.h"

json_t *parse_text(const char *text, size_t size)
{
    return mp_json_read(text, size, &(mp_json_reading){.max_depth = SRV_MAX_DEPTH});
}

static bool append(void *buffer, const char *bytes, size_t size)
{
    return buffer_add(buffer, bytes, size);
}

bool buffer_add_json(srv_buffer *buffer, const json_t *value)
{
    return mp_json_write(value, append, buffer);
}

char *text_from(const json_t *value)
{
    srv_buffer text = {0};
    if (buffer_add_json(&text, value))
        return text.memory;
    buffer_free(&text);
    return NULL;
}

size_t parse_count_values(const char *text, size_t size)
{
    size_t count = 0;
    bool is_in_string = false;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            i += text[i] == '\\';
        else
            count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return count;
}

bool may_be_mended(const json_t *value)
{
    return json_is_string(value) && strstr(json_string_value(value), "\xEF\xBF\xBD");
}

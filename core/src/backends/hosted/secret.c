#include "backends/hosted/secret.h"

#include <string.h>

void mp_secret_remove(const char *key, const char *text, size_t size, mp_buf *out)
{
    const char *end = text + size;
    for (const char *found;
         *key && (found = memmem(text, (size_t)(end - text), key, strlen(key)));) {
        mp_buf_add(out, text, (size_t)(found - text));
        mp_buf_puts(out, "[key]");
        text = found + strlen(key);
    }
    mp_buf_add(out, text, (size_t)(end - text));
}

static bool scrub_string(const char *key, json_t *string)
{
    const char *text = json_string_value(string);
    size_t size = json_string_length(string);
    if (!memmem(text, size, key, strlen(key)))
        return true;
    mp_buf clean = {0};
    mp_secret_remove(key, text, size, &clean);
    bool ok = !clean.failed && json_string_setn(string, clean.data, clean.size) == 0;
    mp_buf_free(&clean);
    return ok;
}

bool mp_secret_scrub(const char *key, json_t *value)
{
    /* A self-hosted service may take any key, and taking out "test" would garble memories. */
    enum { SHORTEST_SECRET = 8 };
    if (strlen(key) < SHORTEST_SECRET)
        return true;
    bool ok = !json_is_string(value) || scrub_string(key, value);
    for (size_t i = 0; ok && i < json_array_size(value); i++)
        ok = mp_secret_scrub(key, json_array_get(value, i));
    for (void *it = json_object_iter(value), *next = NULL; ok && it; it = next) {
        next = json_object_iter_next(value, it);
        if (strstr(json_object_iter_key(it), key))
            json_object_del(value, json_object_iter_key(it));
        else
            ok = mp_secret_scrub(key, json_object_iter_value(it));
    }
    return ok;
}

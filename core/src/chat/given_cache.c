/* It is the process's and not a client's, since servers make a client for each request. */
#include <stdatomic.h>

#include "base/text.h"
#include "chat/given.h"

enum { MOST_BYTES = 16 << 20, BYTES_OF_AN_ENTRY = 256 };

static json_t *entries; /* Name to JSON text, the least recently stored first. */
static size_t bytes;

/* Held for microseconds. The WebAssembly build has no mutex. */
static atomic_flag is_taken = ATOMIC_FLAG_INIT;

static void lock(void)
{
    while (atomic_flag_test_and_set(&is_taken))
        continue;
}

static void unlock(void)
{
    if (!json_object_size(entries)) {
        json_decref(entries);
        entries = NULL;
    }
    atomic_flag_clear(&is_taken);
}

static void drop(const char *name)
{
    const json_t *text = json_object_get(entries, name);
    if (!text)
        return;
    bytes -= json_string_length(text) + BYTES_OF_AN_ENTRY;
    json_object_del(entries, name);
}

json_t *mp_given_cache_get(const char *name, bool *ok)
{
    mp_buf text = {0};
    lock();
    mp_span found = mp_json_span(entries, name);
    if (found.size)
        mp_buf_add(&text, found.start, found.size);
    unlock();
    json_t *record =
        text.size ? mp_json_parse(text.data, text.size, NULL, MP_OUT_OF_MEMORY, &(mp_error){0})
                  : NULL;
    *ok = record || !found.size;
    mp_buf_free(&text);
    return record;
}

/* One that cannot be kept is missed by the next call, which can do without. */
void mp_given_cache_put(const char *name, const json_t *record)
{
    mp_buf dumped = {0};
    mp_json_dump(&dumped, record);
    json_t *text = dumped.size < MOST_BYTES / 8 ? mp_json_from_buf(&dumped) : NULL;
    lock();
    drop(name);
    entries = entries ? entries : json_object();
    if (mp_json_put(entries, name, text))
        bytes += dumped.size + BYTES_OF_AN_ENTRY;
    while (bytes > MOST_BYTES)
        drop(json_object_iter_key(json_object_iter(entries)));
    unlock();
    mp_buf_free(&dumped);
}

void mp_given_cache_drop(const char *name)
{
    lock();
    drop(name);
    unlock();
}

void mp_given_cache_drop_under(const char *prefix)
{
    const char *name = NULL;
    json_t *text = NULL;
    void *next = NULL;
    lock();
    json_object_foreach_safe(entries, next, name, text)
    {
        if (mp_text_starts_with(name, prefix))
            drop(name);
    }
    unlock();
}

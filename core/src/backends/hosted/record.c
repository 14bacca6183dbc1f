#include "backends/hosted/record.h"

#include <sodium.h>
#include <stdio.h>

#include "base/text.h"

#define PREFIX "mempin_"

mp_digest mp_digest_of(const char *first, const char *second)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_state state;
    mp_digest digest;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, (const unsigned char *)first,
                              strlen(first) + (second != NULL));
    if (second)
        crypto_hash_sha256_update(&state, (const unsigned char *)second, strlen(second));
    crypto_hash_sha256_final(&state, hash);
    sodium_bin2hex(digest.text, sizeof digest.text, hash, sizeof digest.text / 2);
    return digest;
}

/* A caller's key that starts like ours gets the prefix twice, so it cannot pass for a field. */
static bool pack(json_t *metadata, json_t *own)
{
    mp_buf name = {0};
    const char *key = NULL;
    json_t *value = NULL;
    bool ok = true;
    json_object_foreach (own, key, value) {
        mp_buf_truncate(&name, 0);
        mp_buf_printf(&name, "%s%s", mp_text_starts_with(key, PREFIX) ? PREFIX : "", key);
        ok = ok && !name.failed && mp_json_put(metadata, mp_buf_text(&name), json_incref(value));
    }
    mp_buf_free(&name);
    return ok;
}

json_t *mp_record_metadata(const json_t *memory, const char *const *fields)
{
    json_t *metadata = json_object();
    bool ok = metadata && pack(metadata, json_object_get(memory, "metadata"));
    for (; ok && *fields; fields++) {
        char key[32];
        const json_t *value = json_object_get(memory, *fields);
        (void)snprintf(key, sizeof key, PREFIX "%s", *fields);
        if (!json_is_array(value) || json_array_size(value))
            ok = mp_json_carry(metadata, key, memory, *fields);
    }
    return mp_json_keep_if(ok, metadata);
}

static bool put_time(json_t *memory, const char *text)
{
    mp_time time = 0;
    return !text || !mp_time_parse(text, &time, NULL) ||
           mp_json_put(memory, "timestamp", json_string(mp_time_format(time).text));
}

static bool is_list_of_strings(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!json_is_string(json_array_get(value, i)))
            return false;
    }
    return json_is_array(value);
}

/* Anyone with the key can write metadata, so only a memory's optional fields are taken from it. */
static bool unpack_field(json_t *memory, const char *field, json_t *value)
{
    static const char *const texts[] = {"speaker", "author", "label", "ref"};
    bool is_known = strcmp(field, "concepts") == 0 && is_list_of_strings(value);
    for (size_t i = 0; i < MP_COUNT(texts); i++)
        is_known |= strcmp(field, texts[i]) == 0 && json_is_string(value);
    if (strcmp(field, "timestamp") == 0)
        return put_time(memory, json_string_value(value));
    return !is_known || mp_json_put(memory, field, json_incref(value));
}

static bool unpack(json_t *memory, json_t *metadata)
{
    json_t *rest = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    bool ok = rest != NULL;
    json_object_foreach (metadata, key, value) {
        const char *name = mp_text_starts_with(key, PREFIX) ? key + strlen(PREFIX) : key;
        bool is_field = name != key && !mp_text_starts_with(name, PREFIX);
        ok = ok && (is_field ? unpack_field(memory, name, value)
                             : mp_json_put(rest, name, json_incref(value)));
    }
    ok = ok && (!json_object_size(rest) || mp_json_put(memory, "metadata", json_incref(rest)));
    json_decref(rest);
    return ok;
}

json_t *mp_record_memory(const char *id, json_t *content, const char *domain, const char *time,
                         json_t *metadata)
{
    json_t *memory = id ? json_pack("{s:s,s:O,s:s}", "id", id, "content", content, "domain", domain)
                        : json_pack("{s:O,s:s}", "content", content, "domain", domain);
    return mp_json_keep_if(memory && put_time(memory, time) && unpack(memory, metadata), memory);
}

json_t *mp_record_ids(const mp_task *task)
{
    const json_t *given = json_object_get(task->args, "ids");
    json_t *seen = json_object();
    json_t *ids = json_array();
    for (size_t i = 0; ids && i < json_array_size(given); i++) {
        const char *id = json_string_value(json_array_get(given, i));
        if (!json_object_get(seen, id) &&
            !(mp_json_put(seen, id, json_true()) && mp_json_push(ids, json_string(id)))) {
            json_decref(ids);
            ids = NULL;
        }
    }
    json_decref(seen);
    return ids;
}

mp_step mp_record_finish_search(mp_task *task, json_t *hits)
{
    size_t limit = (size_t)mp_json_int(task->args, "limit");
    bool wants_superseded = mp_json_flag(task->args, "include_superseded");
    json_t *items = json_array();
    bool ok = hits && items;
    bool more = false;
    for (size_t i = 0; ok && !more && i < json_array_size(hits); i++) {
        json_t *hit = json_array_get(hits, i);
        if (mp_memory_is_superseded(hit) && !wants_superseded)
            continue;
        more = json_array_size(items) == limit;
        ok = more || mp_hits_add(task, items, hit);
    }
    json_t *result = ok ? mp_hits_result(items, more) : NULL;
    json_decref(items);
    json_decref(hits);
    return mp_task_finish(task, result);
}

/* Between our memories and the service's documents. Stored data depends on every detail. */
#include "backends/supermemory/supermemory.h"
#include "base/ascii.h"
#include "base/id.h"
#include "base/text.h"

#define LINK_MARK "(link) "
#define NESTED_KEY "mempin_json"
#define DIGEST_KEY "mempin_digest"

/* Whether the service might take the text for a URL and fetch it. Errs towards yes, which costs
 * only a mark. Earlier marks are skipped, so that adding one can always be undone. */
static bool may_be_fetched(const char *text)
{
    while (mp_text_starts_with(text, LINK_MARK))
        text += strlen(LINK_MARK);
    size_t size = strlen(text);
    text = mp_text_trim(text, &size);
    size_t scheme = strspn(text, MP_ALPHANUMERIC "+.-");
    if (scheme && text[scheme] == ':' && text[scheme + 1] == '/')
        return true;
    /* One word, such as example.com/page or data:text. */
    return strcspn(text, " ") >= size && strcspn(text, ".:") + 1 < size;
}

static bool is_flat(const char *key, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!json_is_string(json_array_get(value, i)))
            return false;
    }
    return *key && !key[strspn(key, MP_ALPHANUMERIC "_-")] && !json_is_object(value) &&
           !json_is_null(value);
}

/* Moves what the service would refuse into one string of JSON. */
static bool flatten(json_t *metadata)
{
    json_t *nested = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    bool ok = nested != NULL;
    json_object_foreach_safe(metadata, next, key, value)
    {
        if (ok && !is_flat(key, value))
            ok = mp_json_put(nested, key, json_incref(value)) && !json_object_del(metadata, key);
    }
    if (ok && json_object_size(nested)) {
        mp_buf text = {0};
        mp_json_dump(&text, nested);
        ok = mp_json_put(metadata, NESTED_KEY, mp_json_from_buf(&text));
        mp_buf_free(&text);
    }
    json_decref(nested);
    return ok;
}

static json_t *unflattened(json_t *metadata)
{
    const char *text = mp_json_text(metadata, NESTED_KEY);
    mp_error err = {0};
    json_t *nested =
        text ? mp_json_parse(text, strlen(text), NULL, MP_UNREADABLE_ANSWER, &err) : NULL;
    json_t *whole = err.code == MP_OUT_OF_MEMORY ? NULL : json_object();
    if ((json_is_object(metadata) && json_object_update(whole, metadata) != 0) ||
        (json_is_object(nested) && json_object_update(whole, nested) != 0)) {
        json_decref(whole);
        whole = NULL;
    }
    json_decref(nested);
    return whole;
}

static bool add_metadata(json_t *document, const json_t *memory)
{
    static const char *const carried[] = {"ref",      "speaker",   "author", "label",
                                          "concepts", "timestamp", NULL};
    json_t *metadata = mp_record_metadata(memory, carried);
    mp_digest digest = mp_digest_of(mp_json_text(memory, "content"), NULL);
    bool ok =
        metadata && flatten(metadata) &&
        (!json_object_get(memory, "ref") ||
         mp_json_put(metadata, DIGEST_KEY, json_string(digest.text))) &&
        (!json_object_size(metadata) || mp_json_put(document, "metadata", json_incref(metadata)));
    json_decref(metadata);
    return ok;
}

/* The id is ours so that a retry adds nothing. A ref's includes the domain, in case the service's
 * ids reach across namespaces. */
json_t *mp_supermemory_document(const json_t *memory, mp_time now)
{
    const char *content = mp_json_text(memory, "content");
    const char *ref = mp_json_text(memory, "ref");
    json_t *document = json_pack(
        "{s:s+,s:s,s:s}", "content", may_be_fetched(content) ? LINK_MARK : "", content, "id",
        ref ? mp_digest_of(mp_json_text(memory, "domain"), ref).text
            : mp_id_format(mp_id_new()).text,
        "date", mp_time_format(mp_json_time(memory, "timestamp", now)).text);
    return mp_json_keep_if(document && add_metadata(document, memory), document);
}

/* The service shows content only once it has processed it, and may have reformatted it by then. */
bool mp_supermemory_is_same(const json_t *document, const json_t *stored)
{
    return json_equal(json_object_get(document, "content"), json_object_get(stored, "content")) ||
           json_equal(json_object_get(json_object_get(document, "metadata"), DIGEST_KEY),
                      json_object_get(json_object_get(stored, "metadata"), DIGEST_KEY));
}

json_t *mp_supermemory_memory(const mp_task *task, const char *id, const json_t *text,
                              const json_t *record)
{
    const json_t *system = json_object_get(record, "system");
    const char *time = mp_json_text(system, "createdAt");
    const char *start = json_string_value(text);
    size_t mark =
        mp_text_starts_with(start, LINK_MARK) && may_be_fetched(start) ? strlen(LINK_MARK) : 0;
    json_t *content = json_stringn(start + mark, json_string_length(text) - mark);
    json_t *metadata = unflattened(json_object_get(record, "metadata"));
    json_t *memory =
        content && metadata
            ? mp_record_memory(id, content, mp_record_domain(task),
                               time ? time : mp_json_text(system, "updatedAt"), metadata)
            : NULL;
    json_decref(content);
    json_decref(metadata);
    return memory;
}

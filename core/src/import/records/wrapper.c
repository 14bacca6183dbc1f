#include "import/records/wrapper.h"

#include <string.h>

#include "base/ascii.h"
#include "base/fields.h"
#include "import/people.h"
#include "import/records/graph.h"
#include "import/records/keys.h"

/* Each record gets a copy. */
enum { MAX_EXTRAS_SIZE = 16 << 10 };

/* What a member holds, at any depth. */
enum { PERSON = 1, TEXT = 2, RECORD = 4 };

static bool is_letter(char c)
{
    return mp_is_letter(c) || (c & 0x80);
}

static bool has_words(const char *text)
{
    for (const char *at = text; (at = strchr(at, ' ')); at++) {
        if (at > text && is_letter(at[-1]) && is_letter(at[1]))
            return true;
    }
    return false;
}

/* These describe the page or the request, and none of its memories. */
static bool is_paging(const char *key)
{
    static const char *const names[] = {
        "next",        "previous",     "prev",        "first",           "last",
        "self",        "url",          "cursor",      "next_cursor",     "prev_cursor",
        "next_page",   "next_token",   "page_token",  "next_page_token", "next_page_offset",
        "first_id",    "last_id",      "page",        "count",           "total",
        "limit",       "offset",       "status",      "command",         "object",
        "format",      "version",      "api_version", "schema_version",  "request_id",
        "exported_at", "generated_at",
    };
    for (size_t i = 0; i < MP_COUNT(names); i++) {
        if (mp_key_is(key, strlen(key), names[i]))
            return true;
    }
    return false;
}

static unsigned contents(const char *key, json_t *value, int depth)
{
    const mp_key *known = mp_key_find(key, strlen(key));
    if (mp_key_is_unset(value) || json_is_boolean(value) ||
        (depth < 2 && mp_key_names_owner(known)))
        return 0;
    if ((json_is_string(value) && known && known->meaning == MP_KEY_CONTENT) ||
        mp_graph_is_part(value))
        return RECORD;
    unsigned found = 0;
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        found |= !depth && json_is_object(item) ? RECORD : contents(key, item, depth + 2);
    }
    const char *inner_key = NULL;
    json_t *inner = NULL;
    json_object_foreach (value, inner_key, inner)
        found |= contents(inner_key, inner, depth + 1);
    if (json_is_array(value) || json_is_object(value))
        return found & RECORD && mp_key_is(key, strlen(key), "query") ? TEXT : found;
    if (mp_names_person(key))
        return PERSON;
    return json_is_string(value) && (!is_paging(key) || has_words(json_string_value(value))) ? TEXT
                                                                                             : 0;
}

static bool fail_late(const char *key, mp_error *err)
{
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "\"%.60s\" applies to all the memories, but comes after more than 32 MiB of "
                   "them; move it before the list",
                   key);
}

static bool note_owner(mp_wrapper *wrapper, const char *key, json_t *value, bool late,
                       mp_error *err)
{
    const mp_key *known = mp_key_find(key, strlen(key));
    if (!mp_key_names_owner(known))
        return true;
    json_t *earlier = json_object_get(wrapper->owners, known->name);
    if (earlier)
        return json_equal(earlier, value) || mp_key_clash(known->name, key, err);
    if (late)
        return fail_late(key, err);
    /* Each record gets a copy. */
    if ((json_is_string(value) ? json_string_length(value) : mp_json_size(value)) >
        MP_MAX_DOMAIN_SIZE)
        return mp_fail(err, MP_INVALID_DOMAIN,
                       "\"%.60s\" says whose the memories are, but is over the limit of %d bytes; "
                       "shorten or remove it",
                       key, MP_MAX_DOMAIN_SIZE);
    return mp_json_put(wrapper->owners, known->name, json_incref(value)) || mp_no_memory(err);
}

static bool note_extra(mp_wrapper *wrapper, const char *key, json_t *value, bool late,
                       mp_error *err)
{
    unsigned found = contents(key, value, 0);
    if (found & RECORD)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "\"%.60s\" would be left out; move its records into \"items\", or remove it",
                       key);
    if (!found)
        return true;
    json_t *earlier = json_object_get(wrapper->extras, key);
    if (earlier)
        return json_equal(earlier, value) || mp_key_clash(key, key, err);
    if (late)
        return fail_late(key, err);
    if (!mp_json_put(wrapper->extras, key, json_incref(value)))
        return mp_no_memory(err);
    return mp_json_size(wrapper->extras) <= MAX_EXTRAS_SIZE ||
           mp_fail(
               err, MP_TOO_LARGE,
               "with \"%.60s\", the text beside the list is over the limit of 16 KiB; make it a "
               "record of its own, or remove it",
               key);
}

bool mp_wrapper_open(mp_wrapper *wrapper, int64_t line, mp_error *err)
{
    *wrapper = (mp_wrapper){.owners = json_object(), .extras = json_object(), .line = line};
    return (wrapper->owners && wrapper->extras) || mp_no_memory(err);
}

/* Owners are also looked for one level down, where mem0's program puts them: "scope": {...}. */
bool mp_wrapper_note(mp_wrapper *wrapper, const char *key, json_t *value, bool repaired, bool late,
                     mp_error *err)
{
    size_t owners = json_object_size(wrapper->owners);
    bool ok =
        note_extra(wrapper, key, value, late, err) && note_owner(wrapper, key, value, late, err);
    const char *inner_key = NULL;
    json_t *inner = NULL;
    json_object_foreach (value, inner_key, inner)
        ok = ok && note_owner(wrapper, inner_key, inner, late, err);
    wrapper->from_program |= mp_key_is(key, strlen(key), "command");
    wrapper->owner_repaired |= repaired && json_object_size(wrapper->owners) > owners;
    return ok;
}

bool mp_wrapper_check_end(const mp_wrapper *wrapper, mp_error *err)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (wrapper->extras, key, value) {
        if (!wrapper->has_records && contents(key, value, 0) & TEXT)
            return mp_fail(err, MP_INVALID_ARGUMENT,
                           "\"%.60s\" would be left out, as the object has an empty list and no "
                           "\"content\"; name its text \"content\", or remove it",
                           key);
    }
    return true;
}

void mp_wrapper_close(mp_wrapper *wrapper)
{
    json_decref(wrapper->owners);
    json_decref(wrapper->extras);
    *wrapper = (mp_wrapper){0};
}

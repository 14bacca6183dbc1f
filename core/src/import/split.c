#include "import/split.h"

#include <string.h>

#include "base/fields.h"
#include "base/text.h"
#include "import/explain.h"
#include "import/keys.h"
#include "import/span.h"

#define BOM "\xEF\xBB\xBF"

/* Returns the next byte that matters. A BOM may start any line, if files were joined by `cat`. */
static int skip_separators(mp_source *source)
{
    for (;;) {
        int c = mp_source_peek(source, 0);
        if (c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == ',')
            mp_source_take(source, 1);
        else if (c == 0xEF && mp_source_peek(source, 2) >= 0 &&
                 mp_text_starts_with(mp_source_text(source), BOM))
            mp_source_take(source, strlen(BOM));
        else
            return c;
    }
}

static json_t *parse(mp_splitter *splitter, mp_source *source, mp_span span, bool *repaired,
                     mp_error *err)
{
    if (span.state == MP_SPAN_CUT) {
        mp_explain_cut("the record that starts here", err);
        return NULL;
    }
    if (span.state == MP_SPAN_TOO_LARGE) {
        mp_error_set(err, MP_TOO_LARGE,
                     "the record is over the limit of 32 MiB; split it, or if it wraps a list of "
                     "memories, call the list \"items\"");
        return NULL;
    }
    json_t *value = NULL;
    if (span.state == MP_SPAN_WHOLE)
        value = mp_json_parse(mp_source_text(source) + span.start, span.end - span.start, repaired,
                              MP_INVALID_ARGUMENT, err);
    else
        mp_error_set(err, MP_INVALID_ARGUMENT,
                     "not valid JSON: a closing quote, a closing brace or a comma is missing");
    if (!value && err->code == MP_INVALID_ARGUMENT) {
        mp_explain_syntax(source, span, err);
        splitter->line = source->line;
    }
    if (json_is_object(value) && json_object_size(value) != span.keys) {
        json_decref(value);
        mp_error_set(err, MP_INVALID_ARGUMENT, "the record has the same key twice; keep one");
        return NULL;
    }
    return value;
}

static const char *key_text(const mp_source *source, const mp_member *member, size_t *size)
{
    *size = member->key.end - member->key.start - 2;
    return mp_source_text(source) + member->key.start + 1;
}

static bool is_list(mp_source *source, const mp_member *member)
{
    static const char *const names[] = {"items", "results",  "memories", "records",
                                        "data",  "entities", "relations"};
    if (mp_source_peek(source, member->value_start) != '[')
        return false;
    size_t size = 0;
    const char *key = key_text(source, member, &size);
    for (size_t i = 0; i < MP_COUNT(names); i++) {
        if (mp_key_is(key, size, names[i]))
            return true;
    }
    return false;
}

/* A wrapper has a list. So may a memory or an entity, but they have content or observations. */
static bool is_wrapper(mp_source *source)
{
    bool has_list = false;
    mp_span value = {.end = 1};
    for (mp_member member;
         value.state == MP_SPAN_WHOLE && mp_span_member(source, value.end, &member);) {
        size_t size = 0;
        const char *key = key_text(source, &member, &size);
        const mp_key *known = mp_key_find(key, size);
        if ((known && known->meaning == MP_KEY_CONTENT) || mp_key_is(key, size, "entity_type") ||
            mp_key_is(key, size, "observations"))
            return false;
        if (is_list(source, &member)) {
            int first = mp_source_peek(source, mp_span_skip_space(source, member.value_start + 1));
            has_list = has_list || first == '{' || first == ']';
        }
        value = mp_span_value(source, member.value_start);
    }
    return has_list;
}

/* `late` means that records have already been given out without this key. */
static bool note_owner(mp_splitter *splitter, const char *key, json_t *value, bool late,
                       mp_error *err)
{
    const mp_key *known = mp_key_find(key, strlen(key));
    if (!mp_key_names_owner(known))
        return true;
    json_t *earlier = json_object_get(splitter->owners, known->name);
    if (earlier)
        return json_equal(earlier, value) || mp_key_clash(known->name, key, err);
    if (late)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "\"%.60s\" says whose the memories are, but comes after more than 32 MiB of "
                       "them; move it before the list",
                       key);
    /* Each record gets a copy. */
    if ((json_is_string(value) ? json_string_length(value) : mp_json_size(value)) >
        MP_MAX_DOMAIN_SIZE)
        return mp_fail(err, MP_INVALID_DOMAIN,
                       "\"%.60s\" says whose the memories are, but is over the limit of %d bytes; "
                       "shorten or remove it",
                       key, MP_MAX_DOMAIN_SIZE);
    return mp_json_put(splitter->owners, known->name, json_incref(value)) || mp_no_memory(err);
}

/* Owners are also looked for one level down, where mem0's program puts them: "scope": {...}. */
static bool note_owners(mp_splitter *splitter, const char *key, json_t *value, bool late,
                        mp_error *err)
{
    if (json_is_object(json_array_get(value, 0)))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "the list \"%.60s\" would be left out; move its records into \"items\", or "
                       "remove it",
                       key);
    if (!note_owner(splitter, key, value, late, err))
        return false;
    const char *inner_key = NULL;
    json_t *inner = NULL;
    json_object_foreach (value, inner_key, inner) {
        if (!note_owner(splitter, inner_key, inner, late, err))
            return false;
    }
    return true;
}

static bool read_member(mp_splitter *splitter, mp_source *source, const mp_member *member,
                        mp_span span, bool late, mp_error *err)
{
    bool repaired = false;
    size_t owners = json_object_size(splitter->owners);
    json_t *key = parse(splitter, source, member->key, NULL, err);
    json_t *value = key ? parse(splitter, source, span, &repaired, err) : NULL;
    bool ok = value && note_owners(splitter, json_string_value(key), value, late, err);
    if (ok && mp_key_is(json_string_value(key), json_string_length(key), "command"))
        splitter->from_program = true;
    if (repaired && json_object_size(splitter->owners) > owners)
        splitter->owner_repaired = true;
    json_decref(key);
    json_decref(value);
    return ok;
}

/* Looks ahead for owners, which may follow the list. A fault in a list stops the look, and is
 * reported on its own line once the records before it are out. */
static bool open_wrapper(mp_splitter *splitter, mp_source *source, mp_error *err)
{
    splitter->owners = json_object();
    splitter->owner_repaired = false;
    splitter->from_program = false;
    splitter->wrappers++;
    if (!splitter->owners)
        return mp_no_memory(err);
    mp_source_take(source, 1);
    mp_span value = {0};
    for (mp_member member; mp_span_member(source, value.end, &member);) {
        value = mp_span_value(source, member.value_start);
        if (value.state != MP_SPAN_WHOLE)
            break;
        if (!is_list(source, &member) && !read_member(splitter, source, &member, value, false, err))
            return false;
    }
    return true;
}

static bool step_in_wrapper(mp_splitter *splitter, mp_source *source, int next, mp_error *err)
{
    mp_member member;
    if (next == '}') {
        mp_source_take(source, 1);
        json_decref(splitter->owners);
        splitter->owners = NULL;
        return true;
    }
    if (!mp_span_member(source, 0, &member)) {
        mp_span key = mp_span_value(source, 0);
        if (next == '"' && mp_source_peek(source, mp_span_skip_space(source, key.end)) < 0)
            return mp_explain_cut("a list of memories", err);
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "not valid JSON: expected a key and a colon, or a closing brace; correct "
                       "the file or export it again");
    }
    if (is_list(source, &member)) {
        mp_source_take(source, member.value_start + 1);
        splitter->in_list = true;
        return true;
    }
    mp_span value = mp_span_value(source, member.value_start);
    if (!read_member(splitter, source, &member, value, true, err))
        return false;
    mp_source_take(source, value.end);
    return true;
}

static bool step(mp_splitter *splitter, mp_source *source, int next, json_t **object,
                 bool *repaired, mp_error *err)
{
    if (splitter->owners && !splitter->in_list)
        return step_in_wrapper(splitter, source, next, err);
    if (next == (splitter->in_list ? ']' : '[')) {
        mp_source_take(source, 1);
        splitter->in_list = !splitter->in_list;
        return true;
    }
    if (next != '{')
        return mp_explain_stray(source, splitter->in_list, err);
    if (!splitter->in_list && is_wrapper(source))
        return open_wrapper(splitter, source, err);
    mp_span span = mp_span_value(source, 0);
    *repaired = splitter->owners && splitter->owner_repaired;
    *object = parse(splitter, source, span, repaired, err);
    if (*object)
        mp_source_take(source, span.end);
    return *object != NULL;
}

bool mp_split_next(mp_splitter *splitter, mp_source *source, json_t **object, bool *repaired,
                   mp_error *err)
{
    bool ok = true;
    for (*object = NULL; ok && !*object;) {
        int next = skip_separators(source);
        splitter->line = source->line;
        if (next < 0) {
            ok = !(splitter->in_list || splitter->owners) ||
                 mp_explain_cut("a list of memories", err);
            break;
        }
        ok = step(splitter, source, next, object, repaired, err);
    }
    if (*object || source->failure.code == MP_OK)
        return ok;
    *err = source->failure;
    return false;
}

void mp_split_reset(mp_splitter *splitter)
{
    json_decref(splitter->owners);
    *splitter = (mp_splitter){0};
}

#include "import/split.h"

#include <string.h>

#include "base/text.h"
#include "import/explain.h"
#include "import/keys.h"
#include "import/span.h"
#include "json/text.h"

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

static void explain_fault(const mp_json_reading *reading, mp_error *err)
{
    if (reading->fault == MP_JSON_NO_MEMORY)
        mp_no_memory(err);
    else if (reading->fault == MP_JSON_TOO_DEEP)
        mp_error_set(err, MP_TOO_LARGE, "the JSON is nested over the limit of 64 levels");
    else if (reading->fault == MP_JSON_REPEATED_KEY)
        mp_error_set(err, MP_INVALID_ARGUMENT, "an object with the same key twice; keep one");
    else
        mp_error_set(err, MP_INVALID_ARGUMENT, "not valid JSON at byte %zu: %s", reading->position,
                     mp_json_fault_text(reading->fault));
}

static json_t *read_span(const char *text, size_t size, bool *repaired, mp_error *err)
{
    mp_json_reading reading = {.max_depth = MP_JSON_MAX_DEPTH, .refuses_lost_values = true};
    json_t *value = mp_json_read(text, size, &reading);
    if (!value)
        explain_fault(&reading, err);
    if (repaired && reading.is_mended)
        *repaired = true;
    return value;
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
        value =
            read_span(mp_source_text(source) + span.start, span.end - span.start, repaired, err);
    else
        mp_error_set(err, MP_INVALID_ARGUMENT,
                     "not valid JSON: a closing quote, a closing brace or a comma is missing");
    if (!value && err->code == MP_INVALID_ARGUMENT) {
        mp_explain_syntax(source, span, err);
        splitter->line = source->line;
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

static bool read_member(mp_splitter *splitter, mp_source *source, const mp_member *member,
                        mp_span span, bool late, mp_error *err)
{
    bool repaired = false;
    json_t *key = parse(splitter, source, member->key, NULL, err);
    json_t *value = key ? parse(splitter, source, span, &repaired, err) : NULL;
    bool ok = value && mp_wrapper_note(&splitter->wrapper, json_string_value(key), value, repaired,
                                       late, err);
    json_decref(key);
    json_decref(value);
    return ok;
}

/* Looks ahead for owners, which may follow the list. A fault in a list stops the look, and is
 * reported on its own line once the records before it are out. */
static bool open_wrapper(mp_splitter *splitter, mp_source *source, mp_error *err)
{
    splitter->wrappers++;
    if (!mp_wrapper_open(&splitter->wrapper, source->line, err))
        return false;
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
        splitter->line = splitter->wrapper.line;
        bool ok = mp_wrapper_check_end(&splitter->wrapper, err);
        mp_wrapper_close(&splitter->wrapper);
        return ok;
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
    if (splitter->wrapper.owners && !splitter->in_list)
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
    *repaired = splitter->wrapper.owner_repaired;
    splitter->wrapper.has_records = true;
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
            ok = !(splitter->in_list || splitter->wrapper.owners) ||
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
    mp_wrapper_close(&splitter->wrapper);
    *splitter = (mp_splitter){0};
}

#include "import/records/split.h"

#include <string.h>

#include "base/text.h"
#include "import/records/explain.h"
#include "import/records/keys.h"

#define BOM MP_BYTE_ORDER_MARK

/* A key and its colon. Places count from the start of the source's window. */
typedef struct {
    size_t key; /* At its opening quote. */
    size_t key_size;
    size_t value;
} member;

static bool is_space(int c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static int peek(mp_source *source, size_t at)
{
    return at < MP_JSON_MAX_SIZE ? mp_source_peek(source, at) : -1;
}

/* A BOM may start any line, if files were joined by `cat`. */
static size_t separator_size(mp_source *source, size_t at)
{
    int c = peek(source, at);
    if (c == 0xEF && peek(source, at + 2) >= 0 &&
        mp_text_starts_with(mp_source_text(source) + at, BOM))
        return strlen(BOM);
    return is_space(c) || c == ',';
}

static size_t after_separators(mp_source *source, size_t at)
{
    for (size_t size; (size = separator_size(source, at));)
        at += size;
    return at;
}

static size_t after_space(mp_source *source, size_t at)
{
    while (is_space(peek(source, at)))
        at++;
    return at;
}

static bool pass_value(mp_source *source, size_t *at)
{
    mp_json_reading reading = mp_source_check(source, *at);
    *at += reading.position;
    return reading.fault == MP_JSON_SOUND;
}

/* Sets `*at` to the start of the member's value, or to where there is no member. */
static bool next_member(mp_source *source, size_t *at, member *found)
{
    found->key = *at = after_separators(source, *at);
    if (peek(source, *at) != '"' || !pass_value(source, at))
        return false;
    found->key_size = *at - found->key - 2;
    *at = after_space(source, *at);
    if (peek(source, *at) != ':')
        return false;
    found->value = *at = after_space(source, *at + 1);
    return true;
}

static bool is_named(const mp_source *source, const member *found, const char *name)
{
    return mp_key_is(mp_source_text(source) + found->key + 1, found->key_size, name);
}

static bool is_list(mp_source *source, const member *found)
{
    static const char *const names[] = {"items", "results",  "memories",  "records",
                                        "data",  "entities", "relations", "conversations"};
    for (size_t i = 0; peek(source, found->value) == '[' && i < MP_COUNT(names); i++) {
        if (is_named(source, found, names[i]))
            return true;
    }
    return false;
}

/* A list is passed record by record, as it will be read. */
static bool pass_member(mp_source *source, const member *found, size_t *at)
{
    if (!is_list(source, found))
        return pass_value(source, at);
    for (++*at; peek(source, *at = after_separators(source, *at)) != ']';) {
        if (!pass_value(source, at))
            return false;
    }
    ++*at;
    return true;
}

/* A wrapper has a list. So may a memory or an entity, but they have content or observations. */
static bool is_wrapper(mp_source *source)
{
    bool has_list = false;
    member found;
    for (size_t at = 1; next_member(source, &at, &found);) {
        const mp_key *known = mp_key_find(mp_source_text(source) + found.key + 1, found.key_size);
        if ((known && known->meaning == MP_KEY_CONTENT) ||
            is_named(source, &found, "entity_type") || is_named(source, &found, "observations"))
            return false;
        if (is_list(source, &found)) {
            int first = peek(source, after_space(source, at + 1));
            has_list = has_list || first == '{' || first == ']';
        }
        if (!pass_member(source, &found, &at))
            break;
    }
    return has_list;
}

/* Moves `*at` past the value. */
static json_t *parse(mp_splitter *splitter, mp_source *source, size_t *at, bool *repaired,
                     mp_error *err)
{
    mp_json_reading reading;
    json_t *value = mp_source_read(source, *at, &reading);
    if (!value) {
        mp_explain_fault(source, *at, &reading, err);
        splitter->line = source->line;
    }
    *repaired = *repaired || reading.is_mended;
    *at += reading.position;
    return value;
}

/* Moves `found->value` past the value. */
static bool read_member(mp_splitter *splitter, mp_source *source, member *found, bool late,
                        mp_error *err)
{
    bool repaired = false;
    json_t *key = parse(splitter, source, &found->key, &(bool){false}, err);
    json_t *value = key ? parse(splitter, source, &found->value, &repaired, err) : NULL;
    bool ok = value && mp_wrapper_note(&splitter->wrapper, json_string_value(key), value, repaired,
                                       late, err);
    json_decref(key);
    json_decref(value);
    return ok;
}

/* Looks ahead for owners, which may follow the list. A fault stops the look, and is reported on
 * its own line once the records before it are out. */
static bool open_wrapper(mp_splitter *splitter, mp_source *source, mp_error *err)
{
    splitter->wrappers++;
    if (!mp_wrapper_open(&splitter->wrapper, source->line, err))
        return false;
    mp_source_take(source, 1);
    member found;
    for (size_t at = 0; next_member(source, &at, &found) && pass_member(source, &found, &at);) {
        if (!is_list(source, &found) && !read_member(splitter, source, &found, false, err))
            return false;
    }
    return true;
}

static bool step_in_wrapper(mp_splitter *splitter, mp_source *source, int next, mp_error *err)
{
    member found;
    size_t at = 0;
    if (next == '}') {
        mp_source_take(source, 1);
        splitter->line = splitter->wrapper.line;
        bool ok = mp_wrapper_check_end(&splitter->wrapper, err);
        mp_wrapper_close(&splitter->wrapper);
        return ok;
    }
    if (!next_member(source, &at, &found)) {
        if (mp_source_peek(source, at) < 0)
            return mp_explain_cut("a list of memories", err);
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "not valid JSON: expected a key and a colon, or a closing brace; correct "
                       "the file or export it again");
    }
    if (is_list(source, &found)) {
        mp_source_take(source, at + 1);
        splitter->in_list = true;
        return true;
    }
    if (!read_member(splitter, source, &found, true, err))
        return false;
    mp_source_take(source, found.value);
    return true;
}

/* Letta has saved its files so: the object's text, written as a JSON string. */
static bool read_quoted(mp_splitter *splitter, mp_source *source, json_t **object, bool *repaired,
                        mp_error *err)
{
    size_t end = 0;
    json_t *text = parse(splitter, source, &end, repaired, err);
    if (!text)
        return false;
    mp_source_take(source, end);
    *object = mp_json_parse(json_string_value(text), json_string_length(text), NULL,
                            MP_INVALID_ARGUMENT, err);
    json_decref(text);
    return *object != NULL;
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
    if (next == '"' && !splitter->in_list && peek(source, 1) == '{')
        return read_quoted(splitter, source, object, repaired, err);
    if (next != '{')
        return mp_explain_stray(source, splitter->in_list, err);
    if (!splitter->in_list && is_wrapper(source))
        return open_wrapper(splitter, source, err);
    size_t end = 0;
    *repaired = splitter->wrapper.owner_repaired;
    splitter->wrapper.has_records = true;
    *object = parse(splitter, source, &end, repaired, err);
    if (*object)
        mp_source_take(source, end);
    return *object != NULL;
}

bool mp_split_next(mp_splitter *splitter, mp_source *source, json_t **object, bool *repaired,
                   mp_error *err)
{
    bool ok = true;
    for (*object = NULL; ok && !*object;) {
        for (size_t size; (size = separator_size(source, 0));)
            mp_source_take(source, size);
        int next = mp_source_peek(source, 0);
        splitter->line = source->line;
        if (next < 0) {
            ok = !(splitter->in_list || splitter->wrapper.owners) ||
                 mp_explain_cut("a list of memories", err);
            break;
        }
        ok = step(splitter, source, next, object, repaired, err);
    }
    return (*object || mp_source_check_end(source, err)) && ok;
}

void mp_split_reset(mp_splitter *splitter)
{
    mp_wrapper_close(&splitter->wrapper);
    *splitter = (mp_splitter){0};
}

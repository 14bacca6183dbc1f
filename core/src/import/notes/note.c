#include "import/notes/note.h"

#include <string.h>
#include <strings.h>

#include "base/id.h"
#include "base/text.h"
#include "import/files/format.h"
#include "import/notes/entries.h"
#include "import/notes/front_matter.h"
#include "import/records/keys.h"

/* With two hashes after it, a ref stays within its limit. */
enum { PATH_KEPT = 200, HASH_SIZE = 12, LONGEST_TITLE = 200 };

static void add_hash(mp_buf *out, mp_id hash)
{
    mp_id_text text = mp_id_format(hash);
    mp_buf_puts(out, text.text + strlen(text.text) - HASH_SIZE);
}

bool mp_note_add_path(mp_buf *ref, const char *path)
{
    const char *end = path + strlen(path);
    mp_buf_puts(ref, "file:");
    for (const char *at = path; at < end;) {
        if (ref->size > PATH_KEPT) {
            mp_buf_puts(ref, "~");
            add_hash(ref, mp_id_derive((mp_id){{0}}, at, (size_t)(end - at)));
            mp_buf_puts(ref, ".md");
            return false;
        }
        const char *start = at;
        int32_t c = mp_text_next(&at, end);
        if (c < 0 || c == '#' || c == '%')
            mp_buf_printf(ref, "%%%02X", (uint8_t)*start);
        else
            mp_buf_add(ref, start, (size_t)(at - start));
    }
    return true;
}

typedef struct {
    mp_note *note;
    const mp_note_source *source;
    mp_span name;   /* The file's, without its ending. */
    json_t *shared; /* The fields that all of its memories have. */
} reading;

static mp_span name_of(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    const char *name = slash ? slash + 1 : path ? path : "";
    const char *dot = strrchr(name, '.');
    size_t size = dot ? (size_t)(dot - name) : strlen(name);
    return (mp_span){name, mp_text_is_valid(name, size) ? size : 0};
}

/* A daily note is named after its day. */
static bool read_day(mp_span name, mp_given_date *date)
{
    char day[MP_DATE_SIZE + 1] = "";
    if (name.size >= MP_DATE_SIZE)
        memcpy(day, name.start, MP_DATE_SIZE);
    return mp_time_parse(day, &date->time, &date->is_day);
}

/* A template's placeholder is no date, and no reason to refuse a note. */
static bool add_date(const reading *r, mp_error *err)
{
    static const char *const keys[] = {"date", "created", "created_at", "timestamp"};
    mp_given_date date = {0};
    bool is_read = false;
    for (size_t i = 0; !is_read && i < MP_COUNT(keys); i++) {
        const json_t *value = mp_key_get(r->note->front_matter, keys[i]);
        is_read =
            json_is_string(value) && mp_date_read(keys[i], value, r->source->dates, &date, err);
        if (date.is_ambiguous)
            return false;
    }
    return !(is_read || read_day(r->name, &date)) ||
           mp_json_put(r->shared, "timestamp", mp_date_json(date)) || mp_no_memory(err);
}

static bool add_tags(const reading *r)
{
    json_t *tags = mp_key_get(r->note->front_matter, "tags");
    const char *at = json_string_value(tags);
    if (mp_key_is_unset(tags))
        return true;
    if (!mp_json_put(r->shared, "concepts", at ? json_array() : json_incref(tags)))
        return false;
    for (size_t size = 0; at && *(at += strspn(at, ", ")); at += size) {
        size = strcspn(at, ",");
        if (!mp_json_push(json_object_get(r->shared, "concepts"), json_stringn(at, size)))
            return false;
    }
    return true;
}

/* With no file, a fact is known by its text, as one that is written is. */
static bool add_ref(const reading *r, json_t *memory, const mp_id *name)
{
    mp_buf ref = {0};
    if (!r->source->path && !json_object_get(memory, "kind"))
        return true;
    mp_note_add_path(&ref, r->source->path ? r->source->path : "");
    mp_buf_puts(&ref, "#");
    if (name)
        add_hash(&ref, *name);
    bool ok = mp_json_put(memory, "ref", mp_json_from_buf(&ref));
    mp_buf_free(&ref);
    return ok;
}

/* `name` is NULL for a file's one document. */
static bool add_memories(const reading *r, mp_span text, json_t *label, int64_t line,
                         const mp_id *name)
{
    mp_id further = name ? *name : (mp_id){{0}};
    for (size_t at = 0, size = 0; at < text.size; at += size) {
        size = mp_record_part(text.start + at, text.size - at);
        if (mp_text_is_blank(text.start + at, size))
            continue;
        json_t *memory = json_pack("{s:s%,s:O*}", "content", text.start + at, size, "label", label);
        further = mp_id_derive(further, "", 0);
        if (!mp_json_push(r->note->entries,
                          json_pack("{s:o,s:I}", "memory", memory, "line", (json_int_t)line)) ||
            !mp_json_add_missing(memory, r->shared) || !add_ref(r, memory, at ? &further : name))
            return false;
    }
    return true;
}

/* What agents keep their memories in. */
static bool is_memory_file(mp_span name)
{
    static const char *const names[] = {"memory", "memories", "user", "facts"};
    for (size_t i = 0; i < MP_COUNT(names); i++) {
        if (name.size == strlen(names[i]) && strncasecmp(name.start, names[i], name.size) == 0)
            return true;
    }
    return false;
}

static mp_span title_of(const reading *r)
{
    const char *given = mp_key_text(r->note->front_matter, "title");
    return given && *given ? (mp_span){given, strlen(given)} : r->name;
}

/* An entry is named by its words, so that moving it changes nothing. */
static bool add_entries(const reading *r, mp_span text, int64_t line, bool is_markdown)
{
    bool has_subject = !is_memory_file(r->name) && !read_day(r->name, &(mp_given_date){0});
    json_t *entries =
        mp_entries_of(text, line, has_subject ? title_of(r) : (mp_span){"", 0}, is_markdown);
    bool ok = entries != NULL;
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const json_t *content = json_object_get(entry, "content");
        json_t *label = json_object_get(entry, "label");
        mp_span words = {json_string_value(content), json_string_length(content)};
        mp_id name = mp_id_derive(
            mp_id_derive((mp_id){{0}}, json_string_value(label), json_string_length(label)),
            words.start, words.size);
        ok = add_memories(r, words, label, mp_json_int(entry, "line"), &name);
    }
    json_decref(entries);
    return ok;
}

static bool add_document(const reading *r, mp_span text, int64_t line)
{
    mp_span title = title_of(r);
    json_t *label =
        json_stringn(title.start, mp_text_prefix(title.start, title.size, LONGEST_TITLE));
    mp_id hash = mp_id_derive((mp_id){{0}}, text.start, text.size);
    bool ok = label && mp_json_put_text(r->shared, "kind", "document") &&
              add_memories(r, mp_span_trim(text), label, line, r->source->path ? NULL : &hash);
    json_decref(label);
    return ok;
}

bool mp_note_open(mp_note *note, const mp_note_source *source, mp_error *err)
{
    const char *name = source->name;
    bool is_markdown = name && mp_format_by_name(name, strlen(name)) == MP_FORMAT_MARKDOWN;
    mp_span text = {source->text, source->size};
    int64_t line = 1;
    mp_note_close(note);
    *note = (mp_note){json_array(), .front_matter = mp_front_matter_take(&text, &line)};
    reading r = {note, source, name_of(name), json_object()};
    bool is_list = source->form == MP_NOTE_BY_SHAPE
                       ? is_memory_file(r.name) || mp_looks_like_entries(text, is_markdown)
                       : source->form == MP_NOTE_FACTS;
    note->owner = json_pack("{s:O*}", "user_id", mp_key_get(note->front_matter, "user_id"));
    bool ok =
        ((note->entries && note->front_matter && note->owner && r.shared && add_tags(&r)) ||
         mp_no_memory(err)) &&
        add_date(&r, err) &&
        ((is_list ? add_entries(&r, text, line, is_markdown) : add_document(&r, text, line)) ||
         mp_no_memory(err));
    json_decref(r.shared);
    return ok;
}

bool mp_note_has_more(const mp_note *note)
{
    return note->next < json_array_size(note->entries);
}

void mp_note_next(mp_note *note, mp_record *record)
{
    const json_t *entry = json_array_get(note->entries, note->next++);
    record->memory = json_incref(json_object_get(entry, "memory"));
    record->line = mp_json_int(entry, "line");
    record->role = MP_AS_NOTE;
    record->given = note->owner;
}

void mp_note_close(mp_note *note)
{
    json_decref(note->entries);
    json_decref(note->front_matter);
    json_decref(note->owner);
    *note = (mp_note){0};
}

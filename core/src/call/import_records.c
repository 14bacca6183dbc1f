/* What an import checks of each record, and how it tells one that it has stored before. */
#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "call/import.h"
#include "chat/secrets.h"
#include "import/people.h"
#include "policy/memory.h"

bool mp_import_blame(const mp_import *import, mp_record_place place, mp_error *err)
{
    if (import->reader)
        mp_reader_blame(import->reader, place.file, place.line, err);
    else
        mp_error_prefix(err, "items[%" PRId64 "]: ", place.line);
    return false;
}

/* With a pin or a named domain, the records go there. Several users' records must not. */
static bool redirect(mp_import *import, json_t *memory, mp_error *err)
{
    json_t *own = json_object_get(memory, "domain");
    if (!json_object_get(import->args, "domain"))
        return true;
    if (!import->first_domain)
        import->first_domain = json_incref(own);
    if (own && !json_equal(own, import->first_domain))
        return mp_fail(err, MP_INVALID_DOMAIN,
                       "the records are of several domains, by their `domain` or by an id such as "
                       "`agent_id`, and would be merged into one; import them with no `domain`, or "
                       "split them");
    return mp_json_carry(memory, "domain", import->args, "domain") || mp_no_memory(err);
}

static mp_id hash_field(mp_id parent, const json_t *memory, const char *key)
{
    const json_t *value = json_object_get(memory, key);
    return mp_id_derive(parent, json_string_value(value), json_string_length(value));
}

/* Another system's id is the caller's own name for the memory, which is what a `ref` is. */
static bool keep_foreign_id(json_t *memory, mp_error *err)
{
    json_t *ref = json_object_get(memory, "ref");
    if (ref && !json_equal(ref, json_object_get(memory, "id")))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "`id` is not a UUID and would become the `ref`, but the record has one; "
                       "move one of them into `metadata`");
    return (mp_json_carry(memory, "ref", memory, "id") && json_object_del(memory, "id") == 0) ||
           mp_no_memory(err);
}

static bool set_id(json_t *memory, mp_id id, mp_error *err)
{
    return mp_json_put(memory, "id", json_string(mp_id_format(id).text)) || mp_no_memory(err);
}

/* Turns may repeat, so only its place can identify one that has no id or ref. Its id is derived
 * from it and all such turns before it, and so is the same when the import is run again. Two
 * conversations may open alike, so without a time it depends on the turns after it as well. */
static bool identify(mp_import *import, json_t *memory, mp_error *err)
{
    static const char *const parts[] = {"domain", "speaker", "timestamp", "content"};
    const char *text = mp_json_text(memory, "id");
    mp_id id;
    if (mp_id_parse(text, &id))
        return set_id(memory, id, err);
    if (text)
        return keep_foreign_id(memory, err);
    if (json_object_get(memory, "ref") || !json_object_get(memory, "speaker"))
        return true;
    for (size_t i = 0; i < MP_COUNT(parts); i++)
        import->chain = hash_field(import->chain, memory, parts[i]);
    if (!import->is_storing)
        return true;
    bool is_dated = json_object_get(memory, "timestamp") != NULL;
    return set_id(memory,
                  is_dated ? import->chain
                           : mp_id_derive(import->whole, &import->chain, sizeof import->chain),
                  err);
}

static uint64_t hash_bytes(uint64_t seed, const char *bytes, size_t size)
{
    uint64_t hash_key[] = {seed, 0};
    uint64_t hash = 0;
    crypto_shorthash((void *)&hash, (const void *)bytes, size, (void *)hash_key);
    return hash;
}

static uint64_t short_hash(uint64_t seed, const json_t *memory, const char *key)
{
    const json_t *value = json_object_get(memory, key);
    return hash_bytes(seed, json_string_value(value), json_string_length(value));
}

static bool check_unique(mp_import *import, const json_t *memory, const char *key, mp_error *err)
{
    bool clashes = false;
    if (import->is_storing || !json_object_get(memory, key))
        return true;
    uint64_t name = short_hash(short_hash((uint8_t)key[0], memory, "domain"), memory, key);
    if (!mp_spill_map_add(&import->seen, name, short_hash(0, memory, "content"), &clashes, err))
        return false;
    return !clashes ||
           mp_fail(err, MP_CONFLICT,
                   "an earlier record has this `%s` and other content; change one", key);
}

typedef struct {
    mp_import *import;
    const char *domain;
    mp_error *err;
} destination;

static bool note_person(void *context, const char *kind, const char *value, size_t size,
                        const char *path)
{
    const destination *to = context;
    bool clashes = false;
    uint64_t name = hash_bytes(hash_bytes('p', to->domain, strlen(to->domain)), kind, strlen(kind));
    return mp_spill_map_add(&to->import->seen, name, hash_bytes(0, value, size), &clashes,
                            to->err) &&
           (!clashes ||
            mp_fail(
                to->err, MP_INVALID_DOMAIN,
                "`%.100s` differs from an earlier record's, so several people's memories would "
                "be merged into one domain; import each person's apart, or give each record its "
                "`domain` and the import none. If the field names no owner, rename it",
                path));
}

/* In one domain, a field that says whose a record is may have one value. */
static bool check_one_person(mp_import *import, const mp_record *record, mp_error *err)
{
    const char *named = mp_json_text(import->args, "domain");
    const char *domain = named ? named : mp_json_text(record->memory, "domain");
    destination to = {import, domain ? domain : MP_DEFAULT_DOMAIN, err};
    return import->is_storing || mp_people_visit(record, named, note_person, &to, err);
}

/* `max_bytes` does not count a fact's quote, so a stranger's upload could store far more there. */
static bool check_quote(const mp_import *import, const json_t *memory, mp_error *err)
{
    enum { LONGEST = 4096 };
    return !import->limits_quotes ||
           mp_json_span(json_object_get(memory, "source"), "quote").size <= LONGEST ||
           mp_fail(err, MP_TOO_LARGE,
                   "the `quote` of `source` is over the limit of %d bytes; shorten it", LONGEST);
}

static bool check(mp_import *import, const mp_record *record, mp_error *err)
{
    return mp_memory_check_record(record->memory, import->zone, record->repaired, err) &&
           check_quote(import, record->memory, err) && check_one_person(import, record, err) &&
           redirect(import, record->memory, err) && mp_memory_place(record->memory, NULL, err);
}

/* Reading a note files its ref with the value 1. A look-up offers 0, so a clash says it was read.
 */
static bool look_up_note(mp_import *import, const json_t *memory, bool is_read, bool *was_read,
                         mp_error *err)
{
    return mp_spill_map_add(&import->seen, short_hash('n', memory, "ref"), is_read, was_read, err);
}

bool mp_import_has_note(mp_import *import, const json_t *memory, bool *has, mp_error *err)
{
    return look_up_note(import, memory, false, has, err);
}

/* Tells the store what to do where the `ref` is taken: see backend.h. */
static bool settle_repeats(mp_import *import, const mp_record *record, mp_error *err)
{
    json_t *memory = record->memory;
    if (record->role == MP_AS_RECORD)
        return check_unique(import, memory, "id", err) && check_unique(import, memory, "ref", err);
    import->has_notes |= record->role == MP_AS_NOTE;
    if (record->role == MP_AS_NOTE && !import->is_storing &&
        !look_up_note(import, memory, true, &(bool){false}, err))
        return false;
    return (mp_json_put_text(memory, "if_taken", record->role == MP_AS_NOTE ? "replace" : "keep") &&
            mp_json_put_text(memory, "gave_way_to", record->successor)) ||
           mp_no_memory(err);
}

static bool enter_chat(mp_import *import, const json_t *turn)
{
    const char *thread = mp_json_span(turn, "thread").start;
    if (mp_json_is(json_object_get(import->chat, "thread"), thread))
        return true;
    json_decref(import->chat);
    import->chat = json_pack("{s:s,s:[]}", "thread", thread, "seen");
    return import->chat != NULL;
}

/* Redacts the turns of any conversation, but restores a backup as it was. */
static bool redact(mp_import *import, const mp_record *record, mp_error *err)
{
    json_t *memory = record->memory;
    mp_id id;
    bool is_backup = record->role == MP_AS_RECORD && mp_id_parse(mp_json_text(memory, "id"), &id);
    if (!import->redacts || !mp_memory_is_turn(memory) || is_backup)
        return true;
    return (enter_chat(import, memory) &&
            mp_redact_turn(memory, mp_json_span(import->chat, "said"),
                           json_object_get(import->chat, "seen")) &&
            mp_json_carry(import->chat, "said", memory, "content")) ||
           mp_no_memory(err);
}

bool mp_import_prepare(mp_import *import, const mp_record *record, mp_error *err)
{
    /* A file is read again on each pass. A list stays as the first has left it. */
    bool is_clean = !import->reader && import->is_storing;
    return ((is_clean || (check(import, record, err) && redact(import, record, err))) &&
            identify(import, record->memory, err) && settle_repeats(import, record, err)) ||
           mp_import_blame(import, (mp_record_place){record->file, record->line}, err);
}

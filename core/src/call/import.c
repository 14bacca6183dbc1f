/* Import: check every record first, then store them in batches that are safe to repeat. */
#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/id.h"
#include "call/flow.h"
#include "import/people.h"
#include "import/spill_map.h"
#include "policy/memory.h"

/* A batch is one transaction, and other calls wait for it. */
enum { BATCH_RECORDS = 5000, BATCH_SIZE = 1 << 20, SEEN_SLOTS = 1 << 21 };

typedef struct mp_import {
    json_t *args;      /* The operation's. The task's own are one batch. */
    mp_reader *reader; /* NULL when the records are the list in `args`. */
    size_t listed;     /* How many of that list have been read. */
    size_t checked;    /* And how many of it have been checked. */

    bool is_storing;
    bool is_at_end;
    json_t *first_domain;
    mp_spill_map seen;             /* Each domain's ids, refs and owners so far. */
    mp_id chain;                   /* A hash of the turns so far that have no id or ref. */
    mp_id whole;                   /* And of them all, once they have been checked. */
    int64_t places[BATCH_RECORDS]; /* The batch's lines, or its indexes in the list. */

    int64_t imported;
    int64_t duplicates;
} mp_import;

static bool blame(const mp_import *import, int64_t place, mp_error *err)
{
    mp_error_prefix(err, import->reader ? "line %" PRId64 ": " : "items[%" PRId64 "]: ", place);
    return false;
}

static bool next_record(mp_call *call, mp_record *record)
{
    mp_import *import = call->import;
    if (import->reader)
        return mp_reader_next(import->reader, record, &call->err);
    json_t *listed = json_array_get(json_object_get(import->args, "items"), import->listed);
    *record =
        (mp_record){json_incref(listed), call->repaired, (int64_t)import->listed, .given = listed};
    import->listed += listed != NULL;
    return true;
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

/* A file is read again on each pass. A list is checked once. */
static bool check(mp_import *import, const mp_record *record, mp_error *err)
{
    if (!import->reader && import->listed <= import->checked)
        return true;
    import->checked = import->listed;
    return mp_memory_check_record(record->memory, NULL, record->repaired, err) &&
           check_one_person(import, record, err) && redirect(import, record->memory, err) &&
           mp_memory_place(record->memory, NULL, err);
}

static bool prepare(mp_import *import, const mp_record *record, mp_error *err)
{
    json_t *memory = record->memory;
    return (check(import, record, err) && identify(import, memory, err) &&
            check_unique(import, memory, "id", err) && check_unique(import, memory, "ref", err)) ||
           blame(import, record->line, err);
}

static int64_t position(const mp_import *import)
{
    return import->reader ? mp_reader_position(import->reader) : (int64_t)import->listed;
}

/* An entity's memories each get its fields, though the file has them once. */
static size_t weigh(const json_t *memory)
{
    const json_t *metadata = json_object_get(memory, "metadata");
    const json_t *concepts = json_object_get(memory, "concepts");
    return json_string_length(json_object_get(memory, "content")) +
           (metadata ? mp_json_size(metadata) : 0) + (concepts ? mp_json_size(concepts) : 0);
}

static bool read_batch(mp_call *call, json_t *batch)
{
    mp_import *import = call->import;
    int64_t start = position(import);
    size_t size = 0;
    while (json_array_size(batch) < BATCH_RECORDS && size < BATCH_SIZE &&
           position(import) - start < 4 * (int64_t)BATCH_SIZE) {
        mp_record record;
        if (!next_record(call, &record))
            return false;
        import->is_at_end = !record.memory;
        if (import->is_at_end)
            break;
        import->places[json_array_size(batch)] = record.line;
        if (!mp_json_push(batch, record.memory))
            return mp_no_memory(&call->err);
        if (!prepare(import, &record, &call->err))
            return false;
        size += weigh(record.memory);
    }
    return true;
}

static mp_step after_batch(mp_call *call, bool succeeded);

static mp_step run_batch(mp_call *call, bool unused)
{
    (void)unused;
    mp_task *task = &call->task;
    json_decref(task->args);
    task->args = json_pack("{s:[]}", "items");
    task->is_dry_run = !call->import->is_storing;
    if (!task->args)
        return mp_call_finish(call, NULL);
    if (!read_batch(call, json_object_get(task->args, "items")))
        return MP_STEP_FAILED;
    return mp_call_run_task(call, after_batch);
}

static void count(mp_import *import, const mp_task *task)
{
    int64_t stored = mp_json_int(task->result, "stored");
    import->imported += stored;
    import->duplicates += (int64_t)json_array_size(json_object_get(task->args, "items")) - stored;
}

static json_t *describe_progress(const mp_import *import)
{
    int64_t total = import->reader
                        ? mp_reader_size(import->reader)
                        : (int64_t)json_array_size(json_object_get(import->args, "items"));
    return json_pack("{s:s,s:I,s:I}", "phase", import->is_storing ? "storing" : "checking", "done",
                     (json_int_t)position(import), "total", (json_int_t)total);
}

static mp_step after_batch(mp_call *call, bool succeeded)
{
    mp_import *import = call->import;
    if (!succeeded) {
        if (call->task.failed_item)
            blame(import, import->places[call->task.failed_item - 1], &call->err);
        return MP_STEP_FAILED;
    }
    if (import->is_storing)
        count(import, &call->task);
    json_decref(call->progress);
    call->progress = describe_progress(import);
    if (import->is_at_end && import->is_storing)
        return mp_call_finish(call, json_pack("{s:I,s:I}", "imported", (json_int_t)import->imported,
                                              "duplicates", (json_int_t)import->duplicates));
    if (import->is_at_end) {
        mp_spill_map_free(&import->seen);
        import->is_storing = true;
        import->listed = 0;
        import->whole = import->chain;
        import->chain = (mp_id){{ 0 }};
        if (import->reader && !mp_reader_rewind(import->reader, &call->err))
            return MP_STEP_FAILED;
    }
    call->then = run_batch;
    return MP_STEP_MORE;
}

mp_step mp_import_start(mp_call *call)
{
    mp_import *import = call->import = calloc(1, sizeof *import);
    if (!import)
        return mp_call_finish(call, NULL);
    import->args = json_incref(call->task.args);
    import->seen = mp_spill_map_new(SEEN_SLOTS, call->config->temporary_folder.data);
    const char *path = mp_json_text(import->args, "path");
    if (path)
        import->reader = mp_reader_open(path, &call->err);
    return path && !import->reader ? MP_STEP_FAILED : run_batch(call, true);
}

void mp_import_explain(const mp_import *import, mp_error *err)
{
    if (import->imported)
        mp_error_prefix(err,
                        "stopped after storing %" PRId64 " memories, which a second run skips: ",
                        import->imported);
}

void mp_import_free(mp_import *import)
{
    if (!import)
        return;
    mp_reader_close(import->reader);
    mp_spill_map_free(&import->seen);
    json_decref(import->first_domain);
    json_decref(import->args);
    free(import);
}

/* Import: check every record first, then store them in batches that are safe to repeat. */
#include "call/import.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>

enum { BATCH_SIZE = 1 << 20, BATCH_STEPS = 4 * MP_BATCH_RECORDS, SEEN_SLOTS = 1 << 21 };

static bool next_record(mp_call *call, mp_record *record)
{
    mp_import *import = call->import;
    if (import->reader)
        return mp_reader_next(import->reader, record, &call->err);
    json_t *listed = json_array_get(json_object_get(import->args, "items"), import->listed);
    *record = (mp_record){json_incref(listed), .repaired = call->repaired,
                          .line = (int64_t)import->listed, .given = listed};
    import->listed += listed != NULL;
    return true;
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
    for (size_t steps = 0; steps < BATCH_STEPS && json_array_size(batch) < MP_BATCH_RECORDS &&
                           size < BATCH_SIZE && position(import) - start < 4 * (int64_t)BATCH_SIZE;
         steps++) {
        mp_record record;
        if (!next_record(call, &record))
            return false;
        if (record.is_gap)
            continue;
        import->is_at_end = !record.memory;
        if (import->is_at_end)
            break;
        import->places[json_array_size(batch)] = (mp_record_place){record.file, record.line};
        if (!mp_json_push(batch, record.memory))
            return mp_no_memory(&call->err);
        if (!mp_import_prepare(import, &record, &call->err))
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
    task->phase = 0;
    task->has_overwritten = false;
    task->is_dry_run = !call->import->is_storing;
    if (!task->args)
        return mp_call_finish(call, NULL);
    if (!read_batch(call, json_object_get(task->args, "items")))
        return MP_STEP_FAILED;
    return mp_call_run_task(call, after_batch);
}

static void count(mp_import *import, const mp_task *task)
{
    import->imported += mp_json_int(task->result, "stored");
    import->updated += mp_json_int(task->result, "updated");
    import->duplicates += mp_json_int(task->result, "duplicates");
}

static bool put_if_any(json_t *result, const char *key, int64_t count)
{
    return !count || mp_json_put(result, key, json_integer(count));
}

/* The memories are stored whatever became of their vectors. */
static mp_step report(mp_call *call, bool were_embedded)
{
    const mp_import *import = call->import;
    if (!were_embedded && !call->warning)
        call->warning =
            json_sprintf("the imported memories have no vectors yet: %s", call->err.message);
    json_t *result = json_pack("{s:I,s:I}", "imported", (json_int_t)import->imported, "duplicates",
                               (json_int_t)import->duplicates);
    if (put_if_any(result, "updated", import->updated) &&
        put_if_any(result, "removed", import->removed) &&
        put_if_any(result, "skipped", import->reader ? mp_reader_skipped(import->reader) : 0))
        return mp_call_finish(call, result);
    json_decref(result);
    return mp_call_finish(call, NULL);
}

static mp_step after_embedding(mp_call *call, bool succeeded);

mp_step mp_import_finish(mp_call *call)
{
    json_t *domains = call->import->domains;
    const char *name = json_object_iter_key(json_object_iter(domains));
    if (!name)
        return report(call, true);
    json_t *args = json_pack("{s:s}", "domain", name);
    json_object_del(domains, name);
    return mp_call_perform_named(call, "catch_up", args, after_embedding);
}

/* With no local model, one try has shown that there is nothing to do. */
static mp_step after_embedding(mp_call *call, bool succeeded)
{
    return json_object_get(call->task.result, "model") && succeeded ? mp_import_finish(call)
                                                                    : report(call, succeeded);
}

static bool note_domains(mp_call *call)
{
    const json_t *items = json_object_get(call->task.args, "items");
    const mp_target *target = &call->config->target;
    bool may_embed = target->embedder ? target->embedder->local != NULL : target->adopts_model;
    bool ok = call->import->domains || (call->import->domains = json_object());
    for (size_t i = 0; ok && may_embed && i < json_array_size(items); i++)
        ok = mp_json_put(call->import->domains, mp_json_text(json_array_get(items, i), "domain"),
                         json_true());
    return ok || mp_no_memory(&call->err);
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
            mp_import_blame(import, import->places[call->task.failed_item - 1], &call->err);
        return MP_STEP_FAILED;
    }
    if (import->is_storing)
        count(import, &call->task);
    if (import->is_storing && !note_domains(call))
        return MP_STEP_FAILED;
    json_decref(call->progress);
    call->progress = describe_progress(import);
    if (import->is_at_end && import->is_storing)
        return mp_import_remove_missing(call);
    if (import->is_at_end) {
        if (!import->has_notes)
            mp_spill_map_free(&import->seen);
        import->is_storing = true;
        import->is_at_end = false;
        import->listed = 0;
        json_decref(import->chat); /* Both passes must come to the same text. */
        import->chat = NULL;
        import->whole = import->chain;
        import->chain = (mp_id){{ 0 }};
        if (import->reader && !mp_reader_rewind(import->reader, &call->err))
            return MP_STEP_FAILED;
    }
    call->then = run_batch;
    return MP_STEP_MORE;
}

static mp_import *import_new(mp_call *call)
{
    mp_import *import = call->import = calloc(1, sizeof *import);
    if (!import)
        return NULL;
    import->args = json_incref(call->task.args);
    import->redacts = call->config->target.redacts;
    import->seen = mp_spill_map_new(SEEN_SLOTS, call->config->temporary_folder.data);
    return import;
}

static mp_reader_options reader_options(const mp_call *call)
{
    const json_t *args = call->import->args;
    return (mp_reader_options){mp_json_text(args, "format"), mp_json_text(args, "encoding"),
                               mp_json_text(args, "column"), mp_json_text(args, "date_order"),
                               call->config->zone};
}

mp_step mp_import_start(mp_call *call)
{
    mp_import *import = import_new(call);
    if (!import)
        return mp_call_finish(call, NULL);
    const char *path = mp_json_text(import->args, "path");
    if (path)
        import->reader = mp_reader_open(path, reader_options(call), &call->err);
    else
        import->zone = call->config->zone;
    return path && !import->reader ? MP_STEP_FAILED : run_batch(call, true);
}

mp_step mp_upload_start(mp_call *call)
{
    mp_span data = mp_json_span(call->task.args, "data");
    mp_import *import = import_new(call);
    size_t size = data.size / 4 * 3 + 1;
    if (!import || !mp_buf_grow(&import->upload, size))
        return mp_call_finish(call, NULL);
    if (sodium_base642bin((unsigned char *)import->upload.data, size, data.start, data.size, NULL,
                          &size, NULL, sodium_base64_VARIANT_ORIGINAL) != 0) {
        mp_error_set(&call->err, MP_INVALID_ARGUMENT,
                     "`data` must be Base64, with its padding and no line breaks");
        return MP_STEP_FAILED;
    }
    import->limits_quotes = call->config->target.max_bytes != 0;
    import->reader =
        mp_reader_open_bytes((mp_span){import->upload.data, size},
                             mp_json_text(import->args, "name"), reader_options(call), &call->err);
    return import->reader ? run_batch(call, true) : MP_STEP_FAILED;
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
    mp_buf_free(&import->upload);
    mp_spill_map_free(&import->seen);
    json_decref(import->first_domain);
    json_decref(import->chat);
    json_decref(import->cursor);
    json_decref(import->domains);
    json_decref(import->args);
    free(import);
}

/* The last part of an import of notes: what has gone from the files is forgotten. */
#include "call/import.h"

static mp_step list_stored(mp_call *call, bool succeeded);

static const char *domain_of(const mp_import *import)
{
    const char *named = mp_json_text(import->args, "domain");
    return named ? named : MP_DEFAULT_DOMAIN;
}

static mp_step go_on(mp_call *call)
{
    call->then = list_stored;
    return call->import->cursor ? MP_STEP_MORE : mp_import_finish(call);
}

static mp_step after_forgetting(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    call->import->removed += mp_json_int(call->task.result, "erased");
    return go_on(call);
}

static bool add_if_missing(mp_call *call, const json_t *memory, json_t *ids)
{
    const json_t *writer = json_object_get(memory, "writer");
    bool is_there = true;
    if ((writer && !mp_json_is(writer, call->config->target.account)) ||
        !mp_reader_covers(call->import->reader, mp_json_text(memory, "ref")))
        return true;
    return mp_import_has_note(call->import, memory, &is_there, &call->err) &&
           (is_there || json_array_append(ids, json_object_get(memory, "id")) == 0 ||
            mp_no_memory(&call->err));
}

static mp_step after_listing(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    mp_import *import = call->import;
    const json_t *stored = json_object_get(call->task.result, "items");
    json_t *cursor = json_object_get(call->task.result, "next_cursor");
    json_t *args = json_pack("{s:[],s:s}", "ids", "domain", domain_of(import));
    json_t *ids = json_object_get(args, "ids");
    bool ok = args || mp_no_memory(&call->err);
    for (size_t i = 0; ok && i < json_array_size(stored); i++)
        ok = add_if_missing(call, json_array_get(stored, i), ids);
    json_decref(import->cursor);
    import->cursor = json_is_string(cursor) ? json_incref(cursor) : NULL;
    if (ok && json_array_size(ids))
        return mp_call_perform_named(call, "forget", args, after_forgetting);
    json_decref(args);
    return ok ? go_on(call) : MP_STEP_FAILED;
}

static mp_step list_stored(mp_call *call, bool succeeded)
{
    const mp_import *import = call->import;
    (void)succeeded;
    return mp_call_perform_named(call, "export",
                                 json_pack("{s:s,s:s,s:O*}", "domain", domain_of(import),
                                           "ref_prefix", mp_reader_note_prefix(import->reader),
                                           "cursor", import->cursor),
                                 after_listing);
}

/* A folder with no note at all is more likely a mistake, such as a disk that is not
 * mounted, than a wish to forget everything. */
mp_step mp_import_remove_missing(mp_call *call)
{
    const mp_import *import = call->import;
    if (!import->reader || !mp_reader_note_prefix(import->reader) ||
        (mp_reader_is_folder(import->reader) && !import->has_notes))
        return mp_import_finish(call);
    call->then = list_stored;
    return MP_STEP_MORE;
}

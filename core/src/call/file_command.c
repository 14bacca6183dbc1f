/* `file_command`: the six commands of Anthropic's memory tool, made of the operations on records.
 *
 * The call's `first` task has the input, and as its state `{path, to?, parent?, sizes?, answer?}`.
 * A command makes one change, so it is all or nothing. */
#include "base/text.h"
#include "call/flow.h"
#include "chat/secrets.h"
#include "tools/files/files.h"

enum { MOST_TRIES = 100, PAGE = 1000 };

static const json_t *input_of(const mp_call *call)
{
    return json_object_get(call->first.args, "input");
}

static const char *noted(const mp_call *call, const char *key)
{
    return mp_json_text(call->first.state, key);
}

static bool note(mp_call *call, const char *key, json_t *value)
{
    return mp_json_put(call->first.state, key, value) || mp_no_memory(&call->err);
}

static bool is_command(const mp_call *call, const char *name)
{
    return mp_json_is(json_object_get(input_of(call), "command"), name);
}

/* Takes over `text`. */
static mp_step answer(mp_call *call, json_t *text, bool is_error)
{
    return mp_call_finish(call, json_pack("{s:o,s:b}", "text", text, "is_error", is_error));
}

static mp_step answer_with(mp_call *call, mp_buf *text)
{
    json_t *whole = mp_json_from_buf(text);
    mp_buf_free(text);
    return answer(call, whole, false);
}

/* The model is told what it can mend. Anything else fails the call. */
static mp_step fail(mp_call *call)
{
    mp_code code = call->err.code;
    bool is_models = code == MP_INVALID_ARGUMENT || code == MP_TOO_LARGE || code == MP_CONFLICT ||
                     code == MP_LIMIT_REACHED;
    return is_models ? answer(call, json_sprintf("%s.", call->err.message), true) : MP_STEP_FAILED;
}

#define REFUSE(call, ...) answer(call, json_sprintf(__VA_ARGS__), true)

static mp_step refuse_missing(mp_call *call)
{
    return REFUSE(call, "The path %s does not exist. Please provide a valid path.",
                  noted(call, "path"));
}

/* Takes over `args`. */
static mp_step run(mp_call *call, const char *operation, json_t *args, mp_continuation *then)
{
    if (mp_json_put_text(args, "domain", call->first.domain))
        return mp_call_perform_named(call, operation, args, then);
    json_decref(args);
    return mp_call_finish(call, NULL);
}

static mp_step get(mp_call *call, const char *path, mp_continuation *then)
{
    return run(call, "get", json_pack("{s:s}", "ref", path), then);
}

static bool get_has_failed(const mp_call *call, bool succeeded)
{
    return !succeeded && call->err.code != MP_NOT_FOUND;
}

static bool is_file(const mp_call *call, bool succeeded)
{
    return succeeded && !mp_json_flag(call->task.result, "hidden");
}

static mp_step list(mp_call *call, const char *folder, int limit, mp_continuation *then)
{
    return run(call, "recent",
               json_pack("{s:s+,s:b,s:i,s:O*}", "ref_prefix", folder, "/", "hidden", false, "limit",
                         limit, "cursor", json_object_get(call->task.result, "next_cursor")),
               then);
}

static mp_span span_of(const json_t *text)
{
    return (mp_span){json_string_value(text), json_string_length(text)};
}

static mp_step after_page(mp_call *call, bool succeeded)
{
    const char *path = noted(call, "path");
    json_t *sizes = json_object_get(call->first.state, "sizes");
    if (!succeeded)
        return fail(call);
    if (!mp_folder_add(sizes, path, json_object_get(call->task.result, "items")))
        return mp_call_finish(call, NULL);
    if (mp_json_text(call->task.result, "next_cursor"))
        return list(call, path, PAGE, after_page);
    if (!json_object_size(sizes) && strcmp(path, MP_FILES_ROOT) != 0)
        return refuse_missing(call);
    mp_buf out = {0};
    mp_folder_view(&out, path, sizes);
    return answer_with(call, &out);
}

static mp_step view(mp_call *call, bool succeeded)
{
    const char *path = noted(call, "path");
    if (get_has_failed(call, succeeded))
        return fail(call);
    if (!is_file(call, succeeded))
        return note(call, "sizes", json_object()) ? list(call, path, PAGE, after_page) : fail(call);
    json_t *text =
        mp_target_redact(&call->config->target, json_object_get(call->task.result, "content"));
    const json_t *range = json_object_get(input_of(call), "view_range");
    mp_buf out = {0};
    bool ok = (text || mp_no_memory(&call->err)) &&
              mp_file_view(&out, path, span_of(text), range, &call->err);
    json_decref(text);
    return ok ? answer_with(call, &out) : fail(call);
}

static mp_step start(mp_call *call);

/* Another call may have changed the file since it was read. */
static mp_step after_change(mp_call *call, bool succeeded)
{
    if (succeeded)
        return answer(call, json_incref(json_object_get(call->first.state, "answer")), false);
    bool may_retry = call->err.code == MP_CONFLICT && ++call->first.phase < MOST_TRIES;
    return may_retry                        ? start(call)
           : call->err.code == MP_NOT_FOUND ? refuse_missing(call)
                                            : fail(call);
}

/* In place of `old`, which is NULL for a new file. */
static mp_step save(mp_call *call, json_t *old, json_t *text, size_t changed_at)
{
    static const char *const kept[] = {"label", "concepts", "metadata", "expires_at"};
    const char *path = noted(call, "path");
    json_t *stored = mp_target_redact(&call->config->target, text);
    mp_buf out = {0};
    if (is_command(call, "create")) {
        mp_buf_printf(&out, "File created successfully at: %s", path);
    } else if (is_command(call, "insert")) {
        mp_buf_printf(&out, "The file %s has been edited.", path);
    } else {
        mp_buf_puts(&out, "The memory file has been edited.");
        mp_file_view_around(&out, span_of(stored), changed_at);
    }
    if (!json_equal(stored, text))
        mp_buf_puts(&out, "\n" MP_SECRET_NOTICE);
    json_t *args =
        json_pack("{s:s,s:o,s:s,s:b,s:O*}", "ref", path, "content", stored, "kind", "document",
                  "if_absent", !old, "if_match", json_object_get(old, "etag"));
    bool ok = note(call, "answer", mp_json_from_buf(&out));
    mp_buf_free(&out);
    for (size_t i = 0; ok && i < MP_COUNT(kept); i++)
        ok = mp_json_carry(args, kept[i], old, kept[i]);
    if (ok)
        return run(call, "put", args, after_change);
    json_decref(args);
    return mp_call_finish(call, NULL);
}

/* It works on what a view shows, so that a failed match tells nothing of a secret. */
static mp_step edit(mp_call *call, bool succeeded)
{
    if (!is_file(call, succeeded))
        return get_has_failed(call, succeeded) ? fail(call) : refuse_missing(call);
    mp_file_editor *editor = is_command(call, "insert") ? mp_file_insert : mp_file_replace;
    json_t *text =
        mp_target_redact(&call->config->target, json_object_get(call->task.result, "content"));
    mp_buf edited = {0};
    size_t changed_at = 0;
    bool ok = (text || mp_no_memory(&call->err)) &&
              editor(span_of(text), input_of(call), &edited, &changed_at, &call->err);
    json_decref(text);
    text = ok ? mp_json_from_buf(&edited) : NULL;
    mp_buf_free(&edited);
    mp_step step = ok ? save(call, call->task.result, text, changed_at) : fail(call);
    json_decref(text);
    return step;
}

static mp_step move(mp_call *call, bool succeeded)
{
    const char *path = noted(call, "path");
    const char *to = noted(call, "to");
    const char *slash = is_file(call, succeeded) ? "" : "/";
    if (get_has_failed(call, succeeded) ||
        !note(call, "answer", json_sprintf("Successfully renamed %s to %s", path, to)))
        return fail(call);
    return run(
        call, "rename",
        json_pack("{s:s+,s:s+}", *slash ? "ref_prefix" : "ref", path, slash, "to", to, slash),
        after_change);
}

/* What a command is about to make. */
static const char *destination(const mp_call *call)
{
    return noted(call, is_command(call, "rename") ? "to" : "path");
}

/* Goes up from the destination, since nothing can be inside a file. */
static mp_step check_parents(mp_call *call, bool succeeded)
{
    const char *last = noted(call, "parent");
    if (last && get_has_failed(call, succeeded))
        return fail(call);
    if (last && is_file(call, succeeded))
        return REFUSE(call, "%s is a file, not a directory.", last);
    last = last ? last : destination(call);
    size_t size = (size_t)(strrchr(last, '/') - last);
    if (size > strlen(MP_FILES_ROOT))
        return note(call, "parent", json_stringn(last, size))
                   ? get(call, noted(call, "parent"), check_parents)
                   : fail(call);
    return is_command(call, "rename")
               ? get(call, noted(call, "path"), move)
               : save(call, NULL, json_object_get(input_of(call), "file_text"), 0);
}

static mp_step check_folder(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return fail(call);
    if (json_array_size(json_object_get(call->task.result, "items")))
        return REFUSE(call, "The destination %s already exists, as a directory.",
                      destination(call));
    json_object_del(call->first.state, "parent");
    return check_parents(call, true);
}

static mp_step check_destination(mp_call *call, bool succeeded)
{
    if (get_has_failed(call, succeeded))
        return fail(call);
    if (is_file(call, succeeded) && is_command(call, "create"))
        return save(call, call->task.result, json_object_get(input_of(call), "file_text"), 0);
    return succeeded ? REFUSE(call, "The destination %s already exists.", destination(call))
                     : list(call, destination(call), 1, check_folder);
}

static mp_step after_deleting(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return fail(call);
    return mp_json_int(call->task.result, "erased")
               ? answer(call, json_sprintf("Successfully deleted %s", noted(call, "path")), false)
               : refuse_missing(call);
}

static mp_step delete_path(mp_call *call, bool succeeded)
{
    const char *slash = is_file(call, succeeded) ? "" : "/";
    if (get_has_failed(call, succeeded))
        return fail(call);
    return run(call, "forget",
               json_pack("{s:s+}", *slash ? "ref_prefix" : "ref", noted(call, "path"), slash),
               after_deleting);
}

static bool read_path(mp_call *call, const char *key, const char *as)
{
    json_t *path = mp_file_path(input_of(call), key, &call->err);
    json_t *clean = mp_target_redact(&call->config->target, path);
    bool has_secret = clean && !json_equal(clean, path);
    json_decref(clean);
    return path && note(call, as, path) && (clean || mp_no_memory(&call->err)) &&
           (!has_secret ||
            mp_fail(&call->err, MP_INVALID_ARGUMENT, "`%s` must hold no password or key", key)) &&
           (is_command(call, "view") || !mp_json_is(path, MP_FILES_ROOT) ||
            mp_fail(&call->err, MP_INVALID_ARGUMENT,
                    "the directory " MP_FILES_ROOT " itself can only be viewed"));
}

static mp_step start_rename(mp_call *call)
{
    if (!read_path(call, "old_path", "path") || !read_path(call, "new_path", "to"))
        return fail(call);
    const char *path = noted(call, "path");
    const char *to = noted(call, "to");
    return mp_text_starts_with(to, path) && to[strlen(path)] == '/'
               ? REFUSE(call, "%s cannot be moved into itself.", path)
               : get(call, to, check_destination);
}

static mp_step start(mp_call *call)
{
    static const struct {
        const char *name;
        mp_continuation *with_file;
    } commands[] = {
        {"view", view},   {"create", check_destination}, {"str_replace", edit},
        {"insert", edit}, {"delete", delete_path},
    };
    if (is_command(call, "rename"))
        return start_rename(call);
    for (size_t i = 0; i < MP_COUNT(commands); i++) {
        if (!is_command(call, commands[i].name))
            continue;
        bool ok =
            read_path(call, "path", "path") &&
            (!is_command(call, "create") || mp_file_text(input_of(call), "file_text", &call->err));
        return ok ? get(call, noted(call, "path"), commands[i].with_file) : fail(call);
    }
    return REFUSE(call, "`command` must be view, create, str_replace, insert, delete or rename.");
}

mp_step mp_file_command_start(mp_call *call)
{
    mp_call_set_task_aside(call);
    call->task_is_running = false;
    call->first.state = json_object();
    return call->first.state ? start(call) : mp_call_finish(call, NULL);
}

#include "backends/backend.h"

#include <errno.h>
#include <sys/stat.h>

#include "backends/hosted/http.h"
#include "backends/search.h"
#include "base/text.h"
#include "chat/secrets.h"

const mp_backend *const mp_backends[] = {
    &mp_local_backend, &mp_postgres_backend,    &mp_mnemoverse_backend,
    &mp_past_backend,  &mp_supermemory_backend, NULL,
};

mp_step mp_task_step(mp_task *task)
{
    mp_op op = mp_search_lists_all(task) ? MP_OP_RECENT : task->op;
    mp_step outcome = (task->resume ? task->resume : task->target->backend->steps[op])(task);
    if (outcome == MP_STEP_DONE && task->op == MP_OP_SEARCH)
        outcome = mp_search_finish(task);
    bool has_failed = outcome == MP_STEP_FAILED && task->err->code != MP_CANCELLED;
    return has_failed && mp_task_settle(task) ? MP_STEP_DONE : outcome;
}

mp_step mp_task_finish(mp_task *task, json_t *result)
{
    json_decref(task->result);
    task->result = result;
    return result || mp_no_memory(task->err) ? MP_STEP_DONE : MP_STEP_FAILED;
}

void mp_task_report(mp_task *task, const char *phase, int64_t done, int64_t total)
{
    json_decref(task->progress);
    task->progress = json_pack("{s:s,s:I,s:I}", "phase", phase, "done", (json_int_t)done, "total",
                               (json_int_t)total);
}

bool mp_task_settle(mp_task *task)
{
    return task->settled && mp_task_finish(task, json_incref(task->settled)) == MP_STEP_DONE;
}

void mp_task_clear(mp_task *task)
{
    json_decref(task->args);
    json_decref(task->state);
    json_decref(task->result);
    json_decref(task->diagnostics);
    json_decref(task->settled);
    json_decref(task->doubt.result);
    json_decref(task->grouped);
    json_decref(task->progress);
    json_decref(task->warning);
    mp_embedding_free(task->embedding);
    mp_extraction_free(task->extraction);
    mp_http_free(task->http);
    *task = (mp_task){0};
}

static bool is_absent(const mp_target *target)
{
    struct stat file;
    if (target->backend != &mp_local_backend || strcmp(target->location, MP_IN_MEMORY) == 0)
        return false;
    return stat(target->location, &file) == 0 ? S_ISREG(file.st_mode) && !file.st_size
                                              : errno == ENOENT;
}

bool mp_target_require(const mp_target *target, mp_error *err)
{
    return !is_absent(target) ||
           mp_fail(err, MP_NOT_FOUND, "there is no store at %s; check `path`", target->location);
}

json_t *mp_target_redact(const mp_target *target, json_t *text)
{
    return target->redacts ? mp_redacted(text) : json_incref(text);
}

bool mp_task_adds_text(const mp_task *task)
{
    return task->op == MP_OP_WRITE || task->op == MP_OP_CAPTURE || task->op == MP_OP_PUT ||
           task->op == MP_OP_UPDATE || task->op == MP_OP_IMPORT || task->op == MP_OP_APPEND_ITEMS;
}

const json_t *mp_task_also_reads(const mp_task *task)
{
    bool reads = task->op == MP_OP_SEARCH || task->op == MP_OP_GIVEN || task->op == MP_OP_PROFILE;
    return reads ? task->target->also_read : NULL;
}

bool mp_domain_is_room(const char *domain)
{
    return domain && mp_text_starts_with(domain, MP_ROOM_PREFIX);
}

bool mp_args_are_filtered(const json_t *args)
{
    return json_object_get(args, "since") || json_object_get(args, "until") ||
           json_object_get(args, "exclude_author");
}

bool mp_fail_as_unknown_id(mp_error *err)
{
    return mp_fail(err, MP_NOT_FOUND, "no memory has that id");
}

bool mp_fail_as_altered_part(mp_error *err)
{
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "`part` is not one that copy_out gave; pass it on unchanged");
}

/* An insertion sort, since it keeps hits of one instant in order of relevance. */
bool mp_hits_add(const mp_task *task, json_t *hits, json_t *hit)
{
    size_t at = json_array_size(hits);
    if (mp_json_is(json_object_get(task->args, "order_by"), "recency")) {
        mp_time time = mp_json_time(hit, "timestamp", MP_TIME_MIN);
        while (at && mp_json_time(json_array_get(hits, at - 1), "timestamp", MP_TIME_MIN) < time)
            at--;
    }
    return json_array_insert(hits, at, hit) == 0;
}

json_t *mp_hits_result(json_t *hits, bool more)
{
    return json_pack("{s:O,s:b,s:b}", "items", hits, "more", more, "degraded", false);
}

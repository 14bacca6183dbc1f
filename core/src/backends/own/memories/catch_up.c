/* `catch_up`: what a local model needs that other calls had no time for. */
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "base/text.h"

static mp_step finish(mp_task *task, bool succeeded)
{
    const mp_embedding *embedding = task->embedding;
    if (!succeeded)
        return MP_STEP_FAILED;
    json_t *result =
        json_pack("{s:I}", "embedded", (json_int_t)(embedding ? embedding->embedded : 0));
    const char *folder =
        embedding && embedding->embedder && embedding->probe.size ? embedding->folder.data : NULL;
    if (!folder ||
        (mp_json_put_text(result, "model", embedding->embedder->model) &&
         (!mp_text_is_valid(folder, strlen(folder)) || mp_json_put_text(result, "folder", folder))))
        return mp_task_finish(task, result);
    json_decref(result);
    return mp_task_finish(task, NULL);
}

static json_t *count_missing(mp_txn *txn)
{
    mp_scope scope = {0};
    int64_t total = 0;
    bool ok = mp_scope_load(txn, &scope);
    for (size_t i = 0; ok && i < scope.count; i++) {
        mp_space space;
        int64_t missing = 0;
        ok = mp_embed_count_missing(txn, scope.ids[i], &space, &missing);
        total += missing;
    }
    free(scope.ids);
    return ok ? mp_own_made(txn, json_integer(total)) : NULL;
}

/* It may come long after the call that asked for it, and must not bring a deleted store back. */
static mp_step fill(mp_task *task)
{
    task->resume = fill;
    if (!mp_target_require(task->target, &(mp_error){0}))
        return finish(task, true);
    mp_step step = mp_own_transact(task, MP_READING, count_missing);
    if (step != MP_STEP_DONE)
        return step;
    task->embedding->missing = json_integer_value(task->result);
    return mp_embed_fill(task, MP_FILL_ALL, 0, finish);
}

static mp_step after_probe(mp_task *task, bool succeeded)
{
    return succeeded ? fill(task) : MP_STEP_FAILED;
}

static mp_step load(mp_task *task, bool has_model)
{
    if (!has_model)
        return MP_STEP_FAILED;
    mp_embed_health(task)->rests_until = 0;
    return mp_embed_probe(task, task->time_left_ms * 3 / 4, after_probe);
}

mp_step mp_own_catch_up(mp_task *task)
{
    mp_step step = task->target->embedder || mp_target_require(task->target, &(mp_error){0})
                       ? mp_embed_choose(task)
                       : MP_STEP_DONE;
    if (step != MP_STEP_DONE)
        return step;
    return mp_embedder_of(task) && mp_embedder_of(task)->local ? mp_embed_prepare(task, load)
                                                               : finish(task, true);
}

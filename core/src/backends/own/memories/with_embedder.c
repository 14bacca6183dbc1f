/* What an embedder adds to `write`, `put`, `update`, `search` and `check`. None of them fails for
 * its sake. */
#include "backends/own/embedding/embed.h"

#include "backends/own/memories/memories.h"

static int64_t backlog_time_ms(const mp_task *task)
{
    /* A local model uses all of that time, and the host's follow-up does the rest. */
    int64_t longest_ms = task->embedding->embedder->local && !task->is_patient ? 100 : 1000;
    return task->time_left_ms / 4 < longest_ms ? task->time_left_ms / 4 : longest_ms;
}

static mp_step end_write(mp_task *task, bool succeeded)
{
    (void)task;
    (void)succeeded;
    return MP_STEP_DONE;
}

static mp_step after_written(mp_task *task, bool succeeded)
{
    return succeeded ? mp_embed_fill(task, MP_FILL_BACKLOG, backlog_time_ms(task), end_write)
                     : MP_STEP_DONE;
}

static mp_step embed_written(mp_task *task, bool has_model)
{
    if (!has_model) {
        mp_embed_warn(task);
        return MP_STEP_DONE;
    }
    /* Less than all, so that the call sees a silent embedder time out, and spares later calls. */
    return mp_embed_fill(task, MP_FILL_WRITTEN, task->time_left_ms * 7 / 8, after_written);
}

mp_step mp_own_embed_after(mp_task *task, mp_step step)
{
    if (step != MP_STEP_DONE || mp_embed_choose(task) != MP_STEP_DONE || !mp_embedder_of(task) ||
        !mp_embed_is_worth_asking(task))
        return step;
    task->settled = json_incref(task->result);
    return mp_embed_prepare(task, embed_written);
}

mp_step mp_own_write_and_embed(mp_task *task)
{
    mp_step step = mp_own_write(task);
    return json_array_size(json_object_get(task->result, "items")) ? mp_own_embed_after(task, step)
                                                                   : step;
}

mp_step mp_own_put_and_embed(mp_task *task)
{
    return mp_own_embed_after(task, mp_own_put(task));
}

mp_step mp_own_update_and_embed(mp_task *task)
{
    return mp_own_embed_after(task, mp_own_update(task));
}

static mp_step search_now(mp_task *task, bool succeeded)
{
    (void)succeeded;
    task->resume = mp_own_search;
    return mp_own_search(task);
}

static mp_step after_query(mp_task *task, bool succeeded)
{
    mp_embedding *embedding = task->embedding;
    if (!succeeded) {
        mp_embed_warn(task);
        if (!embedding->embedder->local)
            mp_embed_health(task)->rests_until = mp_embed_rest_until(task);
        return search_now(task, false);
    }
    embedding->query = embedding->vectors;
    embedding->vectors = (mp_buf){0};
    return mp_embed_fill(task, MP_FILL_BACKLOG, backlog_time_ms(task), search_now);
}

static mp_step embed_query(mp_task *task)
{
    task->resume = embed_query;
    mp_step step = mp_own_transact(task, MP_READING, mp_embed_phrase_query);
    if (step != MP_STEP_DONE)
        return step;
    return mp_embed_ask(task, json_pack("[O]", task->state), task->time_left_ms / 2, after_query);
}

static mp_step before_query(mp_task *task, bool has_model)
{
    if (!has_model)
        mp_embed_warn(task);
    return has_model ? embed_query(task) : search_now(task, false);
}

mp_step mp_own_embed_and_search(mp_task *task)
{
    mp_step step = mp_embed_choose(task);
    if (step != MP_STEP_DONE)
        return step;
    return mp_embedder_of(task) && mp_embed_is_worth_asking(task)
               ? mp_embed_prepare(task, before_query)
               : search_now(task, false);
}

static mp_step check_now(mp_task *task, bool succeeded)
{
    json_decref(task->state);
    task->state = succeeded ? NULL : json_string(task->err->message);
    if (!succeeded && !task->state)
        return mp_task_finish(task, NULL);
    task->resume = mp_own_check;
    return mp_own_check(task);
}

/* The store may be what is at fault, which is for the check itself to say. */
static mp_step after_verifying(mp_task *task, bool succeeded)
{
    return check_now(task, succeeded || !task->err->http.was_tried);
}

static mp_step after_probe(mp_task *task, bool succeeded)
{
    return succeeded ? mp_embed_fill(task, MP_FILL_NONE, task->time_left_ms / 2, after_verifying)
                     : check_now(task, false);
}

static mp_step probe(mp_task *task, bool has_model)
{
    return has_model ? mp_embed_probe(task, task->time_left_ms / 2, after_probe)
                     : check_now(task, false);
}

mp_step mp_own_probe_and_check(mp_task *task)
{
    mp_step step = mp_embed_choose(task);
    if (step == MP_STEP_MORE) /* A migration. Any other failure is for the check to report. */
        return step;
    return step == MP_STEP_DONE && mp_embedder_of(task) ? mp_embed_prepare(task, probe)
                                                        : mp_own_check(task);
}

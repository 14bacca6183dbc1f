/* Writes that are not answered until what they removed has left the store's files. */
#include "backends/own/transaction/transact.h"

static mp_step scrub(mp_task *task)
{
    if (!task->link->driver->scrub)
        return MP_STEP_DONE;
    if (!mp_own_take_turn(task))
        return MP_STEP_LOCKED;
    mp_db *db = mp_link_connect(task->link, task->err);
    if (db && db->driver->scrub(db, &task->scrub_tries, task->err))
        return MP_STEP_DONE;
    return task->err->code == MP_STORE_BUSY ? MP_STEP_RETRY : MP_STEP_FAILED;
}

mp_step mp_own_transact_purge_and_scrub(mp_task *task, mp_body *body, mp_body *purge)
{
    mp_step step = MP_STEP_DONE;
    if (task->phase == MP_REMOVING) {
        step = mp_own_transact(task, MP_WRITING, body);
        if (step != MP_STEP_DONE)
            return step;
        task->phase = purge ? MP_PURGING : MP_SCRUBBING;
    }
    if (task->phase == MP_PURGING)
        step = mp_own_transact(task, MP_WRITING, purge);
    if (step == MP_STEP_DONE)
        step = task->phase == MP_PURGING ? MP_STEP_MORE : scrub(task);
    if (step != MP_STEP_DONE && step != MP_STEP_MORE)
        mp_error_prefix(task->err, "the change is made, but the old text stays in the store's "
                                   "files until this call is repeated: ");
    return step;
}

mp_step mp_own_transact_and_scrub(mp_task *task, mp_body *body)
{
    return mp_own_transact_purge_and_scrub(task, body, NULL);
}

mp_step mp_own_scrub(mp_task *task)
{
    task->phase = MP_SCRUBBING;
    return mp_own_transact_and_scrub(task, NULL);
}

mp_step mp_own_transact_and_scrub_if_overwritten(mp_task *task, mp_body *body)
{
    mp_step step =
        task->phase == MP_SCRUBBING ? MP_STEP_DONE : mp_own_transact(task, MP_WRITING, body);
    return step == MP_STEP_DONE && task->has_overwritten ? mp_own_scrub(task) : step;
}

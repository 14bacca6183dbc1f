/* `backup` and `recover`, which only a store in a file has. */
#include "backends/own/copying/copy.h"

mp_step mp_own_backup(mp_task *task)
{
    const char *path = mp_json_text(task->args, "path");
    int64_t size = 0;
    mp_db *db =
        mp_target_require(task->target, task->err) ? mp_link_connect(task->link, task->err) : NULL;
    if (db && db->driver->backup(db, path, &size, task->err))
        return mp_task_finish(task,
                              json_pack("{s:s,s:I}", "path", path, "bytes", (json_int_t)size));
    return task->err->code == MP_STORE_BUSY ? MP_STEP_RETRY : MP_STEP_FAILED;
}

mp_step mp_own_recover(mp_task *task)
{
    mp_link *link = task->link;
    mp_db caller = {.should_stop = link->should_stop, .stop_context = link->stop_context};
    if (!mp_target_require(task->target, task->err))
        return MP_STEP_FAILED;
    if (strcmp(link->location, MP_IN_MEMORY) == 0) {
        mp_error_set(task->err, MP_UNSUPPORTED, "a store in memory has no file to recover");
        return MP_STEP_FAILED;
    }
    mp_link_disconnect(link, MP_CLOSE_QUICK);
    json_t *report =
        link->driver->recover(link->location, mp_json_text(task->args, "path"), &caller, task->err);
    return report ? mp_task_finish(task, report) : MP_STEP_FAILED;
}

/* A read of the whole store. While one lasts, no erasure can empty the WAL. So once anyone writes,
 * it starts again on a copy. */
#include "backends/own/transaction/transact.h"

static mp_step read_copy(mp_task *task, mp_db *copy, mp_body *body)
{
    mp_link *link = task->link;
    mp_db *store = link->db;
    link->db = copy;
    mp_step step = mp_own_transact(task, MP_READING, body);
    link->db = store;
    mp_db_close(copy, MP_CLOSE_QUICK);
    return step;
}

mp_step mp_own_read_at_length(mp_task *task, mp_body *body)
{
    mp_link *link = task->link;
    mp_db *db = link->driver->copy ? mp_link_connect(link, task->err) : NULL;
    if (db)
        db->gives_way = true;
    mp_step step = mp_own_transact(task, MP_READING, body);
    db = link->db;
    bool gave_way = db && db->gave_way;
    if (db)
        db->gives_way = db->gave_way = false;
    if (!gave_way || step == MP_STEP_DONE)
        return step;
    mp_db *copy = db->driver->copy(db, task->err);
    if (copy)
        return read_copy(task, copy, body);
    /* With no room for one, or with damage to report. */
    return task->err->code == MP_CANCELLED ? MP_STEP_FAILED
                                           : mp_own_transact(task, MP_READING, body);
}

/* One transaction, carried out exactly once however often its connection breaks. */
#include "backends/own/transaction/locks.h"
#include "store/migration.h"

static void drop_doubt(mp_task *task)
{
    json_decref(task->doubt.result);
    task->doubt.result = NULL;
}

/* The result of an earlier try if that turns out to have been committed, or else of a new one. */
static json_t *run(mp_txn *txn, mp_access access, mp_body *body)
{
    mp_task *task = txn->task;
    bool was_committed = false;
    if (task->doubt.result &&
        !txn->db->driver->remote->find_out(txn->db, task->doubt.receipt, &was_committed, txn->err))
        return NULL;
    if (was_committed)
        return json_incref(task->doubt.result);
    drop_doubt(task);
    return access != MP_WRITING || mp_lock_for_task(txn) ? body(txn) : NULL;
}

static mp_step after_failure(mp_task *task, const mp_db *db, mp_access access)
{
    /* A server that has never answered is more likely a mistake in its address than a restart. */
    mp_error *err = task->err;
    if (err->code == MP_STORE_UNAVAILABLE && db && db->failure_may_pass && task->link->was_reached)
        err->code = MP_STORE_BUSY;
    /* A read is held up only for a moment, and must not queue behind writes that wait for long. */
    if (err->code == MP_STORE_BUSY)
        return access == MP_WRITING ? MP_STEP_LOCKED : MP_STEP_RETRY;
    if (task->doubt.result && err->code != MP_CANCELLED)
        mp_error_add_doubt(err);
    return MP_STEP_FAILED;
}

static mp_step wait_for_group(const mp_txn *txn, json_t *result, mp_group group)
{
    mp_link *link = txn->task->link;
    link->group = group;
    link->group_wants_scrub |= txn->wants_scrub;
    txn->task->grouped = result;
    return MP_STEP_GROUPED;
}

/* A failure may rest on writes that are not yet committed, so that call runs again after them. A
 * savepoint would not do to undo it: pages that it took from the free list would keep its text. */
static mp_step join_group(mp_task *task, mp_access access, mp_body *body)
{
    mp_txn txn = {.task = task, .db = mp_link_connect(task->link, task->err), .err = task->err};
    if (access != MP_WRITING)
        return wait_for_group(&txn, NULL, MP_GROUP_FULL);
    json_t *result = body(&txn);
    if (!result)
        task->failed_item = 0;
    return wait_for_group(&txn, result, result ? MP_GROUP_OPEN : MP_GROUP_SPOILED);
}

static mp_step try_once(mp_task *task, mp_db *db, mp_access access, mp_body *body)
{
    json_t *result = NULL;
    mp_txn txn = {.task = task, .db = db, .err = task->err};
    bool starts_group = task->link->group == MP_GROUP_OFFERED && access == MP_WRITING;
    if (task->link->group == MP_GROUP_OFFERED)
        task->link->group = MP_NO_GROUP;
    if (db->driver->begin(db, access, task->err)) {
        task->link->was_reached = true;
        result = run(&txn, access, body);
    }
    if (result && starts_group)
        return wait_for_group(&txn, result, MP_GROUP_OPEN);
    mp_commit outcome = result ? db->driver->commit(db, task->err) : MP_NOT_COMMITTED;
    if (outcome == MP_COMMITTED) {
        mp_error ignored;
        if (txn.wants_scrub && db->driver->scrub)
            db->driver->scrub(db, &(mp_scrub_tries){0}, &ignored);
        drop_doubt(task);
        return mp_task_finish(task, result);
    }
    if (outcome == MP_IN_DOUBT && access == MP_WRITING && !task->doubt.result) {
        task->doubt.result = json_incref(result);
        task->doubt.receipt = db->receipt;
        task->doubt.body = body;
    }
    json_decref(result);
    db->driver->rollback(db);
    return after_failure(task, db, access);
}

/* A call takes the migration further within its deadline, and a write keeps its place in the queue
 * meanwhile. Only `check` goes on for as long as it takes. */
static mp_step migrate_first(mp_task *task, mp_db *db, mp_access access, mp_body *body)
{
    /* An import's dry run is only its first pass. */
    if (task->op != MP_OP_IMPORT && task->is_dry_run) {
        mp_error_set(task->err, MP_UNSUPPORTED,
                     "the store has an earlier format, and a dry run changes nothing; back it up, "
                     "and migrate it with `mempin doctor`");
        return MP_STEP_FAILED;
    }
    mp_migration migration = {
        .is_programs_own = task->target->is_programs_own,
        .index = task->target->backend->index_for_migration,
        .context = &(mp_txn){.task = task, .db = db, .err = task->err},
    };
    if (!mp_migration_advance(db, &migration, task->err))
        return after_failure(task, db, access);
    if (migration.is_done)
        return try_once(task, db, access, body);
    mp_task_report(task, "migrating", migration.position, migration.end);
    mp_db_fail_as_outdated(task->err);
    return task->op == MP_OP_CHECK ? MP_STEP_MORE : after_failure(task, db, access);
}

bool mp_own_take_turn(mp_task *task)
{
    mp_link *link = task->link;
    return !link->take_turn || link->take_turn(link->stop_context) ||
           mp_fail(task->err, MP_STORE_BUSY, "another call or process kept the store locked");
}

mp_step mp_own_transact(mp_task *task, mp_access access, mp_body *body)
{
    if (task->link->group == MP_GROUP_OPEN)
        return join_group(task, access, body);
    json_t *grouped = task->grouped;
    task->grouped = NULL;
    if (grouped && task->link->group == MP_GROUP_COMMITTED)
        return mp_task_finish(task, grouped);
    json_decref(grouped);
    /* Overtaking would store a conversation's turns out of order. */
    bool needs_turn =
        access == MP_WRITING || (access == MP_WRITING_UNSYNCED && !task->link->driver->remote);
    if (needs_turn && !mp_own_take_turn(task))
        return MP_STEP_LOCKED;
    if (task->doubt.body != body)
        drop_doubt(task); /* That write was optional, and the task has gone on without it. */
    mp_db *db = mp_link_connect(task->link, task->err);
    if (!db)
        return after_failure(task, NULL, access);
    mp_step step = try_once(task, db, access, body);
    return step != MP_STEP_DONE && step != MP_STEP_GROUPED && mp_db_is_outdated(db)
               ? migrate_first(task, db, access, body)
               : step;
}

json_t *mp_own_made(mp_txn *txn, json_t *value)
{
    if (!value)
        mp_no_memory(txn->err);
    return value;
}

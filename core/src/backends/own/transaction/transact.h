/* The transactions in which the own stores' operations run, written once over the SQL seam. */
#ifndef MP_OWN_TRANSACT_H
#define MP_OWN_TRANSACT_H

#include "backends/own/steps.gen.h"
#include "base/fields.h"
#include "base/time.h"

/* A server's table of locks has room for about so many for each connection. */
enum { MP_MOST_LOCKS = 64 };

/* A task inside its transaction. */
struct mp_txn {
    mp_task *task;
    mp_db *db;
    mp_error *err;

    /* Set by a write that erased something on its way. Once that is committed, the files are
     * scrubbed if nothing is in the way. */
    bool wants_scrub;

    /* domain.c keeps the last domain that it found the task may read. */
    int64_t known_id;
    char known_name[MP_MAX_DOMAIN_SIZE + 1];

    /* What locks.c has locked before the body, and so what is left to the body. */
    struct {
        enum { MP_LOCKED_ALL_IT_NEEDS, MP_LOCKED_BY_ID, MP_LOCKED_NO_DOMAIN } reach;
        int64_t domain_ids[MP_MOST_LOCKS]; /* By id, those that held the task's memories. */
        size_t count;
    } locked;
};

typedef json_t *mp_body(mp_txn *txn);

/* False if the task must end its step with MP_STEP_LOCKED, and wait for its turn to write. */
bool mp_own_take_turn(mp_task *task);

/* Runs `body` in one transaction. What it returns, once committed, is the task's result.
 * It may run again after a wait for a lock, so it keeps nothing outside the database. */
mp_step mp_own_transact(mp_task *task, mp_access access, mp_body *body);

/* The same for a read that may take many seconds. */
mp_step mp_own_read_at_length(mp_task *task, mp_body *body);

/* The same for a write that removes something: it is answered once that has left the files. */
mp_step mp_own_transact_and_scrub(mp_task *task, mp_body *body);

/* The same, but only if the write sets the task's `has_overwritten`. */
mp_step mp_own_transact_and_scrub_if_overwritten(mp_task *task, mp_body *body);

/* Only the scrubbing, for a task that has committed its removals already. */
mp_step mp_own_scrub(mp_task *task);

/* As mp_own_transact_and_scrub(), but before the scrub it runs `purge` once in each step, until
 * that sets the task's `phase` to MP_SCRUBBING. */
enum { MP_REMOVING, MP_PURGING, MP_SCRUBBING };
mp_step mp_own_transact_purge_and_scrub(mp_task *task, mp_body *body, mp_body *purge);

/* `value`, or if that is NULL because an allocation failed, NULL with the error set. */
json_t *mp_own_made(mp_txn *txn, json_t *value);

#endif

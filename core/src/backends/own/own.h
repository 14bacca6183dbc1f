/* The own stores: every operation, written once over the SQL seam. */
#ifndef MP_OWN_H
#define MP_OWN_H

#include "backends/own/steps.gen.h"
#include "base/fields.h"
#include "base/time.h"
#include "search/index.h"

/* A task inside its transaction. */
struct mp_txn {
    mp_task *task;
    mp_db *db;
    mp_error *err;

    /* domain.c keeps the last domain that it found the task may read. */
    int64_t known_id;
    char known_name[MP_MAX_DOMAIN_SIZE + 1];
};

typedef json_t *mp_body(mp_txn *txn);

/* Runs `body` in one transaction. What it returns, once committed, is the task's result.
 * It may run again after a wait for a lock, so it keeps nothing outside the database. */
mp_step mp_own_transact(mp_task *task, mp_access access, mp_body *body);

/* The same for a write that removes something: it is answered once that has left the files. */
mp_step mp_own_transact_and_scrub(mp_task *task, mp_body *body);

/* `value`, or if that is NULL because an allocation failed, NULL with the error set. */
json_t *mp_own_made(mp_txn *txn, json_t *value);

/* What four of the steps do, apart from asking an embedder. */
mp_step mp_own_write(mp_task *task);
mp_step mp_own_update(mp_task *task);
mp_step mp_own_search(mp_task *task);
mp_step mp_own_check(mp_task *task);

mp_step mp_own_backup(mp_task *task);

/* Whether a domain's index agrees with its memories. */
bool mp_own_audit_domain(mp_txn *txn, int64_t id, bool *agrees);

/* For `erase`: the revoked keys to the task's domain still hold its name, and their labels. */
bool mp_own_drop_revoked_keys(mp_txn *txn);

#endif

/* The own stores: every operation, written once over the SQL seam. */
#ifndef MP_OWN_H
#define MP_OWN_H

#include "backends/backend.h"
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

mp_step mp_own_write(mp_task *task);
mp_step mp_own_import(mp_task *task);
mp_step mp_own_search(mp_task *task);
mp_step mp_own_list(mp_task *task);
mp_step mp_own_get(mp_task *task);
mp_step mp_own_stats(mp_task *task);
mp_step mp_own_update(mp_task *task);
mp_step mp_own_feedback(mp_task *task);
mp_step mp_own_graph(mp_task *task);
mp_step mp_own_forget(mp_task *task);
mp_step mp_own_erase(mp_task *task);
mp_step mp_own_check(mp_task *task);
mp_step mp_own_reindex(mp_task *task);

/* These wrap four of the above, for a client that may have an embedder. */
mp_step mp_own_write_and_embed(mp_task *task);
mp_step mp_own_update_and_embed(mp_task *task);
mp_step mp_own_embed_and_search(mp_task *task);
mp_step mp_own_probe_and_check(mp_task *task);

/* Whether a domain's index agrees with its memories. */
bool mp_own_audit_domain(mp_txn *txn, int64_t id, bool *agrees);

mp_step mp_own_create_room(mp_task *task);
mp_step mp_own_list_rooms(mp_task *task);
mp_step mp_own_leave_room(mp_task *task);
mp_step mp_own_archive_room(mp_task *task);
mp_step mp_own_list_members(mp_task *task);
mp_step mp_own_remove_member(mp_task *task);
mp_step mp_own_invite(mp_task *task);
mp_step mp_own_join_room(mp_task *task);
mp_step mp_own_list_invites(mp_task *task);
mp_step mp_own_revoke_invite(mp_task *task);
mp_step mp_own_put_secret(mp_task *task);
mp_step mp_own_get_secret(mp_task *task);
mp_step mp_own_delete_secret(mp_task *task);
mp_step mp_own_list_secrets(mp_task *task);
mp_step mp_own_create_key(mp_task *task);
mp_step mp_own_check_key(mp_task *task);
mp_step mp_own_list_keys(mp_task *task);
mp_step mp_own_revoke_key(mp_task *task);
mp_step mp_own_use_approval(mp_task *task);
mp_step mp_own_copy_out(mp_task *task);
mp_step mp_own_copy_in(mp_task *task);
mp_step mp_own_backup(mp_task *task);

/* For `erase`: the revoked keys to the task's domain still hold its name, and their labels. */
bool mp_own_drop_revoked_keys(mp_txn *txn);

#endif

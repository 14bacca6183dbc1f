/* `erase`, which is not answered until the text has left the store's files. */
#include "backends/own/accounts/keys.h"
#include "backends/own/learning/links.h"
#include "backends/own/recall/given.h"
#include "search/vectors/vector_table.h"

/* One small write hides the whole domain. Its rows then go in batches, so that a large erase
 * neither holds up other users nor can be seen half done. */
static json_t *unname_domain(mp_txn *txn)
{
    static const char sql[] = "UPDATE domain SET name = NULL, generation = generation + 1"
                              " WHERE id = $1 RETURNING memories";
    mp_domain domain;
    int64_t count = 0;
    bool ok = mp_domain_find(txn, txn->task->domain, MP_TO_CLOSE, &domain) &&
              mp_own_drop_revoked_keys(txn) && mp_given_drop(txn, NULL) &&
              mp_db_int(txn->db, MP_SQL(sql, mp_int(domain.id)), &count, txn->err);
    return ok ? mp_own_made(txn, json_pack("{s:I}", "erased", (json_int_t)count)) : NULL;
}

/* Takes any nameless domain, so that an erase also finishes those that a crash cut short. */
static bool purge_batch(mp_txn *txn, bool *done)
{
    static const char find_domain[] = "SELECT min(id) FROM domain WHERE name IS NULL";
    static const char find_batch[] = "SELECT max(seq) FROM (SELECT seq FROM memory"
                                     " WHERE domain_id = $1 ORDER BY seq LIMIT 1000) batch";
    static const char drop_batch[] = "DELETE FROM memory WHERE domain_id = $1 AND seq <= $2";
    static const char *const drop_rest[] = {
        (MP_DELETE_SOME("source", "seq, place", "1 DESC, 2 DESC")),
        (MP_DELETE_SOME("batch", "first_seq", "1 DESC")),
        (MP_DELETE_SOME("trail", "thread, number", "1 DESC, 2 DESC")),
    };
    static const char drop_domain[] = "DELETE FROM domain WHERE id = $1";
    /* Two who deleted the same batch would each think that the other's rows were the last. */
    static const char lock_domain[] = "UPDATE domain SET generation = generation + 1 WHERE id = $1";
    int64_t id = 0;
    int64_t last = -1;
    bool is_gone = false;
    if (!mp_db_int(txn->db, MP_SQL_PLAIN(find_domain), &id, txn->err) ||
        !mp_db_run(txn->db, MP_SQL(lock_domain, mp_int(id)), txn->err) ||
        !mp_db_int(txn->db, MP_SQL(find_batch, mp_int(id)), &last, txn->err))
        return false;
    *done = id == 0;
    if (*done)
        return true;
    if (last >= 0)
        return mp_db_run(txn->db, MP_SQL(drop_batch, mp_int(id), mp_int(last)), txn->err);
    return mp_index_purge(txn->db, id, &is_gone, txn->err) &&
           (!is_gone || mp_vectors_purge(txn->db, id, 0, &is_gone, txn->err)) &&
           (!is_gone || mp_links_purge(txn, id, &is_gone)) &&
           (!is_gone ||
            mp_db_delete_some(txn->db, drop_rest, MP_COUNT(drop_rest), id, &is_gone, txn->err)) &&
           (!is_gone || mp_db_run(txn->db, MP_SQL(drop_domain, mp_int(id)), txn->err));
}

static json_t *purge(mp_txn *txn)
{
    bool done = false;
    if (!purge_batch(txn, &done))
        return NULL;
    if (done)
        txn->task->phase = MP_SCRUBBING;
    return json_incref(txn->task->result);
}

mp_step mp_own_erase(mp_task *task)
{
    return mp_own_transact_purge_and_scrub(task, unname_domain, purge);
}

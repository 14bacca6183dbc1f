/* `forget` and `erase`. Neither is answered until the text has left the store's files. */
#include "backends/own/accounts/keys.h"
#include "backends/own/learning/rating.h"
#include "backends/own/memories/memories.h"
#include "backends/own/rows/domain.h"
#include "backends/own/rows/history.h"
#include "base/array.h"
#include "search/vectors/vector_table.h"

static json_t *erased(mp_txn *txn, int64_t count)
{
    return mp_own_made(txn, json_pack("{s:I}", "erased", (json_int_t)count));
}

bool mp_row_unindex(mp_txn *txn, mp_row_key key, const json_t *memory)
{
    mp_document document = mp_row_document(key.seq, memory);
    mp_indexer *indexer = mp_indexer_new(txn->db, key.domain_id, txn->err);
    bool ok = indexer && mp_indexer_remove(indexer, &document, txn->err) &&
              mp_indexer_flush(indexer, txn->err) &&
              (!document.concepts || mp_links_remove(txn, key));
    mp_indexer_free(indexer);
    return ok;
}

/* Adds to `versions` the memories that it replaced. */
static bool remove_row(mp_txn *txn, mp_row_key key, mp_buf *versions)
{
    static const char sql[] = "DELETE FROM memory WHERE domain_id = $1 AND seq = $2";
    mp_domain domain = {0};
    json_t *memory = mp_row_load(txn, key);
    bool ok = memory && mp_domain_lock(txn, mp_json_text(memory, "domain"), &domain) &&
              mp_domain_may_change(txn, &domain, memory);
    domain.memories--;
    ok = ok && mp_row_unindex(txn, key, memory) &&
         mp_vectors_remove(txn->db, key.domain_id, key.seq, txn->err) &&
         (!domain.is_rated || mp_ratings_drop(txn, key)) && mp_domain_save(txn, &domain) &&
         mp_db_run(txn->db, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq)), txn->err) &&
         mp_history_list_replaced(txn, &domain, memory, versions);
    json_decref(memory);
    return ok;
}

/* One that was also named has gone already. */
static bool remove_versions(mp_txn *txn, mp_buf *versions)
{
    static const char sql[] = "SELECT 1 FROM memory WHERE domain_id = $1 AND seq = $2";
    for (size_t i = 0; i < MP_LENGTH(mp_row_key, *versions); i++) {
        mp_row_key key = MP_ITEMS(mp_row_key, *versions)[i];
        int64_t exists = 0;
        if (!mp_db_may_continue(txn->db, txn->err) ||
            !mp_db_int(txn->db, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq)), &exists,
                       txn->err) ||
            (exists && !remove_row(txn, key, versions)))
            return false;
    }
    return true;
}

static json_t *remove_by_ids(mp_txn *txn)
{
    const json_t *ids = json_object_get(txn->task->args, "ids");
    mp_buf versions = {0};
    int64_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(ids); i++) {
        mp_id id;
        mp_row_key key;
        if (!mp_id_parse(json_string_value(json_array_get(ids, i)), &id))
            continue;
        ok = mp_row_find(txn, txn->task->domain, id, &key) &&
             (!key.domain_id || remove_row(txn, key, &versions));
        count += key.domain_id != 0;
    }
    ok = ok && remove_versions(txn, &versions);
    mp_buf_free(&versions);
    return ok ? erased(txn, count) : NULL;
}

/* One small write hides the whole domain. Its rows then go in batches, so that a large erase
 * neither holds up other users nor can be seen half done. */
static json_t *unname_domain(mp_txn *txn)
{
    static const char sql[] = "UPDATE domain SET name = NULL, generation = generation + 1"
                              " WHERE id = $1 RETURNING memories";
    mp_domain domain;
    int64_t count = 0;
    bool ok = mp_domain_find(txn, txn->task->domain, MP_TO_CLOSE, &domain) &&
              mp_own_drop_revoked_keys(txn) &&
              mp_db_int(txn->db, MP_SQL(sql, mp_int(domain.id)), &count, txn->err);
    return ok ? erased(txn, count) : NULL;
}

/* Takes any nameless domain, so that an erase also finishes those that a crash cut short. */
static bool purge_batch(mp_txn *txn, bool *done)
{
    static const char find_domain[] = "SELECT min(id) FROM domain WHERE name IS NULL";
    static const char find_batch[] = "SELECT max(seq) FROM (SELECT seq FROM memory"
                                     " WHERE domain_id = $1 ORDER BY seq LIMIT 1000) batch";
    static const char drop_batch[] = "DELETE FROM memory WHERE domain_id = $1 AND seq <= $2";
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

mp_step mp_own_forget(mp_task *task)
{
    return mp_own_transact_and_scrub(task, remove_by_ids);
}

mp_step mp_own_erase(mp_task *task)
{
    return mp_own_transact_purge_and_scrub(task, unname_domain, purge);
}

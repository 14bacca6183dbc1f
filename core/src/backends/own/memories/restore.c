/* `restore`: an earlier version supersedes the live one. Nothing is lost, so it can be undone. */
#include "backends/own/rows/history.h"

static bool displace(mp_txn *txn, const mp_domain *domain, mp_row_key key, mp_id id)
{
    json_t *memory = mp_row_load(txn, key);
    bool ok = memory && mp_domain_may_change(txn, domain, memory) && mp_history_mark(txn, key, id);
    json_decref(memory);
    return ok;
}

/* Of its successors that have not expired, the last is the live one, unless an import has made a
 * cycle or named one that is not there. */
static bool displace_live_version(mp_txn *txn, const mp_domain *domain, const json_t *memory,
                                  mp_id id)
{
    json_t *seen = mp_own_made(txn, json_object());
    json_t *version = json_incref((json_t *)memory);
    mp_row_key key = {0};
    bool ok = seen != NULL;
    for (mp_id next; ok && mp_id_parse(mp_json_text(version, "superseded_by"), &next);) {
        bool is_cycle = json_object_get(seen, mp_id_format(next).text) != NULL;
        ok = (mp_json_put(seen, mp_id_format(next).text, json_true()) || mp_no_memory(txn->err)) &&
             mp_db_may_continue(txn->db, txn->err) &&
             mp_row_find(txn, mp_json_text(memory, "domain"), next, &key);
        json_decref(version);
        key.domain_id = is_cycle ? 0 : key.domain_id;
        version = ok && key.domain_id ? mp_row_load(txn, key) : NULL;
        ok = ok && (version || !key.domain_id);
    }
    json_decref(version);
    json_decref(seen);
    return ok && (!key.domain_id || displace(txn, domain, key, id));
}

/* The same fact may have been written anew while this one was history. */
static bool displace_twin(mp_txn *txn, const mp_domain *domain, const json_t *memory, mp_id id)
{
    static const char sql[] = "SELECT seq" MP_WITH_SAME_TEXT;
    mp_row_key twin = {domain->id, -1};
    mp_id fingerprint;
    return !mp_row_is_fact(memory) ||
           (mp_row_fingerprint(memory, &fingerprint, txn->err) &&
            mp_db_int(txn->db,
                      MP_SQL(sql, mp_int(domain->id), mp_blob(&fingerprint, sizeof fingerprint)),
                      &twin.seq, txn->err) &&
            (twin.seq < 0 || displace(txn, domain, twin, id)));
}

static json_t *restore(mp_txn *txn)
{
    mp_row_key key;
    mp_domain domain;
    mp_id id;
    json_t *memory = mp_row_require(txn, &key);
    bool ok = memory && mp_domain_lock(txn, mp_json_text(memory, "domain"), &domain) &&
              mp_domain_may_change(txn, &domain, memory);
    if (ok && mp_memory_is_superseded(memory) && mp_id_parse(mp_json_text(memory, "id"), &id))
        ok = displace_live_version(txn, &domain, memory, id) &&
             displace_twin(txn, &domain, memory, id) && mp_history_unmark(txn, key);
    json_decref(memory);
    return ok ? mp_row_load(txn, key) : NULL;
}

mp_step mp_own_restore(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, restore);
}

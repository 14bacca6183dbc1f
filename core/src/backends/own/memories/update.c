/* `update`: changes a memory where it stands, keeping its id, its place and its ratings. */
#include "backends/own/facts/source.h"
#include "backends/own/learning/links.h"
#include "backends/own/memories/memories.h"
#include "backends/own/rows/find.h"
#include "search/vectors/vector_table.h"

static bool check_distinct(mp_txn *txn, mp_row_key key, const mp_id *fingerprint)
{
    static const char sql[] =
        "SELECT id" MP_WITH_SAME_TEXT " AND seq + 0 <> $3 AND " MP_UNEXPIRED("memory", "$4", "$5");
    mp_sql query = MP_SQL(sql, mp_int(key.domain_id), mp_blob(fingerprint, sizeof *fingerprint),
                          mp_int(key.seq), MP_EXPIRY(txn));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    mp_id other;
    bool ok = true;
    if (mp_rows_next(&rows) && rows.column[0].size == sizeof other) {
        memcpy(&other, rows.column[0].data, sizeof other);
        ok = mp_fail(txn->err, MP_CONFLICT,
                     "memory %s already says that; forget this one, or word it differently",
                     mp_id_format(other).text);
    }
    return mp_rows_end(&rows) && ok;
}

/* Vectors that still hold are kept, since this client may be unable to make them again. */
static bool unindex(mp_txn *txn, mp_row_key key, const json_t *old, const json_t *memory)
{
    bool is_stale = !mp_json_agree_on(old, memory, "content") ||
                    !mp_json_agree_on(old, memory, "speaker") || mp_memory_is_hidden(memory);
    mp_document document = mp_row_document(key.seq, old);
    mp_indexer *indexer = mp_indexer_new(txn->db, key.domain_id, txn->err);
    bool ok = indexer && mp_indexer_remove(indexer, &document, txn->err) &&
              mp_indexer_flush(indexer, txn->err) &&
              (!document.concepts || mp_links_remove(txn, key)) &&
              (!is_stale || mp_vectors_remove(txn->db, key.domain_id, key.seq, txn->err));
    mp_indexer_free(indexer);
    return ok;
}

/* A fact in other words is no longer the extractor's. */
static bool follow_with_sources(mp_txn *txn, mp_row_key key, const json_t *old,
                                const json_t *memory)
{
    if (mp_memory_is_fact(old) &&
        (!mp_memory_is_fact(memory) || (mp_memory_is_hidden(memory) && !mp_memory_is_hidden(old))))
        return mp_sources_drop(txn, key);
    if (mp_json_agree_on(old, memory, "content"))
        return true;
    if (mp_memory_is_turn(old))
        return mp_sources_prune(txn, key.domain_id, mp_row_id(old),
                                mp_json_text(memory, "content"));
    return !json_object_get(old, "source") || mp_source_release(txn, key);
}

bool mp_own_rewrite(mp_txn *txn, mp_row_key key, const json_t *old, const json_t *memory)
{
    mp_id hash;
    const mp_id *fingerprint = mp_row_is_fact(memory) ? &hash : NULL;
    if ((fingerprint && (!mp_row_fingerprint(memory, &hash, txn->err) ||
                         (!mp_memory_is_superseded(memory) && !check_distinct(txn, key, &hash)))) ||
        !unindex(txn, key, old, memory))
        return false;
    mp_document document = mp_row_document(key.seq, memory);
    mp_indexer *indexer = mp_indexer_new(txn->db, key.domain_id, txn->err);
    bool ok = indexer && mp_row_replace(txn, key, fingerprint, memory) &&
              mp_domain_add_bytes(txn, key.domain_id, mp_row_size(memory) - mp_row_size(old)) &&
              mp_indexer_add(indexer, &document, txn->err) && mp_indexer_flush(indexer, txn->err) &&
              mp_links_add(txn, key, document.concepts) &&
              follow_with_sources(txn, key, old, memory);
    mp_indexer_free(indexer);
    txn->task->has_overwritten = true;
    return ok;
}

/* `max_bytes` binds what a caller changes. It must not stop a `forget` from editing a turn. */
static bool rewrite_if_room(mp_txn *txn, mp_domain *domain, mp_row_key key, const json_t *old,
                            const json_t *memory)
{
    int64_t growth = mp_row_size(memory) - mp_row_size(old);
    if (!mp_domain_check_growth(txn, domain, growth))
        return false;
    domain->bytes += growth;
    return mp_own_rewrite(txn, key, old, memory);
}

/* A caller who gives a `timestamp` has said what date it is to show. */
static bool date_change(const mp_txn *txn, json_t *memory, const json_t *given)
{
    if (json_object_get(given, "timestamp")) {
        json_object_del(memory, "date_only");
        json_object_del(memory, "updated_at");
        return true;
    }
    return mp_json_put_text(memory, "updated_at", mp_time_format(txn->task->now).text);
}

bool mp_own_replace(mp_txn *txn, mp_domain *domain, mp_row_key key, const json_t *old,
                    const json_t *memory)
{
    json_t *whole = mp_json_shallow_copy((json_t *)memory);
    bool ok = whole && date_change(txn, whole, memory) &&
              (json_object_get(memory, "timestamp") ||
               (mp_json_carry(whole, "timestamp", old, "timestamp") &&
                mp_json_carry(whole, "date_only", old, "date_only")));
    mp_time expiry = mp_expiry_of(txn->task, whole);
    ok = ok &&
         (expiry == MP_NEVER || mp_json_put_text(whole, "expires_at", mp_time_format(expiry).text));
    ok = (ok || mp_no_memory(txn->err)) && rewrite_if_room(txn, domain, key, old, whole);
    json_decref(whole);
    return ok;
}

static bool apply_changes(mp_txn *txn, json_t *memory, json_t *changes)
{
    if (!mp_memory_is_document(memory))
        json_object_del(memory, "kind"); /* It follows from the speaker. */
    for (void *it = json_object_iter(changes); it; it = json_object_iter_next(changes, it)) {
        json_t *value = json_object_iter_value(it);
        if (json_is_null(value))
            json_object_del(memory, json_object_iter_key(it));
        else if (!mp_json_put(memory, json_object_iter_key(it), json_incref(value)))
            return mp_no_memory(txn->err);
    }
    return (date_change(txn, memory, changes) || mp_no_memory(txn->err)) &&
           mp_memory_check_kind(memory, txn->err);
}

static bool change(mp_txn *txn, mp_domain *domain, mp_row_key key, json_t *old, json_t *changes)
{
    static const char sql[] = "UPDATE memory SET expires_at = $3 WHERE domain_id = $1 AND seq = $2";
    /* A sliding expiry does this at every read, and it is no change to what the memory says. */
    if (json_object_size(changes) == 1 && json_object_get(changes, "expires_at"))
        return mp_db_run(txn->db,
                         MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq),
                                mp_expiry_value(mp_json_time(changes, "expires_at", MP_NEVER))),
                         txn->err);
    json_t *memory = mp_own_made(txn, mp_json_shallow_copy(old));
    bool ok = memory && apply_changes(txn, memory, changes) &&
              rewrite_if_room(txn, domain, key, old, memory);
    json_decref(memory);
    return ok;
}

static json_t *update(mp_txn *txn)
{
    mp_row_key key;
    mp_domain domain;
    json_t *old = mp_row_require(txn, &key);
    bool ok = old && mp_domain_lock(txn, mp_json_text(old, "domain"), &domain) &&
              mp_domain_may_change(txn, &domain, old) && mp_row_check_etag(txn, old) &&
              change(txn, &domain, key, old, json_object_get(txn->task->args, "changes"));
    json_decref(old);
    return ok ? mp_row_answer(txn, key) : NULL;
}

mp_step mp_own_update(mp_task *task)
{
    return mp_own_transact_and_scrub_if_overwritten(task, update);
}

/* `update`: changes a memory where it stands, keeping its id, its place and its ratings. */
#include "backends/own/learning/links.h"
#include "backends/own/memories/memories.h"
#include "search/vectors/vector_table.h"

static bool check_distinct(mp_txn *txn, mp_row_key key, const mp_id *fingerprint)
{
    static const char sql[] = "SELECT id" MP_WITH_SAME_TEXT " AND seq + 0 <> $3";
    mp_sql query = MP_SQL(sql, mp_int(key.domain_id), mp_blob(fingerprint, sizeof *fingerprint),
                          mp_int(key.seq));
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

static bool changes_field(const mp_txn *txn, const json_t *memory, const char *field)
{
    const json_t *value = json_object_get(json_object_get(txn->task->args, "changes"), field);
    return value && !json_equal(value, json_object_get(memory, field));
}

/* Vectors that still hold are kept, since this client may be unable to make them again. */
static bool drop_stale_vectors(mp_txn *txn, mp_row_key key, const json_t *memory)
{
    bool is_stale = changes_field(txn, memory, "content") || changes_field(txn, memory, "speaker");
    return !is_stale || mp_vectors_remove(txn->db, key.domain_id, key.seq, txn->err);
}

static bool apply_changes(mp_txn *txn, json_t *memory)
{
    json_t *changes = json_object_get(txn->task->args, "changes");
    if (json_object_update(memory, changes) != 0)
        return mp_no_memory(txn->err);
    if (json_is_null(json_object_get(memory, "label")))
        json_object_del(memory, "label");
    return true;
}

static bool store(mp_txn *txn, mp_row_key key, const json_t *memory)
{
    mp_id print;
    const mp_id *fingerprint = mp_row_is_fact(memory) ? &print : NULL;
    if (fingerprint && (!mp_row_fingerprint(memory, &print, txn->err) ||
                        (!mp_memory_is_superseded(memory) && !check_distinct(txn, key, &print))))
        return false;
    mp_document document = mp_row_document(key.seq, memory);
    mp_indexer *indexer = mp_indexer_new(txn->db, key.domain_id, txn->err);
    bool ok = indexer && mp_row_replace(txn, key, fingerprint, memory) &&
              mp_indexer_add(indexer, &document, txn->err) && mp_indexer_flush(indexer, txn->err) &&
              mp_links_add(txn, key, document.concepts);
    mp_indexer_free(indexer);
    return ok;
}

static json_t *update(mp_txn *txn)
{
    mp_row_key key;
    mp_domain domain;
    json_t *memory = mp_row_require(txn, &key) ? mp_row_load(txn, key) : NULL;
    bool ok = memory && mp_domain_lock(txn, mp_json_text(memory, "domain"), &domain) &&
              mp_domain_may_change(txn, &domain, memory) && mp_row_unindex(txn, key, memory) &&
              drop_stale_vectors(txn, key, memory) && apply_changes(txn, memory) &&
              store(txn, key, memory);
    json_decref(memory);
    return ok ? mp_row_load(txn, key) : NULL;
}

mp_step mp_own_update(mp_task *task)
{
    return mp_own_transact_and_scrub(task, update);
}

#include "backends/own/memories/removal.h"

#include "backends/own/learning/rating.h"
#include "backends/own/rows/history.h"
#include "base/array.h"
#include "search/vectors/vector_table.h"

static bool delete_row(mp_removal *removal, mp_row_key key, const json_t *memory)
{
    static const char sql[] = "DELETE FROM memory WHERE domain_id = $1 AND seq = $2";
    mp_txn *txn = removal->txn;
    mp_document document = mp_row_document(key.seq, memory);
    if (!removal->indexer)
        removal->indexer = mp_indexer_new(txn->db, key.domain_id, txn->err);
    removal->domain->memories--;
    removal->chars += strlen(document.content);
    return removal->indexer && mp_db_may_continue(txn->db, txn->err) &&
           mp_indexer_remove(removal->indexer, &document, txn->err) &&
           (!document.concepts || mp_links_remove(txn, key)) &&
           mp_vectors_remove(txn->db, key.domain_id, key.seq, txn->err) &&
           (!removal->domain->is_rated || mp_ratings_drop(txn, key)) &&
           mp_db_run(txn->db, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq)), txn->err);
}

static bool forget(mp_removal *removal, mp_row_key key, const json_t *memory)
{
    return delete_row(removal, key, memory) &&
           mp_history_list_replaced(removal->txn, removal->domain, memory, &removal->versions);
}

bool mp_removal_add(mp_removal *removal, mp_row_key key, const json_t *memory)
{
    if (!mp_row_is_expired(removal->txn->task, memory))
        return forget(removal, key, memory);
    return delete_row(removal, key, memory) &&
           mp_history_step_aside(removal->txn, key.domain_id, memory);
}

/* One that was also named has gone already. */
static bool forget_version(mp_removal *removal, mp_row_key key)
{
    static const char sql[] = "SELECT 1 FROM memory WHERE domain_id = $1 AND seq = $2";
    mp_txn *txn = removal->txn;
    int64_t exists = 0;
    if (!mp_db_int(txn->db, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq)), &exists, txn->err))
        return false;
    json_t *memory = exists ? mp_row_load(txn, key) : NULL;
    bool ok = !exists || (memory && forget(removal, key, memory));
    json_decref(memory);
    return ok;
}

bool mp_removal_end(mp_removal *removal, bool ok)
{
    mp_txn *txn = removal->txn;
    mp_db_forget_expected(txn->db);
    for (size_t i = 0; ok && i < MP_LENGTH(mp_row_key, removal->versions); i++)
        ok = forget_version(removal, MP_ITEMS(mp_row_key, removal->versions)[i]);
    if (ok && removal->indexer)
        ok = mp_indexer_flush(removal->indexer, txn->err) && mp_domain_save(txn, removal->domain);
    mp_indexer_free(removal->indexer);
    mp_buf_free(&removal->versions);
    return ok;
}

/* Stops early past `most_chars`, and sets `*done` to how many went. */
static bool remove_some(mp_txn *txn, mp_domain *domain, const int64_t *seqs, size_t count,
                        size_t most_chars, size_t *done)
{
    mp_removal removal = {txn, .domain = domain};
    bool ok = true;
    for (*done = 0; ok && *done < count && removal.chars < most_chars; ++*done) {
        mp_row_key key = {domain->id, seqs[*done]};
        mp_row_expect_some(txn, domain->id, seqs, count, *done);
        json_t *memory = mp_row_load(txn, key);
        ok = memory && mp_removal_add(&removal, key, memory);
        json_decref(memory);
    }
    return mp_removal_end(&removal, ok);
}

bool mp_remove_rows(mp_txn *txn, mp_domain *domain, const int64_t *seqs, size_t count)
{
    size_t done = 0;
    return remove_some(txn, domain, seqs, count, SIZE_MAX, &done);
}

bool mp_remove_expired(mp_txn *txn, mp_domain *domain, size_t most)
{
    static const char sql[] = MP_EXPIRED_IN("$1", "$2", "$3") " LIMIT $4";
    mp_buf seqs = {0};
    size_t done = 0;
    bool ok = mp_row_list_seqs(
        txn, MP_SQL(sql, mp_int(domain->id), MP_EXPIRY(txn), mp_int((int64_t)most + 1)), &seqs);
    size_t count = MP_LENGTH(int64_t, seqs);
    ok = ok && remove_some(txn, domain, MP_ITEMS(int64_t, seqs), count < most ? count : most,
                           MP_REMOVAL_CHARS, &done);
    domain->has_expired = done < count;
    mp_buf_free(&seqs);
    return ok;
}

/* A migration's last step: gives an emptied index every memory, and counts its bytes, as a write
 * would. */
#include "backends/own/memories/migrate.h"

#include "backends/own/rows/row.h"

/* A batch ends at this much work, counted in bytes of text: a tenth of a second, or so. */
enum { WORK_OF_A_BATCH = 1 << 20, WORK_OF_A_MEMORY = 200, WORK_OF_A_DOMAIN = 4000 };

typedef struct {
    mp_txn *txn;
    mp_migration *migration;
    mp_indexer *indexer; /* Of the migration's domain, or NULL. */
    int64_t bytes;       /* Of what that has been given. */
    size_t work;
} batch;

/* What is left of an erased domain is passed over. */
static bool next_keys(const batch *b, mp_row_key keys[MP_MAX_STRIDE], size_t *count)
{
    static const char sql[] =
        "SELECT domain_id, seq FROM memory m WHERE (domain_id, seq) > ($1, $2)"
        " AND (SELECT name FROM domain d WHERE d.id = m.domain_id) IS NOT NULL"
        " ORDER BY domain_id, seq LIMIT $3";
    mp_sql query = MP_SQL(sql, mp_int(b->migration->domain_id), mp_int(b->migration->seq),
                          mp_int(MP_MAX_STRIDE));
    mp_rows rows = mp_db_query(b->txn->db, query, b->txn->err);
    for (*count = 0; *count < MP_MAX_STRIDE && mp_rows_next(&rows); ++*count) {
        keys[*count] = (mp_row_key){rows.column[0].number, rows.column[1].number};
        mp_row_expect(b->txn, keys[*count]);
    }
    return mp_rows_end(&rows);
}

static bool end_domain(batch *b)
{
    bool ok = !b->indexer || (mp_indexer_flush(b->indexer, b->txn->err) &&
                              mp_domain_add_bytes(b->txn, b->migration->domain_id, b->bytes));
    mp_indexer_free(b->indexer);
    b->indexer = NULL;
    b->bytes = 0;
    return ok;
}

static bool begin_domain(batch *b, int64_t domain_id)
{
    if (end_domain(b))
        b->indexer = mp_indexer_new(b->txn->db, domain_id, b->txn->err);
    b->work += WORK_OF_A_DOMAIN;
    return b->indexer != NULL;
}

static bool index_memory(batch *b, mp_row_key key)
{
    mp_txn *txn = b->txn;
    if ((!b->indexer || key.domain_id != b->migration->domain_id) &&
        !begin_domain(b, key.domain_id))
        return false;
    b->migration->domain_id = key.domain_id;
    b->migration->seq = key.seq;
    b->migration->position++;
    b->work += WORK_OF_A_MEMORY;
    json_t *memory = mp_row_load(txn, key);
    /* One damaged row must not keep everyone from the rest. It is for `check` to report. */
    if (!memory)
        return txn->err->code == MP_STORE_CORRUPT;
    mp_document document = mp_row_document(key.seq, memory);
    b->work += strlen(document.content);
    b->bytes += mp_row_size(memory);
    bool ok = mp_indexer_add(b->indexer, &document, txn->err);
    json_decref(memory);
    return ok;
}

bool mp_own_index_for_migration(mp_migration *migration, bool *is_done)
{
    batch b = {migration->context, .migration = migration};
    bool ok = true;
    while (ok && !*is_done && b.work < WORK_OF_A_BATCH) {
        mp_row_key keys[MP_MAX_STRIDE];
        size_t count = 0;
        ok = next_keys(&b, keys, &count);
        *is_done = !count;
        for (size_t i = 0; ok && i < count && b.work < WORK_OF_A_BATCH; i++)
            ok = index_memory(&b, keys[i]);
    }
    ok = ok && end_domain(&b);
    mp_indexer_free(b.indexer);
    mp_db_forget_expected(b.txn->db);
    return ok;
}

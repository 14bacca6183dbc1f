#include "backends/own/transaction/nonce.h"

#include "backends/own/transaction/table.h"

#define LIFETIME MP_DAY

mp_id mp_nonce_hash(const mp_task *task, const char *domain, const char *token)
{
    const char *parts[] = {task->target->account, domain, token};
    mp_id hash = {{0}};
    for (size_t i = 0; i < MP_COUNT(parts); i++)
        hash = mp_id_derive_text(hash, parts[i]);
    return hash;
}

static const char find_sql[] = "SELECT outcome FROM nonce WHERE hash = $1 AND expires_at > $2";
#define FIND(txn, hash) MP_SQL(find_sql, mp_blob(&(hash), sizeof(hash)), mp_int((txn)->task->now))

void mp_nonce_expect(mp_txn *txn, mp_id hash)
{
    mp_db_expect(txn->db, FIND(txn, hash));
}

bool mp_nonce_find(mp_txn *txn, mp_id hash, json_t **outcome)
{
    static const mp_column columns[] = {{"outcome", .form = MP_AS_JSON}, {0}};
    mp_sql query = FIND(txn, hash);
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool is_used = mp_rows_next(&rows);
    json_t *row = is_used ? mp_table_row(&rows, columns) : NULL;
    *outcome = json_incref(json_object_get(row, "outcome"));
    json_decref(row);
    return mp_rows_end(&rows) && (!is_used || *outcome);
}

/* Each use clears away more than it adds, so the table needs no other upkeep. */
bool mp_nonce_save(mp_txn *txn, mp_id hash, const json_t *outcome)
{
#define SWEEP                                                                                      \
    "DELETE FROM nonce WHERE hash IN (SELECT hash FROM nonce"                                      \
    " WHERE expires_at <= $1 ORDER BY expires_at LIMIT 8"
    /* Writers of all domains would queue for the same oldest rows. */
    const char *sweep = txn->db->driver->remote ? SWEEP " FOR UPDATE SKIP LOCKED)" : SWEEP ")";
    static const char save[] = "INSERT INTO nonce (hash, expires_at, outcome) VALUES ($1, $2, $3)"
                               " ON CONFLICT (hash) DO UPDATE SET expires_at = $2, outcome = $3";
    mp_time now = txn->task->now;
    mp_buf text = {0};
    mp_json_dump(&text, outcome);
    bool ok = (!text.failed || mp_no_memory(txn->err)) &&
              mp_db_run(txn->db, MP_SQL(sweep, mp_int(now)), txn->err) &&
              mp_db_run(txn->db,
                        MP_SQL(save, mp_blob(&hash, sizeof hash), mp_int(now + LIFETIME),
                               mp_text(text.data)),
                        txn->err);
    mp_buf_free(&text);
    return ok;
}

/* It is filed under a name that no domain can have. */
static json_t *use_approval(mp_txn *txn)
{
    mp_id hash = mp_nonce_hash(txn->task, "", mp_json_text(txn->task->args, "token"));
    json_t *earlier = NULL;
    json_t *result = mp_own_made(txn, json_object());
    bool ok = result && mp_nonce_find(txn, hash, &earlier) &&
              (!earlier ||
               mp_fail(txn->err, MP_CONFLICT, "that approval has been used; ask the user again")) &&
              mp_nonce_save(txn, hash, result);
    json_decref(earlier);
    return mp_json_keep_if(ok, result);
}

mp_step mp_own_use_approval(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, use_approval);
}

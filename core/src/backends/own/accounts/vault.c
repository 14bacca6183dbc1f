/* The vault. Its table is apart from the memories, so no search, list or export can reach it. */
#include <sodium.h>

#include "backends/own/accounts/member.h"
#include "backends/own/accounts/seal.h"
#include "backends/own/transaction/table.h"

#define OF_ACCOUNT "account_id = (SELECT id FROM account WHERE name = $1)"

static mp_sealing sealing_of(const mp_task *task)
{
    return (mp_sealing){task->target->vault_key, task->target->account,
                        mp_json_text(task->args, "alias")};
}

static bool has_key(const mp_task *task)
{
    return task->target->vault_key ||
           mp_fail(task->err, MP_MISSING_KEY,
                   "the vault needs a key; set MEMPIN_VAULT_KEY, or pass `vault_key`");
}

static json_t *put(mp_txn *txn)
{
    static const char sql[] =
        "INSERT INTO secret (account_id, alias, context, concepts, created_at, sealed)"
        " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (account_id, alias)"
        " DO UPDATE SET context = $3, concepts = $4, created_at = $5, sealed = $6";
    const mp_task *task = txn->task;
    const char *alias = mp_json_text(task->args, "alias");
    const char *context = mp_json_text(task->args, "context");
    const json_t *concepts = json_object_get(task->args, "concepts");
    mp_buf list = {0};
    int64_t account = 0;
    if (concepts)
        mp_json_dump(&list, concepts);
    bool ok =
        (!list.failed || mp_no_memory(txn->err)) && mp_account_ensure(txn, &account) &&
        mp_db_run(txn->db,
                  MP_SQL(sql, mp_int(account), mp_text(alias), mp_text(context ? context : ""),
                         mp_text(concepts ? list.data : "[]"), mp_int(task->now),
                         mp_blob(json_string_value(task->state), json_string_length(task->state))),
                  txn->err);
    mp_buf_free(&list);
    return ok ? mp_own_made(txn, json_pack("{s:s}", "alias", alias)) : NULL;
}

/* Sealed before the write lock is taken, since stretching a passphrase is slow by design. */
static bool seal_once(mp_task *task)
{
    if (task->state)
        return true;
    mp_buf sealed = {0};
    bool ok = has_key(task) &&
              mp_seal(sealing_of(task), mp_json_text(task->args, "value"), &sealed, task->err);
    if (ok)
        task->state = json_stringn_nocheck(sealed.data, sealed.size);
    mp_buf_free(&sealed);
    return ok && (task->state || mp_no_memory(task->err));
}

mp_step mp_own_put_secret(mp_task *task)
{
    return seal_once(task) ? mp_own_transact_and_scrub(task, put) : MP_STEP_FAILED;
}

static json_t *get(mp_txn *txn)
{
    static const char sql[] = "SELECT sealed FROM secret WHERE " OF_ACCOUNT " AND alias = $2";
    mp_sealing sealing = sealing_of(txn->task);
    mp_sql query = MP_SQL(sql, mp_text(sealing.account), mp_text(sealing.alias));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    mp_buf value = {0};
    json_t *result = NULL;
    if (!mp_rows_next(&rows)) {
        if (!rows.failed)
            mp_error_set(txn->err, MP_NOT_FOUND, "no secret has that `alias`");
    } else if (mp_unseal(sealing, rows.column[0].data, rows.column[0].size, &value, txn->err)) {
        result = mp_own_made(
            txn, json_pack("{s:s,s:o}", "alias", sealing.alias, "value", mp_json_from_buf(&value)));
    }
    mp_rows_end(&rows);
    if (value.data)
        sodium_memzero(value.data, value.size);
    mp_buf_free(&value);
    return result;
}

mp_step mp_own_get_secret(mp_task *task)
{
    return has_key(task) ? mp_own_transact(task, MP_READING, get) : MP_STEP_FAILED;
}

static json_t *delete_secret(mp_txn *txn)
{
    static const char sql[] = "DELETE FROM secret WHERE " OF_ACCOUNT " AND alias = $2 RETURNING 1";
    mp_sealing names = sealing_of(txn->task);
    int64_t erased = 0;
    if (!mp_db_int(txn->db, MP_SQL(sql, mp_text(names.account), mp_text(names.alias)), &erased,
                   txn->err))
        return NULL;
    return mp_own_made(txn, json_pack("{s:I}", "erased", (json_int_t)erased));
}

mp_step mp_own_delete_secret(mp_task *task)
{
    return mp_own_transact_and_scrub(task, delete_secret);
}

static json_t *list_secrets(mp_txn *txn)
{
    static const char sql[] =
        "SELECT alias, context, concepts FROM secret WHERE " OF_ACCOUNT " ORDER BY alias";
    static const mp_column columns[] = {
        {.key = "alias"},
        {.key = "context"},
        {"concepts", .form = MP_AS_JSON},
        {0},
    };
    return mp_table_list(txn, "secrets", MP_SQL(sql, mp_text(txn->task->target->account)), columns);
}

mp_step mp_own_list_secrets(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list_secrets);
}

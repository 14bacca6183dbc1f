/* Keys for a server's callers. A key is shown once, and only its hash is kept. */
#include "backends/own/accounts/keys.h"
#include "backends/own/accounts/credential.h"
#include "backends/own/accounts/member.h"
#include "backends/own/transaction/table.h"

/* The keys, as `k`, of every account if $1 is 1 or else of the account $2, inside the pin $3. */
#define KEYS_IN_REACH                                                                              \
    "access_key k JOIN account a ON a.id = k.account_id WHERE ($1 = 1 OR a.name = $2)"             \
    " AND (CAST($3 AS TEXT) IS NULL OR k.domain = $3)"
#define REACH_OF(task)                                                                             \
    mp_int(mp_json_flag((task)->args, "all_accounts")), mp_text((task)->target->account),          \
        mp_text((task)->domain)

/* A hosted backend has no accounts, so only the domain keeps two of them apart there. */
static bool check_exclusive(mp_txn *txn, const char *account, const char *domain)
{
    static const char sql[] = "SELECT 1 FROM claim c JOIN account a ON a.id = c.account_id"
                              " WHERE c.domain_hash = $1 AND a.name = $2";
    int64_t is_owner = 0;
    if (!mp_json_flag(txn->task->args, "exclusive"))
        return true;
    if (!domain)
        return mp_fail(txn->err, MP_FORBIDDEN,
                       "in front of a hosted backend every key must be confined; create one with "
                       "a `domain`");
    mp_stored_hash hash = mp_stored_hash_of(domain, strlen(domain));
    return mp_db_int(txn->db, MP_SQL(sql, mp_blob(&hash, sizeof hash), mp_text(account)), &is_owner,
                     txn->err) &&
           (is_owner || mp_fail(txn->err, MP_FORBIDDEN,
                                "in front of a hosted backend a domain belongs to one account, and "
                                "this one is another's; create a key for a different `domain`"));
}

/* Every confined key claims, `exclusive` or not, so no later key can take a domain over. */
static bool claim(mp_txn *txn, int64_t account, const char *domain)
{
    static const char sql[] = "INSERT INTO claim (domain_hash, account_id) VALUES ($1, $2)"
                              " ON CONFLICT (domain_hash) DO NOTHING";
    if (!domain)
        return true;
    mp_stored_hash hash = mp_stored_hash_of(domain, strlen(domain));
    return mp_db_run(txn->db, MP_SQL(sql, mp_blob(&hash, sizeof hash), mp_int(account)), txn->err);
}

static mp_value cap_of(const mp_task *task, const char *name)
{
    int64_t cap = mp_json_int(task->args, name);
    return cap ? mp_int(cap) : (mp_value){.type = MP_NULL};
}

static json_t *create_key(mp_txn *txn)
{
    static const char sql[] =
        "INSERT INTO access_key (id, hash, account_id, domain, label, max_memories, max_bytes,"
        " created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
    const mp_task *task = txn->task;
    int64_t account = 0;
    mp_public_id id = mp_public_id_new("key_");
    mp_credential key = mp_credential_new("mpk_", MP_KEY_BYTES);
    mp_stored_hash hash = mp_stored_hash_of(key.text, strlen(key.text));
    if (!mp_account_ensure(txn, &account) || !claim(txn, account, task->domain) ||
        !check_exclusive(txn, task->target->account, task->domain) ||
        !mp_db_run(txn->db,
                   MP_SQL(sql, mp_text(id.text), mp_blob(&hash, sizeof hash), mp_int(account),
                          mp_text(task->domain), mp_text(mp_json_text(task->args, "label")),
                          cap_of(task, "max_memories"), cap_of(task, "max_bytes"),
                          mp_int(task->now)),
                   txn->err))
        return NULL;
    json_t *result = json_pack("{s:s,s:s,s:s}", "id", id.text, "key", key.text, "account",
                               task->target->account);
    if (result && mp_json_put_text(result, "domain", task->domain))
        return result;
    json_decref(result);
    return mp_own_made(txn, NULL);
}

mp_step mp_own_create_key(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, create_key);
}

static void refuse_key(mp_error *err, const char *reason, const char *message)
{
    mp_error_set(err, MP_UNAUTHORIZED, "%s", message);
    mp_error_copy_text(err->http.service_code, sizeof err->http.service_code, reason);
}

static json_t *find_key(mp_txn *txn)
{
    static const char sql[] =
        "SELECT k.id, a.name, k.domain, k.max_memories, k.max_bytes, k.revoked FROM access_key k"
        " JOIN account a ON a.id = k.account_id WHERE k.hash = $1";
    static const mp_column columns[] = {
        {.key = "id"},
        {.key = "account"},
        {"domain", MP_AS_TEXT, true},
        {"max_memories", MP_AS_INTEGER, true},
        {"max_bytes", MP_AS_INTEGER, true},
        {"revoked", .form = MP_AS_FLAG},
        {0},
    };
    const json_t *key = json_object_get(txn->task->args, "key");
    mp_stored_hash hash = mp_stored_hash_of(json_is_string(key) ? json_string_value(key) : "",
                                            json_string_length(key));
    mp_sql query = MP_SQL(sql, mp_blob(&hash, sizeof hash));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    json_t *found = NULL;
    if (mp_rows_next(&rows))
        found = mp_table_row(&rows, columns);
    else if (!rows.failed)
        refuse_key(txn->err, "invalid_key", "that key is not known here; copy it again, whole");
    mp_rows_end(&rows);
    return found;
}

static json_t *check_key(mp_txn *txn)
{
    json_t *found = find_key(txn);
    if (mp_json_flag(found, "revoked")) {
        refuse_key(txn->err, "revoked_key", "that key has been revoked; ask for a new one");
    } else if (found && check_exclusive(txn, mp_json_text(found, "account"),
                                        mp_json_text(found, "domain"))) {
        json_object_del(found, "revoked");
        return found;
    }
    json_decref(found);
    return NULL;
}

mp_step mp_own_check_key(mp_task *task)
{
    return mp_own_transact(task, MP_READING, check_key);
}

static json_t *list_keys(mp_txn *txn)
{
    static const char sql[] = "SELECT k.id, a.name, k.domain, k.label, k.max_memories, "
                              "k.max_bytes, k.created_at, k.revoked"
                              " FROM " KEYS_IN_REACH " ORDER BY k.created_at, k.id";
    static const mp_column columns[] = {
        {.key = "id"},
        {.key = "account"},
        {"domain", MP_AS_TEXT, true},
        {"label", MP_AS_TEXT, true},
        {"max_memories", MP_AS_INTEGER, true},
        {"max_bytes", MP_AS_INTEGER, true},
        {"created_at", .form = MP_AS_TIME},
        {"revoked", .form = MP_AS_FLAG},
        {0},
    };
    return mp_table_list(txn, "keys", MP_SQL(sql, REACH_OF(txn->task)), columns);
}

mp_step mp_own_list_keys(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list_keys);
}

static json_t *revoke_key(mp_txn *txn)
{
    static const char sql[] = "UPDATE access_key SET revoked = 1 WHERE id ="
                              " (SELECT k.id FROM " KEYS_IN_REACH " AND k.id = $4) RETURNING 1";
    mp_value id = mp_text(mp_json_text(txn->task->args, "id"));
    int64_t found = 0;
    if (!mp_db_int(txn->db, MP_SQL(sql, REACH_OF(txn->task), id), &found, txn->err))
        return NULL;
    if (found)
        return mp_own_made(txn, json_object());
    mp_error_set(txn->err, MP_NOT_FOUND,
                 "no key has that `id` here; take it from the list of keys, where it starts with "
                 "key_");
    return NULL;
}

mp_step mp_own_revoke_key(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, revoke_key);
}

bool mp_own_drop_revoked_keys(mp_txn *txn)
{
    static const char sql[] = "DELETE FROM access_key WHERE revoked = 1 AND domain = $1"
                              " AND account_id = (SELECT id FROM account WHERE name = $2)";
    const mp_task *task = txn->task;
    return mp_db_run(txn->db, MP_SQL(sql, mp_text(task->domain), mp_text(task->target->account)),
                     txn->err);
}

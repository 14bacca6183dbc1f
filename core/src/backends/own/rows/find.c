#include "backends/own/rows/find.h"

#include "backends/own/transaction/locks.h"

/* No row has expired by then. */
#define BEFORE_ALL mp_int(MP_TIME_MIN - 1)

/* With a join, either engine might start from the account's domains and not from the id. */
/* clang-format off */
static const char in_account[] =
    "SELECT domain_id, seq FROM memory m WHERE id = $1 AND (SELECT id FROM account WHERE name = $2)"
    " = (SELECT account_id FROM domain d WHERE d.id = m.domain_id AND d.name IS NOT NULL"
    "  AND ($3 = 0 OR d.is_private = 0)) AND " MP_UNEXPIRED("m", "$4", "$5") " LIMIT 2";
static const char in_domain[] =
    "SELECT domain_id, seq FROM memory m WHERE id = $1 AND domain_id = $2"
    " AND " MP_UNEXPIRED("m", "$3", "$4");
/* clang-format on */

#define IN_ACCOUNT(task, id, now, cutoff)                                                          \
    MP_SQL(in_account, mp_blob(&(id), sizeof(id)), mp_text((task)->target->account),               \
           mp_int(mp_task_excludes_private(task)), now, cutoff)
#define IN_DOMAIN(domain_id, id, now, cutoff)                                                      \
    MP_SQL(in_domain, mp_blob(&(id), sizeof(id)), mp_int(domain_id), now, cutoff)

static bool find_keys(mp_txn *txn, mp_sql query, mp_row_key *key, size_t *count)
{
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    *key = (mp_row_key){0};
    for (*count = 0; mp_rows_next(&rows); ++*count)
        *key = (mp_row_key){rows.column[0].number, rows.column[1].number};
    return mp_rows_end(&rows);
}

static bool find(mp_txn *txn, const char *domain, mp_id id, mp_value now, mp_value cutoff,
                 mp_row_key *key)
{
    int64_t domain_id = 0;
    size_t count = 0;
    *key = (mp_row_key){0};
    if (domain)
        return mp_domain_find_id(txn, domain, &domain_id) &&
               find_keys(txn, IN_DOMAIN(domain_id, id, now, cutoff), key, &count);
    return find_keys(txn, IN_ACCOUNT(txn->task, id, now, cutoff), key, &count) &&
           (count < 2 || mp_fail(txn->err, MP_CONFLICT,
                                 "imports gave that id to a memory in each of several domains; "
                                 "name the `domain`")) &&
           (!count || mp_lock_confirm(txn, key->domain_id));
}

bool mp_row_find(mp_txn *txn, const char *domain, mp_id id, mp_row_key *key)
{
    return find(txn, domain, id, MP_EXPIRY(txn), key);
}

bool mp_row_find_any(mp_txn *txn, const char *domain, mp_id id, mp_row_key *key)
{
    return find(txn, domain, id, BEFORE_ALL, BEFORE_ALL, key);
}

bool mp_row_find_in(mp_txn *txn, int64_t domain_id, mp_id id, mp_row_key *key)
{
    mp_value expiry[] = {MP_EXPIRY(txn)};
    return find_keys(txn, IN_DOMAIN(domain_id, id, expiry[0], expiry[1]), key, &(size_t){0});
}

bool mp_row_find_ref(mp_txn *txn, const mp_domain *domain, const char *ref, mp_row_key *key)
{
    static const char sql[] =
        "SELECT domain_id, seq FROM memory WHERE domain_id = $1 AND ref = $2 AND writer = $3";
    size_t count = 0;
    return find_keys(txn, MP_SQL(sql, mp_int(domain->id), mp_text(ref), mp_text(domain->writer)),
                     key, &count);
}

json_t *mp_row_require(mp_txn *txn, mp_row_key *key)
{
    const mp_task *task = txn->task;
    const char *ref = mp_json_text(task->args, "ref");
    mp_domain domain;
    mp_id id;
    *key = (mp_row_key){0};
    bool ok = ref ? mp_domain_find(txn, task->domain, MP_TO_READ, &domain) &&
                        mp_row_find_ref(txn, &domain, ref, key)
                  : !mp_id_parse(mp_json_text(task->args, "id"), &id) ||
                        mp_row_find(txn, task->domain, id, key);
    json_t *memory = ok && key->domain_id ? mp_row_load(txn, *key) : NULL;
    if (!ok || (key->domain_id && !mp_row_is_expired(task, memory)))
        return memory;
    json_decref(memory);
    if (ref)
        mp_error_set(txn->err, MP_NOT_FOUND, "no memory has that `ref`");
    else
        mp_fail_as_unknown_id(txn->err);
    return NULL;
}

mp_id mp_row_stand_in(mp_id id, const char *domain)
{
    return mp_id_derive_text(id, domain);
}

void mp_row_expect_translation(mp_txn *txn, const char *domain, int64_t domain_id, mp_id id)
{
    mp_id stand_in = mp_row_stand_in(id, domain);
    mp_db_expect(txn->db, IN_DOMAIN(domain_id, id, BEFORE_ALL, BEFORE_ALL));
    mp_db_expect(txn->db, IN_DOMAIN(domain_id, stand_in, BEFORE_ALL, BEFORE_ALL));
    if (!txn->task->target->is_pinned)
        mp_db_expect(txn->db, IN_ACCOUNT(txn->task, id, BEFORE_ALL, BEFORE_ALL));
}

bool mp_row_translate_id(mp_txn *txn, const char *domain, mp_id *id)
{
    mp_id stand_in = mp_row_stand_in(*id, domain);
    mp_row_key key;
    size_t unused = 0;
    if (!mp_row_find_any(txn, domain, *id, &key))
        return false;
    if (key.domain_id)
        return true;
    if (!mp_row_find_any(txn, domain, stand_in, &key) ||
        (!key.domain_id && !txn->task->target->is_pinned &&
         !find_keys(txn, IN_ACCOUNT(txn->task, *id, BEFORE_ALL, BEFORE_ALL), &key, &unused)))
        return false;
    if (key.domain_id)
        *id = stand_in;
    return true;
}

bool mp_row_find_answer(mp_txn *txn, mp_row_key *key, const json_t *turn, json_t **answer)
{
    /* Other chats and regenerations may lie between. */
    static const char sql[] =
        "SELECT seq FROM memory WHERE domain_id = $1 AND seq > $2 AND seq <= $2 + 64"
        " AND speaker IS NOT NULL AND superseded_by IS NULL AND coalesce(thread, '') = $3"
        " ORDER BY seq LIMIT 1";
    int64_t seq = -1;
    *answer = NULL;
    if (!mp_db_int(txn->db,
                   MP_SQL(sql, mp_int(key->domain_id), mp_int(key->seq),
                          mp_text(mp_json_span(turn, "thread").start)),
                   &seq, txn->err))
        return false;
    if (seq < 0)
        return true;
    key->seq = seq;
    json_t *next = mp_row_load(txn, *key);
    if (mp_memory_is_assistants(next) && !mp_row_is_expired(txn->task, next))
        *answer = json_incref(next);
    json_decref(next);
    return next != NULL;
}

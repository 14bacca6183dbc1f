#include "backends/own/domain.h"

#include <stdlib.h>

#include "base/text.h"

static bool read_domain(mp_txn *txn, mp_sql sql, mp_domain *domain)
{
    *domain = (mp_domain){0};
    mp_rows rows = mp_db_query(txn->db, sql, txn->err);
    while (mp_rows_next(&rows))
        *domain = (mp_domain){rows.column[0].number, rows.column[1].number, rows.column[2].number};
    return mp_rows_end(&rows);
}

bool mp_domain_find(mp_txn *txn, const char *name, mp_domain *domain)
{
    static const char sql[] =
        "SELECT d.id, d.memories, d.next_seq FROM " MP_OWN_DOMAINS " WHERE d.name = $2";
    /* A room's address must never come to name a plain domain, which has no members to check. */
    if (mp_text_starts_with(name, MP_ROOM_PREFIX))
        return mp_fail(txn->err, MP_NOT_FOUND,
                       "there is no such room; a domain that starts \"" MP_ROOM_PREFIX
                       "\" is a room's address");
    return read_domain(txn, MP_SQL(sql, mp_text(txn->task->target->account), mp_text(name)),
                       domain);
}

static bool create(mp_txn *txn, const char *name, mp_domain *domain)
{
    static const char add_account[] = "INSERT INTO account (name) VALUES ($1)"
                                      " ON CONFLICT (name) DO NOTHING";
    static const char add_domain[] = "INSERT INTO domain (account_id, name)"
                                     " SELECT id, $2 FROM account WHERE name = $1"
                                     " ON CONFLICT (account_id, name) DO NOTHING";
    mp_value account = mp_text(txn->task->target->account);
    return mp_db_run(txn->db, MP_SQL(add_account, account), txn->err) &&
           mp_db_run(txn->db, MP_SQL(add_domain, account, mp_text(name)), txn->err) &&
           mp_domain_find(txn, name, domain);
}

bool mp_domain_lock(mp_txn *txn, const char *name, mp_domain *domain)
{
    static const char sql[] = "UPDATE domain SET generation = generation + 1 WHERE id = $1"
                              " RETURNING id, memories, next_seq";
    return mp_domain_find(txn, name, domain) && (domain->id || create(txn, name, domain)) &&
           read_domain(txn, MP_SQL(sql, mp_int(domain->id)), domain);
}

bool mp_domain_save(mp_txn *txn, const mp_domain *domain)
{
    static const char sql[] = "UPDATE domain SET memories = $2, next_seq = $3 WHERE id = $1";
    return mp_db_run(
        txn->db,
        MP_SQL(sql, mp_int(domain->id), mp_int(domain->memories), mp_int(domain->next_seq)),
        txn->err);
}

static bool list_all(mp_txn *txn, mp_buf *ids)
{
    static const char sql[] =
        "SELECT d.id FROM " MP_OWN_DOMAINS " WHERE d.name IS NOT NULL ORDER BY d.id";
    mp_sql query = MP_SQL(sql, mp_text(txn->task->target->account));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    while (mp_rows_next(&rows))
        mp_buf_add(ids, &rows.column[0].number, sizeof(int64_t));
    return mp_rows_end(&rows);
}

bool mp_scope_load(mp_txn *txn, mp_scope *scope)
{
    mp_buf ids = {0};
    mp_domain only = {0};
    const char *name = txn->task->domain;
    bool ok = name ? mp_domain_find(txn, name, &only) : list_all(txn, &ids);
    if (only.id)
        mp_buf_add(&ids, &only.id, sizeof only.id);
    *scope = (mp_scope){(void *)ids.data, ids.size / sizeof(int64_t)};
    return ok && (!ids.failed || mp_no_memory(txn->err));
}

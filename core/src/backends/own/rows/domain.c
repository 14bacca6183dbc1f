#include "backends/own/rows/domain.h"

#include <inttypes.h>
#include <stdlib.h>

#include "backends/own/rows/expiry.h"
#include "backends/own/transaction/locks.h"
#include "base/array.h"

/* Joins the domains of the account named by $1, as `d`. */
#define OWN_DOMAINS "account a JOIN domain d ON a.name = $1 AND d.account_id = a.id"

/* Those of them that a task may read. $2 is whether it excludes private ones. */
#define READABLE_DOMAINS OWN_DOMAINS " WHERE d.name IS NOT NULL AND ($2 = 0 OR d.is_private = 0)"

/* Rooms' domains belong to an account that does not exist, so no account-wide read meets them. */
#define NO_ACCOUNT 0

/* clang-format off */
#define COLUMNS(d) d "id, " d "memories, " d "next_seq, " d "is_rated, " d "is_private, " d "bytes, 0"

/* The domain $1. $2 and $3 are MP_EXPIRY(). */
static const char locked_sql[] =
    "SELECT id, memories, next_seq, is_rated, is_private, bytes,"
    " CASE WHEN EXISTS (" MP_EXPIRED_IN("$1", "$2", "$3") ") THEN 1 ELSE 0 END"
    " FROM domain WHERE id = $1 AND name IS NOT NULL";
/* clang-format on */

bool mp_task_excludes_private(const mp_task *task)
{
    return task->is_for_model && !task->target->is_pinned && !task->target->all_domains;
}

static bool read_domain(mp_txn *txn, mp_sql sql, mp_domain *domain)
{
    mp_rows rows = mp_db_query(txn->db, sql, txn->err);
    while (mp_rows_next(&rows)) {
        domain->id = rows.column[0].number;
        domain->memories = rows.column[1].number;
        domain->next_seq = rows.column[2].number;
        domain->is_rated = rows.column[3].number;
        domain->is_private = rows.column[4].number;
        domain->bytes = rows.column[5].number;
        domain->has_expired = rows.column[6].number;
    }
    return mp_rows_end(&rows);
}

static bool look_up(mp_txn *txn, const char *name, mp_purpose purpose, mp_domain *domain)
{
    static const char own[] =
        "SELECT " COLUMNS("d.") " FROM " OWN_DOMAINS
                                " WHERE d.name = $2 AND ($3 = 0 OR d.is_private = 0)";
    static const char shared[] =
        "SELECT " COLUMNS("") " FROM domain WHERE account_id = $1 AND name = $2";
    const char *account = txn->task->target->account;
    *domain = (mp_domain){.writer = "", .is_own = true};
    if (!mp_domain_is_room(name))
        return read_domain(txn,
                           MP_SQL(own, mp_text(account), mp_text(name),
                                  mp_int(mp_task_excludes_private(txn->task))),
                           domain);
    domain->writer = account;
    return mp_member_check(txn, name + strlen(MP_ROOM_PREFIX), purpose, &domain->is_own) &&
           read_domain(txn, MP_SQL(shared, mp_int(NO_ACCOUNT), mp_text(name)), domain);
}

bool mp_domain_find(mp_txn *txn, const char *name, mp_purpose purpose, mp_domain *domain)
{
    size_t size = strlen(name) + 1;
    if (!look_up(txn, name, purpose, domain))
        return false;
    txn->known_id = size <= sizeof txn->known_name && purpose <= MP_TO_WRITE ? domain->id : 0;
    if (txn->known_id)
        memcpy(txn->known_name, name, size);
    return true;
}

bool mp_domain_find_id(mp_txn *txn, const char *name, int64_t *id)
{
    mp_domain domain = {.id = txn->known_id};
    bool ok = (domain.id && strcmp(name, txn->known_name) == 0) ||
              mp_domain_find(txn, name, MP_TO_READ, &domain);
    *id = domain.id;
    return ok;
}

/* Whether what the task is about to write makes the domain private. A copy says what its source
 * was. */
static bool makes_private(const mp_task *task, const char *name, bool is_new)
{
    if (mp_domain_is_room(name) || strcmp(name, MP_DEFAULT_DOMAIN) == 0)
        return false;
    if (task->op == MP_OP_COPY_IN)
        return !mp_json_flag(task->args, "is_open");
    return (mp_task_adds_text(task) && task->is_for_user) || (is_new && !task->is_for_model);
}

static bool create(mp_txn *txn, const char *name, mp_domain *domain)
{
    static const char sql[] = "INSERT INTO domain (account_id, name) VALUES ($1, $2)"
                              " ON CONFLICT (account_id, name) DO NOTHING";
    int64_t account = NO_ACCOUNT;
    return (mp_domain_is_room(name) || mp_account_ensure(txn, &account)) &&
           mp_db_run(txn->db, MP_SQL(sql, mp_int(account), mp_text(name)), txn->err) &&
           mp_domain_find(txn, name, MP_TO_WRITE, domain) &&
           (domain->id ||
            mp_fail(txn->err, MP_FORBIDDEN,
                    "that domain is the application's, so nothing was saved; use another, or ask "
                    "the user to set `domain` or `all_domains` (--domain, --all-domains)"));
}

/* With RETURNING, SQLite would build a table for the one row. */
static bool lock(mp_txn *txn, int64_t id, bool is_private, mp_domain *domain)
{
    static const char sql[] = "UPDATE domain SET generation = generation + 1,"
                              " is_private = CASE WHEN $2 = 1 THEN 1 ELSE is_private END"
                              " WHERE id = $1 AND name IS NOT NULL";
    return mp_db_run(txn->db, MP_SQL(sql, mp_int(id), mp_int(is_private)), txn->err) &&
           read_domain(txn, MP_SQL(locked_sql, mp_int(id), MP_EXPIRY(txn)), domain);
}

bool mp_domain_lock(mp_txn *txn, const char *name, mp_domain *domain)
{
    if (!mp_domain_find(txn, name, MP_TO_WRITE, domain))
        return false;
    bool is_private = makes_private(txn->task, name, !domain->id);
    return (domain->id || create(txn, name, domain)) && lock(txn, domain->id, is_private, domain);
}

bool mp_domain_lock_for_upkeep(mp_txn *txn, int64_t id, mp_domain *domain)
{
    *domain = (mp_domain){.writer = "", .is_own = true};
    return mp_lock_for_upkeep(txn, &id, 1) && lock(txn, id, false, domain);
}

bool mp_domain_lets_change(const mp_domain *domain, const json_t *memory)
{
    return domain->is_own || mp_json_is(json_object_get(memory, "writer"), domain->writer);
}

bool mp_domain_may_change(mp_txn *txn, const mp_domain *domain, const json_t *memory)
{
    if (mp_domain_lets_change(domain, memory))
        return true;
    return mp_fail(txn->err, MP_FORBIDDEN,
                   "another member wrote that memory; only they or the room's owner may change it");
}

bool mp_domain_save(mp_txn *txn, mp_domain *domain)
{
    static const char sql[] =
        "UPDATE domain SET memories = $2, next_seq = $3, bytes = bytes + $4 WHERE id = $1";
    mp_sql update = MP_SQL(sql, mp_int(domain->id), mp_int(domain->memories),
                           mp_int(domain->next_seq), mp_int(domain->unsaved_bytes));
    domain->bytes += domain->unsaved_bytes;
    domain->unsaved_bytes = 0;
    return mp_db_run(txn->db, update, txn->err);
}

bool mp_domain_add_bytes(mp_txn *txn, int64_t id, int64_t growth)
{
    static const char sql[] = "UPDATE domain SET bytes = bytes + $2 WHERE id = $1";
    return !growth || mp_db_run(txn->db, MP_SQL(sql, mp_int(id), mp_int(growth)), txn->err);
}

bool mp_domain_can_grow(const mp_txn *txn, const mp_domain *domain, int64_t growth)
{
    int64_t most = txn->task->target->max_bytes;
    return !most || growth <= 0 || domain->bytes + domain->unsaved_bytes + growth <= most;
}

bool mp_domain_check_growth(mp_txn *txn, const mp_domain *domain, int64_t growth)
{
    return mp_domain_can_grow(txn, domain, growth) ||
           mp_fail(txn->err, MP_LIMIT_REACHED,
                   "that would take this domain past its limit of %" PRId64
                   " bytes; forget some memories, or raise `max_bytes`",
                   txn->task->target->max_bytes);
}

static bool load_ids(mp_txn *txn, mp_sql query, mp_scope *scope)
{
    mp_buf ids = {0};
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool is_rated = false;
    while (mp_rows_next(&rows)) {
        mp_buf_add(&ids, &rows.column[0].number, sizeof(int64_t));
        is_rated |= rows.column[1].number != 0;
    }
    *scope = (mp_scope){(void *)ids.data, ids.size / sizeof(int64_t), is_rated};
    return mp_rows_end(&rows) && (!ids.failed || mp_no_memory(txn->err));
}

/* Whatever domain was named, so that the answer does not tell whether that one exists. */
static bool note_private_domains(mp_txn *txn)
{
    static const char sql[] = "SELECT 1 FROM " OWN_DOMAINS " WHERE d.name IS NOT NULL"
                              " AND d.is_private = 1 AND d.memories > 0 LIMIT 1";
    mp_task *task = txn->task;
    int64_t found = 0;
    if (!mp_task_excludes_private(task) || mp_domain_is_room(task->domain))
        return true;
    bool ok = mp_db_int(txn->db, MP_SQL(sql, mp_text(task->target->account)), &found, txn->err);
    task->left_out_private = found;
    return ok;
}

/* Keeps the scope in order. It has room for one more. */
static bool add_to_scope(mp_txn *txn, const char *name, mp_scope *scope)
{
    mp_domain domain;
    if (!mp_domain_find(txn, name, MP_TO_READ, &domain))
        return false;
    if (!domain.id)
        return true;
    size_t at = scope->count++;
    for (; at && scope->ids[at - 1] > domain.id; at--)
        scope->ids[at] = scope->ids[at - 1];
    scope->ids[at] = domain.id;
    scope->is_rated |= domain.is_rated;
    return true;
}

/* This is the only way into the domains of `also_read`. */
static bool load_named(mp_txn *txn, mp_scope *scope)
{
    const json_t *others = mp_task_also_reads(txn->task);
    scope->ids = malloc((1 + json_array_size(others)) * sizeof *scope->ids);
    if (!scope->ids)
        return mp_no_memory(txn->err);
    if (!add_to_scope(txn, txn->task->domain, scope))
        return false;
    for (size_t i = 0; i < json_array_size(others); i++) {
        if (!add_to_scope(txn, json_string_value(json_array_get(others, i)), scope)) {
            mp_error_prefix(txn->err, "`also_read`: ");
            return false;
        }
    }
    return true;
}

/* Each domain has an index of its own, so a search takes a time in proportion to their number. */
static bool load_all(mp_txn *txn, mp_scope *scope)
{
    enum { MOST_SEARCHED = 10000 };
    static const char sql[] = "SELECT d.id, d.is_rated FROM " READABLE_DOMAINS " LIMIT $3";
    const mp_task *task = txn->task;
    int64_t most = task->op == MP_OP_SEARCH ? MOST_SEARCHED : INT64_MAX - 1;
    if (!load_ids(txn,
                  MP_SQL(sql, mp_text(task->target->account),
                         mp_int(mp_task_excludes_private(task)), mp_int(most + 1)),
                  scope))
        return false;
    if ((int64_t)scope->count > most)
        return mp_fail(txn->err, MP_INVALID_DOMAIN,
                       "a search with no `domain` covers at most 10,000 domains, and this account "
                       "has more; name the `domain` to search");
    if (scope->count)
        qsort(scope->ids, scope->count, sizeof *scope->ids, mp_compare_int64);
    return true;
}

bool mp_scope_load(mp_txn *txn, mp_scope *scope)
{
    *scope = (mp_scope){0};
    return note_private_domains(txn) && (txn->task->domain ? load_named : load_all)(txn, scope);
}

static int latest_first(const void *left, const void *right)
{
    return mp_compare_int64(&((const mp_dated_domain *)right)->newest,
                            &((const mp_dated_domain *)left)->newest);
}

bool mp_scope_load_by_time(mp_txn *txn, mp_time until, mp_buf *domains)
{
    static const char sql[] = "SELECT d.id, (SELECT max(timestamp) FROM memory"
                              " WHERE domain_id = d.id AND timestamp <= $3) FROM " READABLE_DOMAINS;
    const mp_task *task = txn->task;
    if (!note_private_domains(txn))
        return false;
    mp_sql query = MP_SQL(sql, mp_text(task->target->account),
                          mp_int(mp_task_excludes_private(task)), mp_int(until));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    while (mp_rows_next(&rows)) {
        mp_dated_domain next = {rows.column[0].number, rows.column[1].number};
        if (rows.column[1].type != MP_NULL)
            mp_buf_add(domains, &next, sizeof next);
    }
    if (domains->size)
        qsort(domains->data, MP_LENGTH(mp_dated_domain, *domains), sizeof(mp_dated_domain),
              latest_first);
    return mp_rows_end(&rows) && (!domains->failed || mp_no_memory(txn->err));
}

/* An account's domains are indexed by name, so finding the next by id means reading them all.
 * Where it has many, some are usually just ahead. Each `+ 0` rules out the wrong index. */
bool mp_scope_load_some(mp_txn *txn, int64_t from, mp_scope *scope)
{
    static const char just_ahead[] =
        "SELECT id, is_rated FROM domain WHERE id >= $2 AND id < $2 + 128 AND name IS NOT NULL"
        " AND account_id + 0 = (SELECT id FROM account WHERE name = $1) ORDER BY id";
    static const char all_ahead[] = "SELECT d.id, d.is_rated FROM " OWN_DOMAINS
                                    " WHERE d.name IS NOT NULL AND d.id + 0 >= $2 ORDER BY d.id";
    if (txn->task->domain)
        return mp_scope_load(txn, scope);
    mp_value account = mp_text(txn->task->target->account);
    return load_ids(txn, MP_SQL(just_ahead, account, mp_int(from)), scope) &&
           (scope->count || load_ids(txn, MP_SQL(all_ahead, account, mp_int(from)), scope));
}

bool mp_scope_load_for_upkeep(mp_txn *txn, mp_scope *scope)
{
    static const char sql[] = "SELECT id, is_rated FROM domain WHERE name IS NOT NULL ORDER BY id";
    return txn->task->domain ? mp_scope_load(txn, scope) : load_ids(txn, MP_SQL_PLAIN(sql), scope);
}

#include "backends/own/transaction/locks.h"

#include <stdlib.h>

#include "base/array.h"

typedef enum {
    OF_ACCOUNT, /* All of its domains. Whoever locks one of them shares this. */
    OF_DOMAIN,
    OF_ROOM,
    OF_IMPORTED_IDS,
    OF_ALL_ROOMS, /* Whoever locks a room shares this. */
    OF_TABLES,    /* An account's keys, secrets and list of rooms. */
    OF_APPROVAL,
} kind;

/* Past the most, the lock on the whole takes the place of its parts'. */
typedef struct {
    int64_t whole;
    bool needs_whole;
    int64_t parts[MP_MOST_LOCKS];
    size_t count;
} group;

typedef struct {
    group domains;
    group rooms;
    int64_t others[2];
    size_t other_count;
} wanted;

/* Part of the format: two versions that named a lock differently would not exclude each other. */
static int64_t lock_id(kind what, const char *account, const char *name)
{
    mp_id hash = mp_id_derive_text((mp_id){{(uint8_t)what}}, account);
    hash = mp_id_derive_text(hash, name);
    uint64_t number = 0;
    for (size_t i = sizeof number; i < sizeof hash; i++)
        number = number << 8 | hash.bytes[i];
    return (int64_t)number;
}

static bool is_among(int64_t number, const int64_t *numbers, size_t count)
{
    size_t i = 0;
    while (i < count && numbers[i] != number)
        i++;
    return i < count;
}

/* False if the set is full. */
static bool add_to_set(int64_t number, int64_t set[MP_MOST_LOCKS], size_t *count)
{
    if (is_among(number, set, *count))
        return true;
    if (*count == MP_MOST_LOCKS)
        return false;
    set[(*count)++] = number;
    return true;
}

static void want_part(group *locks, kind whole, kind part, const char *account, const char *name)
{
    if (!locks->count)
        locks->whole = lock_id(whole, account, "");
    locks->needs_whole = locks->needs_whole ||
                         !add_to_set(lock_id(part, account, name), locks->parts, &locks->count);
}

static void want_room(wanted *locks, const char *room_id)
{
    if (room_id)
        want_part(&locks->rooms, OF_ALL_ROOMS, OF_ROOM, "", room_id);
}

static void want_domain(wanted *locks, const char *account, const char *domain)
{
    if (mp_domain_is_room(domain))
        want_room(locks, domain + strlen(MP_ROOM_PREFIX));
    else if (domain)
        want_part(&locks->domains, OF_ACCOUNT, OF_DOMAIN, account, domain);
}

static void want_other(wanted *locks, kind what, const char *account, const char *name)
{
    locks->others[locks->other_count++] = lock_id(what, account, name);
}

/* Gives the list's new end. */
static mp_db_lock *list_group(group *locks, mp_db_lock *end)
{
    if (locks->needs_whole || locks->count)
        *end++ = (mp_db_lock){locks->whole, locks->needs_whole ? MP_LOCK_WHOLE : MP_LOCK_SHARED};
    qsort(locks->parts, locks->count, sizeof(int64_t), mp_compare_int64);
    for (size_t i = 0; !locks->needs_whole && i < locks->count; i++)
        *end++ = (mp_db_lock){locks->parts[i], MP_LOCK_EXCLUSIVE};
    return end;
}

/* Everyone takes them in one order, so that nobody deadlocks. */
static void take(mp_txn *txn, wanted *locks)
{
    mp_db_lock list[MP_COUNT(locks->others) + 2 * (size_t)(1 + MP_MOST_LOCKS)];
    mp_db_lock *end = list;
    for (size_t i = 0; i < locks->other_count; i++)
        *end++ = (mp_db_lock){locks->others[i], MP_LOCK_EXCLUSIVE};
    end = list_group(&locks->rooms, list_group(&locks->domains, end));
    txn->db->driver->remote->lock(txn->db, list, (size_t)(end - list));
}

static void want_named(const mp_task *task, wanted *locks)
{
    const char *account = task->target->account;
    const json_t *items = json_object_get(task->args, "items");
    const json_t *also_read = mp_task_also_reads(task);
    want_domain(locks, account, task->domain);
    /* A search stores the vectors that its domains lack. */
    for (size_t i = 0; i < json_array_size(also_read); i++)
        want_domain(locks, account, json_string_value(json_array_get(also_read, i)));
    for (size_t i = 0; i < json_array_size(items); i++)
        want_domain(locks, account, mp_json_text(json_array_get(items, i), "domain"));
    want_room(locks, mp_json_text(task->args, "room_id"));
}

/* Goes through the task's `ids`, or its one `id`. False for one that is malformed. */
static bool id_at(const mp_task *task, size_t index, mp_id *id)
{
    const json_t *ids = json_object_get(task->args, "ids");
    return mp_id_parse(
        ids ? json_string_value(json_array_get(ids, index)) : mp_json_text(task->args, "id"), id);
}

static bool want_holders_of_ids(mp_txn *txn, wanted *locks)
{
    /* With a join, the planner might start from the account's domains and not from the id. */
    static const char sql[] =
        "SELECT domain_id, (SELECT name FROM domain d WHERE d.id = m.domain_id"
        " AND d.account_id + 0 = (SELECT id FROM account WHERE name = $2))"
        " FROM memory m WHERE id = $1";
    const char *account = txn->task->target->account;
    const json_t *ids = json_object_get(txn->task->args, "ids");
    size_t count = ids ? json_array_size(ids) : 1;
    mp_id id;
    mp_sql query = MP_SQL(sql, mp_blob(&id, sizeof id), mp_text(account));
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        if (id_at(txn->task, i, &id))
            mp_db_expect(txn->db, query);
    }
    for (size_t i = 0; ok && i < count; i++) {
        if (!id_at(txn->task, i, &id))
            continue;
        mp_rows rows = mp_db_query(txn->db, query, txn->err);
        while (mp_rows_next(&rows)) {
            want_domain(locks, account, rows.column[1].data);
            if (rows.column[1].data)
                add_to_set(rows.column[0].number, txn->locked.domain_ids, &txn->locked.count);
        }
        ok = mp_rows_end(&rows);
    }
    txn->locked.reach = locks->domains.needs_whole ? MP_LOCKED_ALL_IT_NEEDS : MP_LOCKED_BY_ID;
    return ok;
}

/* For a task that names neither a domain nor a room. */
static bool want_unnamed(mp_txn *txn, wanted *locks)
{
    const char *account = txn->task->target->account;
    switch (txn->task->op) {
    case MP_OP_UPDATE:
    case MP_OP_FORGET:
    case MP_OP_RESTORE:
    case MP_OP_FEEDBACK:
        return want_holders_of_ids(txn, locks);
    case MP_OP_SEARCH:
    case MP_OP_REINDEX:
    case MP_OP_CATCH_UP:
    case MP_OP_EXTRACT:
        txn->locked.reach = MP_LOCKED_NO_DOMAIN;
        return true;
    case MP_OP_CREATE_KEY:
    case MP_OP_REVOKE_KEY:
    case MP_OP_PUT_SECRET:
    case MP_OP_DELETE_SECRET:
    case MP_OP_CREATE_ROOM:
    case MP_OP_JOIN_ROOM:
    case MP_OP_REVOKE_INVITE:
    case MP_OP_COPY_IN:
        want_other(locks, OF_TABLES, account, "");
        return true;
    case MP_OP_USE_APPROVAL:
        want_other(locks, OF_APPROVAL, account, mp_json_text(txn->task->args, "token"));
        return true;
    default:
        locks->domains = (group){lock_id(OF_ACCOUNT, account, ""), .needs_whole = true};
        return true;
    }
}

bool mp_lock_for_task(mp_txn *txn)
{
    mp_task *task = txn->task;
    const mp_remote *remote = txn->db->driver->remote;
    if (!remote)
        return true;
    wanted locks = {0};
    remote->limit_waits(txn->db, &task->lock_history, task->target->pool_size);
    want_named(task, &locks);
    if (!locks.domains.count && !locks.rooms.count && !want_unnamed(txn, &locks))
        return false;
    /* It may bring an id that another domain is being given just then. A pinned one never asks. */
    if ((task->op == MP_OP_IMPORT || task->op == MP_OP_COPY_IN) && !task->target->is_pinned)
        want_other(&locks, OF_IMPORTED_IDS, task->target->account, "");
    take(txn, &locks);
    return true;
}

bool mp_lock_confirm(mp_txn *txn, int64_t domain_id)
{
    return txn->locked.reach != MP_LOCKED_BY_ID ||
           is_among(domain_id, txn->locked.domain_ids, txn->locked.count) ||
           mp_fail(txn->err, MP_STORE_BUSY, "an import was bringing that id to another domain");
}

bool mp_lock_for_upkeep(mp_txn *txn, const int64_t *domain_ids, size_t count)
{
    static const char sql[] = "SELECT (SELECT name FROM account a WHERE a.id = d.account_id), name"
                              " FROM domain d WHERE id = $1";
    if (txn->locked.reach == MP_LOCKED_ALL_IT_NEEDS)
        return true;
    wanted locks = {0};
    for (size_t i = 0; i < count; i++)
        mp_db_expect(txn->db, MP_SQL(sql, mp_int(domain_ids[i])));
    for (size_t i = 0; i < count; i++) {
        mp_sql query = MP_SQL(sql, mp_int(domain_ids[i]));
        mp_rows rows = mp_db_query(txn->db, query, txn->err);
        while (mp_rows_next(&rows))
            want_domain(&locks, rows.column[0].data ? rows.column[0].data : "",
                        rows.column[1].data);
        if (!mp_rows_end(&rows))
            return false;
    }
    take(txn, &locks);
    return true;
}

void mp_lock_room(mp_txn *txn, const char *room_id)
{
    if (!txn->db->driver->remote)
        return;
    wanted locks = {0};
    want_room(&locks, room_id);
    take(txn, &locks);
}

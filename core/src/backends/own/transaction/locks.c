#include "backends/own/transaction/locks.h"

#include <stdlib.h>

#include "base/array.h"

/* The server's table of locks is small, so a write to more domains locks their account, and one to
 * more rooms locks every room. */
enum { MOST_OF_A_KIND = 16 };

typedef enum { OF_ACCOUNT, OF_DOMAIN, OF_ROOM, OF_IMPORTED_IDS, OF_ALL_ROOMS, KINDS } kind;

/* Part of the format: two versions that named a lock differently would not exclude each other. */
static int64_t name_of(kind what, const char *account, const char *name)
{
    mp_id hash = mp_id_derive((mp_id){{(uint8_t)what}}, account, strlen(account));
    hash = mp_id_derive(hash, name, strlen(name));
    uint64_t number = 0;
    for (size_t i = sizeof number; i < sizeof hash; i++)
        number = number << 8 | hash.bytes[i];
    return (int64_t)number;
}

static void take(mp_txn *txn, int64_t name, bool is_shared)
{
    txn->db->driver->remote->lock(txn->db, name, is_shared);
}

void mp_lock_room(mp_txn *txn, const char *room_id)
{
    if (!txn->db->driver->remote)
        return;
    take(txn, name_of(OF_ALL_ROOMS, "", ""), true);
    take(txn, name_of(OF_ROOM, "", room_id), false);
}

typedef struct {
    const char *account;
    mp_buf names; /* Of int64_t. */
    size_t of[KINDS];
} wanted;

static void want(wanted *locks, kind what, const char *name)
{
    if (locks->of[what] > MOST_OF_A_KIND)
        return;
    int64_t number = name_of(what, what == OF_ROOM ? "" : locks->account, name);
    for (size_t i = 0; i < MP_LENGTH(int64_t, locks->names); i++) {
        if (MP_ITEMS(int64_t, locks->names)[i] == number)
            return;
    }
    mp_buf_add(&locks->names, &number, sizeof number);
    locks->of[what]++;
}

static void want_domain(wanted *locks, const char *domain)
{
    if (mp_domain_is_room(domain))
        want(locks, OF_ROOM, domain + strlen(MP_ROOM_PREFIX));
    else if (domain)
        want(locks, OF_DOMAIN, domain);
}

static int ascending(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

bool mp_lock_for_task(mp_txn *txn)
{
    const mp_task *task = txn->task;
    const json_t *items = json_object_get(task->args, "items");
    wanted locks = {.account = task->target->account};
    if (!txn->db->driver->remote)
        return true;
    want_domain(&locks, task->domain);
    /* A search stores the vectors that its domains lack. */
    for (size_t i = 0; i < json_array_size(mp_task_also_reads(task)); i++)
        want_domain(&locks, json_string_value(json_array_get(mp_task_also_reads(task), i)));
    for (size_t i = 0; i < json_array_size(items); i++)
        want_domain(&locks, mp_json_text(json_array_get(items, i), "domain"));
    if (mp_json_text(task->args, "room_id"))
        want(&locks, OF_ROOM, mp_json_text(task->args, "room_id"));
    /* An import may bring an id that another domain is being given just then. */
    if (task->op == MP_OP_IMPORT || task->op == MP_OP_COPY_IN)
        want(&locks, OF_IMPORTED_IDS, "");

    /* Everyone takes them in one order, so that nobody deadlocks. */
    size_t count = MP_LENGTH(int64_t, locks.names);
    take(txn, name_of(OF_ACCOUNT, locks.account, ""),
         count && locks.of[OF_DOMAIN] <= MOST_OF_A_KIND);
    if (locks.of[OF_ROOM])
        take(txn, name_of(OF_ALL_ROOMS, "", ""), locks.of[OF_ROOM] <= MOST_OF_A_KIND);
    if (count)
        qsort(locks.names.data, count, sizeof(int64_t), ascending);
    for (size_t i = 0; i < count; i++)
        take(txn, MP_ITEMS(int64_t, locks.names)[i], false);
    bool ok = !locks.names.failed || mp_no_memory(txn->err);
    mp_buf_free(&locks.names);
    return ok;
}

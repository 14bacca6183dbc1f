/* Waiting for locks without holding up others.
 *
 * The server grants a lock in order of arrival, but only to those who wait there, each on a
 * connection. So a first try waits about as long as a busy domain needs. Later ones wait long, but
 * on at most half of the pool, and the rest only look and come back. */
#include "base/time.h"
#include "store/postgres/driver.h"

enum { FIRST_WAIT_MS = 50, BRIEF_WAIT_MS = 5, LONG_WAIT_MS = 2000, SOLE_CONNECTION_WAIT_MS = 250 };
#define REST (2 * MP_SECOND)

/* One that has waited long in vain is probably behind a frozen worker, and leaves room for those
 * whose domains are only busy. */
static bool join_long_waiters(mp_remote_notes *notes, const mp_lock_history *history,
                              size_t pool_size)
{
    size_t most = pool_size / (history->rests_until ? 4 : 2);
    size_t count = atomic_load(&notes->long_waiters);
    while (!count || count < most) {
        if (atomic_compare_exchange_weak(&notes->long_waiters, &count, count + 1))
            return true;
    }
    return false;
}

/* A read or a migration waits only for a lock on a whole table, which would hold up any other call
 * on that connection just as long. */
int64_t mp_pg_first_wait_ms(mp_access access)
{
    return access == MP_WRITING || access == MP_WRITING_UNSYNCED ? FIRST_WAIT_MS : LONG_WAIT_MS;
}

void mp_pg_limit_waits(mp_db *base, mp_lock_history *history, size_t pool_size)
{
    static const char sql[] = "SELECT set_config('lock_timeout', CAST($1 AS text), true)";
    mp_pg *db = (mp_pg *)base;
    int64_t long_ms = pool_size > 1 ? LONG_WAIT_MS : SOLE_CONNECTION_WAIT_MS;
    db->lock_history = history;
    if (!history->has_timed_out)
        return;
    db->may_wait_long = mp_time_monotonic() >= history->rests_until &&
                        join_long_waiters(base->notes, history, pool_size);
    mp_pg_send(db, MP_SQL(sql, mp_int(db->may_wait_long ? long_ms : BRIEF_WAIT_MS)));
}

void mp_pg_end_waits(mp_pg *db, bool has_committed)
{
    if (!db->lock_history)
        return;
    if (db->may_wait_long)
        atomic_fetch_sub(&db->base.notes->long_waiters, 1);
    if (has_committed)
        *db->lock_history = (mp_lock_history){0};
    db->lock_history->has_timed_out |= db->lock_timed_out;
    if (db->lock_timed_out && db->may_wait_long)
        db->lock_history->rests_until = mp_time_monotonic() + REST;
    db->lock_history = NULL;
    db->may_wait_long = db->lock_timed_out = false;
}

static void take(mp_pg *db, int64_t name, bool is_shared)
{
    mp_pg_send(db, MP_SQL(is_shared ? "SELECT pg_advisory_xact_lock_shared($1)"
                                    : "SELECT pg_advisory_xact_lock($1)",
                          mp_int(name)));
}

/* Waits for whoever has the lock to itself, and lets go at once. */
static void outwait(mp_pg *db, int64_t name)
{
    take(db, name, true);
    mp_pg_send(db, MP_SQL_PLAIN("ROLLBACK TO SAVEPOINT empty_handed"));
}

/* Waiting for the lock itself would put every later sharer behind this one. So it waits for those
 * who have it now, at their exclusive locks. */
static void outwait_sharers(mp_pg *db, int64_t name)
{
    static const char sql[] = "WITH l AS (SELECT pid, mode, granted,"
                              "  (CAST(classid AS bigint) << 32) | CAST(objid AS bigint) AS name"
                              "  FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1)"
                              " SELECT DISTINCT name FROM l WHERE mode = 'ExclusiveLock'"
                              " AND pid IN (SELECT pid FROM l WHERE name = $1 AND granted)";
    PGresult *result = mp_pg_take(db, mp_pg_ask(db, MP_SQL(sql, mp_int(name))));
    for (int row = 0; result && row < libpq.ntuples(result); row++)
        outwait(db, mp_pg_value(result, row, 0).number);
    libpq.clear(result);
}

/* Others queue behind a transaction that holds one lock and waits for the next, or that waits for
 * MP_LOCK_WHOLE. So it first waits for the present holders while it holds nothing, and a frozen
 * holder then stops only this transaction. After that it queues for each lock, so it cannot starve.
 */
static void outwait_all(mp_pg *db, const mp_db_lock *locks, size_t count)
{
    mp_pg_send(db, MP_SQL_PLAIN("SAVEPOINT empty_handed"));
    for (const mp_db_lock *lock = locks; lock < locks + count; lock++) {
        if (lock->mode == MP_LOCK_WHOLE)
            outwait_sharers(db, lock->name);
        else
            outwait(db, lock->name);
    }
    mp_pg_send(db, MP_SQL_PLAIN("RELEASE SAVEPOINT empty_handed"));
}

void mp_pg_lock(mp_db *base, const mp_db_lock *locks, size_t count)
{
    mp_pg *db = (mp_pg *)base;
    size_t exclusive = 0;
    bool has_whole = false;
    for (const mp_db_lock *lock = locks; lock < locks + count; lock++) {
        exclusive += lock->mode == MP_LOCK_EXCLUSIVE;
        has_whole |= lock->mode == MP_LOCK_WHOLE;
    }
    if (has_whole || exclusive > 1)
        outwait_all(db, locks, count);
    for (const mp_db_lock *lock = locks; lock < locks + count; lock++)
        take(db, lock->name, lock->mode == MP_LOCK_SHARED);
}

/* Inside the PostgreSQL driver. Statements go down a pipeline, and nothing is read until an answer
 * is needed. A failure drops the connection, which also undoes its transaction. Only a lock that
 * was not to be had, which is routine, leaves it for the next. */
#ifndef MP_POSTGRES_H
#define MP_POSTGRES_H

#include "store/db.h"
#include "store/postgres/libpq.h"

typedef struct {
    mp_db base;
    PGconn *conn;     /* NULL until a transaction needs it, and after a failure. */
    mp_error failure; /* Why it is NULL. */
    bool was_refused; /* The server itself said that it had undone the transaction. */
    PGconn *aborted;  /* Where `conn` waits for the rollback, after a lock has timed out. */

    /* The host. */
    int64_t most_silence; /* While connecting, or 0 for no limit. */
    int64_t quiet_since;
    bool host_was_silent;
    bool host_is_down; /* After a failure to connect: another is worth trying. */
    bool prefers_writable;
    int64_t fallback_until; /* 0 unless it stands in for a host of the preferred kind. */

    /* The pipeline. */
    mp_buf awaited;   /* What was sent and has not been answered. */
    mp_buf results;   /* Of PGresult *: the transaction's, each until it is taken. */
    size_t unsent;    /* Roughly, in bytes. */
    bool may_prepare; /* False behind a pooler, where each transaction has another session. */
    const char *prepared[MP_STATEMENT_SLOTS];

    /* The transaction. */
    mp_access access;
    bool is_format_known;
    bool server_sees_hangups;
    bool is_unreplicated;          /* The server gave up waiting for a synchronous standby. */
    mp_lock_history *lock_history; /* NULL unless its waits are limited. */
    bool may_wait_long;
    bool lock_timed_out;
    json_t *expected; /* From a query and its parameters to its place in `results`. */

    char url[];
} mp_pg;

/* pipeline.c. After a failure each of these does nothing, or fails again. */

/* Queues a statement whose rows are not wanted. */
void mp_pg_send(mp_pg *db, mp_sql sql);

/* Queues each statement of a script, which it frees. */
void mp_pg_send_script(mp_pg *db, mp_buf *script);

/* Queues a query, and gives its place in `results`. */
size_t mp_pg_ask(mp_pg *db, mp_sql sql);

/* Starts what is queued on its way, and does not wait for answers. */
void mp_pg_dispatch(mp_pg *db);

/* Waits for the answers to all that was queued: one round trip. */
bool mp_pg_collect(mp_pg *db);

/* Waits if need be. The caller clears the result. NULL if it, or one before it, failed. */
PGresult *mp_pg_take(mp_pg *db, size_t place);

void mp_pg_forget_results(mp_pg *db);

/* Good until the result is cleared. */
mp_value mp_pg_value(const PGresult *result, int row, int column);

/* Waits a moment for one of `events` on the socket. Fails once the work should stop. */
bool mp_pg_poll(mp_pg *db, short events, bool *is_ready);

/* After a poll: whether `most_silence` has passed with nothing heard. It then starts anew. */
bool mp_pg_has_fallen_silent(mp_pg *db, bool is_ready);

/* Call it once `failure` is set. Returns false. */
bool mp_pg_drop(mp_pg *db);

/* connect.c. Also creates the schema in a database that lacks it. */
bool mp_pg_connect(mp_pg *db);

/* Drops a connection to a second choice of host, unless it may serve the coming transaction. */
void mp_pg_review_host(mp_pg *db);

/* locks.c. How long a transaction waits for a lock, unless the next function changes that. */
int64_t mp_pg_first_wait_ms(mp_access access);

/* For the first two, see mp_remote. The last must end every transaction. */
void mp_pg_limit_waits(mp_db *base, mp_lock_history *history, size_t pool_size);
void mp_pg_lock(mp_db *base, const mp_db_lock *locks, size_t count);
void mp_pg_end_waits(mp_pg *db, bool has_committed);

/* errors.c. Sets `failure` if the result is a limited wait's timeout. */
bool mp_pg_note_lock_timeout(mp_pg *db, const PGresult *result);

/* Each sets `failure` and drops the connection. */
bool mp_pg_fail_to_connect(mp_pg *db);
bool mp_pg_fail_as_silent(mp_pg *db);
bool mp_pg_fail_without_primary(mp_pg *db, bool may_pass);
bool mp_pg_fail_as_unreplicated(mp_pg *db);
bool mp_pg_fail_with(mp_pg *db, const PGresult *result);
bool mp_pg_lose(mp_pg *db);
bool mp_pg_run_out_of_memory(mp_pg *db);

#endif

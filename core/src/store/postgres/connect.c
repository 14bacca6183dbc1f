/* From a URL to a connection on which the schema exists. */
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "base/time.h"
#include "store/postgres/tls.h"
#include "store/schema.h"

enum { OLDEST_SERVER = 140000 };

/* Any number would do: "mpin". */
#define LOCK_THE_SCHEMA "SELECT pg_advisory_xact_lock(1836083566)"

typedef struct {
    int64_t process;
    int64_t version;
    bool holds_unicode;
    bool is_on_linux;
    bool has_schema;
    bool has_tables;
    bool has_format;
} server_info;

/* libpq would print them. */
static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

/* `connect_timeout`, wherever libpq found it. Without one, longer than any deadline. */
static int64_t patience_of(PGconn *conn)
{
    PQconninfoOption *settings = libpq.conninfo(conn);
    int64_t seconds = 0;
    for (const PQconninfoOption *one = settings; one && one->keyword; one++) {
        if (one->val && strcmp(one->keyword, "connect_timeout") == 0)
            seconds = strtol(one->val, NULL, 10);
    }
    libpq.conninfoFree(settings);
    return (seconds > 0 && seconds < INT32_MAX ? seconds : INT32_MAX) * MP_SECOND;
}

/* libpq keeps no time for a caller that polls, and cannot be told to try its next address. But it
 * does try that when a socket fails while it is connecting. Only silence is timed, so that a host
 * is not charged for those before it, nor for looking up its name. */
static bool log_in(mp_pg *db)
{
    int64_t patience = patience_of(db->conn);
    int64_t quiet_since = mp_time_monotonic();
    int state =
        libpq.status(db->conn) == PQ_CONNECTION_BAD ? PQ_POLLING_FAILED : PQ_POLLING_WRITING;
    while (state == PQ_POLLING_READING || state == PQ_POLLING_WRITING) {
        bool is_ready = false;
        if (!mp_pg_glance(db, state == PQ_POLLING_READING ? POLLIN : POLLOUT, &is_ready))
            return false;
        if (is_ready)
            state = libpq.connectPoll(db->conn);
        else if (mp_time_monotonic() - quiet_since > patience)
            shutdown(libpq.socket(db->conn), SHUT_RDWR);
        else
            continue;
        quiet_since = mp_time_monotonic();
    }
    return state == PQ_POLLING_OK || mp_pg_fail_to_connect(db);
}

static bool shake_hands(mp_pg *db)
{
    mp_pg_tls tls;
    if (!mp_pg_choose_tls(db, &tls))
        return mp_pg_run_out_of_memory(db);
    /* The URL overrides the settings before it, and not those after. */
    static const char *const names[] = {
        "fallback_application_name", "keepalives_idle", "tcp_user_timeout", "dbname",
        "client_encoding",           "sslmode",         "sslrootcert",      NULL};
    const char *values[] = {"mempin", "10",        "20000",         db->url,
                            "UTF8",   tls.sslmode, tls.sslrootcert, NULL};
    db->conn = libpq.connectStartParams(names, values, true);
    if (!db->conn)
        return mp_pg_run_out_of_memory(db);
    libpq.setNoticeProcessor(db->conn, ignore_notice, NULL);
    libpq.setErrorVerbosity(db->conn, PQ_ERRORS_VERBOSE); /* For the SQLSTATE. */
    if (!log_in(db))
        return false;
    return (libpq.setnonblocking(db->conn, true) == 0 && libpq.enterPipelineMode(db->conn)) ||
           mp_pg_lose(db);
}

static bool read_server_info(mp_pg *db, server_info *found)
{
    static const char sql[] =
        "SELECT pg_backend_pid(), CAST(current_setting('server_version_num') AS integer),"
        " getdatabaseencoding() IN ('UTF8', 'SQL_ASCII'), version() LIKE '%linux%',"
        " count(n.oid) > 0, count(c.oid) > 0, count(a.attrelid) > 0"
        " FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid"
        " LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND c.relname = 'format'"
        "  AND a.attname = 'version' AND a.atttypid = CAST('bigint' AS regtype)"
        " WHERE n.nspname = 'mempin'";
    int64_t row[7];
    PGresult *result = mp_pg_take(db, mp_pg_ask(db, MP_SQL_PLAIN(sql)));
    if (!result)
        return false;
    for (int i = 0; i < (int)MP_COUNT(row); i++)
        row[i] = mp_pg_value(result, 0, i).number;
    libpq.clear(result);
    *found = (server_info){row[0], row[1], row[2], row[3], row[4], row[5], row[6]};
    return true;
}

static bool check_server(mp_pg *db, const server_info *found)
{
    if (found->version < OLDEST_SERVER)
        mp_error_set(&db->failure, MP_UNSUPPORTED, "the store needs PostgreSQL 14 or later");
    else if (!found->holds_unicode)
        mp_error_set(&db->failure, MP_UNSUPPORTED,
                     "this database cannot hold every character; create one with ENCODING 'UTF8'");
    else if (found->has_tables && !found->has_format)
        mp_error_set(&db->failure, MP_STORE_FOREIGN,
                     "the schema `mempin` holds another application's tables, and was left as it "
                     "is; point `url` at another database");
    else if (!found->has_format && db->base.must_exist)
        mp_error_set(&db->failure, MP_NOT_FOUND, "this database holds no store; check `url`");
    else
        return true;
    return mp_pg_drop(db);
}

/* Processes that start together go one at a time, and all but the first find the work done. */
static bool create_schema(mp_pg *db)
{
    server_info found;
    mp_pg_send(db, MP_SQL_PLAIN("BEGIN ISOLATION LEVEL READ COMMITTED"));
    mp_pg_send(db, MP_SQL_PLAIN(LOCK_THE_SCHEMA));
    if (!read_server_info(db, &found) || !check_server(db, &found))
        return false;
    /* An administrator may have made the schema, for a user who may not. */
    if (!found.has_schema)
        mp_pg_send(db, MP_SQL_PLAIN("CREATE SCHEMA mempin"));
    if (!found.has_format) {
        mp_buf script = {0};
        mp_schema_for_postgres(&script);
        mp_pg_send_script(db, &script);
    }
    mp_pg_send(db, MP_SQL_PLAIN("COMMIT"));
    return mp_pg_collect(db);
}

bool mp_pg_connect(mp_pg *db)
{
    server_info found;
    if (!shake_hands(db) || !read_server_info(db, &found) || !check_server(db, &found) ||
        (!found.has_format && !create_schema(db)))
        return false;
    /* A pooler greets each client with a process id of its own making. */
    db->may_prepare = found.process == libpq.backendPID(db->conn);
    db->server_sees_hangups = found.is_on_linux;
    db->base.receipt = (mp_receipt){mp_id_new(), 0};
    return true;
}

/* From a URL to a connection on which the schema exists. */
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "base/time.h"
#include "store/postgres/driver.h"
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
    bool is_read_only;
    bool is_standby;
} server_info;

/* Of one search for a host. */
typedef struct {
    mp_pg_settings settings;
    mp_pg_tls tls;
    size_t host_count;
    enum { ANY, WRITABLE, STANDBY } preference;
    int64_t patience; /* With one host's silence, or 0 for no limit. */
} route;

/* With several hosts, where `connect_timeout` does not say. */
#define USUAL_PATIENCE (2 * MP_SECOND)
#define LEAST_PATIENCE (250 * MP_MILLISECOND)
#define MOST_PATIENCE (8 * MP_SECOND)

/* Then the preferred kind of host is looked for again. */
#define FALLBACK_TIME (10 * MP_SECOND)

/* libpq would print them. One matters: a commit whose wait for a synchronous standby is cancelled
 * succeeds with only a warning, known in any language by the function that it comes from. */
static void take_notice(void *context, const char *message)
{
    mp_pg *db = context;
    db->is_unreplicated |= strstr(message, " SyncRepWaitForLSN,") != NULL;
}

/* libpq keeps no time for a caller that polls, and cannot be told to try a name's next address. But
 * it does try that when a socket fails while it is connecting. Only silence is timed, so that an
 * address is not charged for those before it, nor for looking up the name. */
static bool log_in(mp_pg *db)
{
    int state =
        libpq.status(db->conn) == PQ_CONNECTION_BAD ? PQ_POLLING_FAILED : PQ_POLLING_WRITING;
    db->quiet_since = mp_time_monotonic();
    while (state == PQ_POLLING_READING || state == PQ_POLLING_WRITING) {
        bool is_ready = false;
        if (!mp_pg_poll(db, state == PQ_POLLING_READING ? POLLIN : POLLOUT, &is_ready))
            return false;
        if (is_ready)
            state = libpq.connectPoll(db->conn);
        if (mp_pg_has_fallen_silent(db, is_ready))
            shutdown(libpq.socket(db->conn), SHUT_RDWR);
    }
    return state == PQ_POLLING_OK || mp_pg_fail_to_connect(db);
}

static PGconn *start_connection(const mp_pg *db, const route *way, size_t host)
{
    static const char *const lists[] = {"host", "hostaddr", "port"};
    mp_buf entries[MP_COUNT(lists)] = {{0}};
    bool ok = true;
    for (size_t i = 0; way->host_count > 1 && i < MP_COUNT(lists); i++) {
        mp_pg_host_setting(&way->settings, lists[i], host, &entries[i]);
        ok = ok && !entries[i].failed;
    }
    /* The URL overrides the settings before it, and not those after. */
    const char *const settings[][2] = {
        {"fallback_application_name", "mempin"},
        {"keepalives_idle", "10"},
        {"tcp_user_timeout", "20000"},
        {"dbname", db->url},
        {"client_encoding", "UTF8"},
        {"sslmode", way->tls.sslmode},
        {"sslrootcert", way->tls.sslrootcert},
        {lists[0], entries[0].data},
        {lists[1], entries[1].data},
        {lists[2], entries[2].data},
    };
    const char *names[MP_COUNT(settings) + 1] = {0};
    const char *values[MP_COUNT(settings) + 1] = {0};
    for (size_t i = 0; i < MP_COUNT(settings); i++) {
        names[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    PGconn *conn = ok ? libpq.connectStartParams(names, values, true) : NULL;
    for (size_t i = 0; i < MP_COUNT(lists); i++)
        mp_buf_free(&entries[i]);
    return conn;
}

static bool shake_hands(mp_pg *db, const route *way, size_t host)
{
    db->conn = start_connection(db, way, host);
    if (!db->conn)
        return mp_pg_run_out_of_memory(db);
    libpq.setNoticeProcessor(db->conn, take_notice, db);
    libpq.setErrorVerbosity(db->conn, PQ_ERRORS_VERBOSE); /* For the SQLSTATE, and the function. */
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
        " count(n.oid) > 0, count(c.oid) > 0, count(a.attrelid) > 0,"
        " current_setting('transaction_read_only') = 'on', pg_is_in_recovery()"
        " FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid"
        " LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND c.relname = 'format'"
        "  AND a.attname = 'version' AND a.atttypid = CAST('bigint' AS regtype)"
        " WHERE n.nspname = 'mempin'";
    int64_t row[9];
    PGresult *result = mp_pg_take(db, mp_pg_ask(db, MP_SQL_PLAIN(sql)));
    if (!result)
        return false;
    for (int i = 0; i < (int)MP_COUNT(row); i++)
        row[i] = mp_pg_value(result, 0, i).number;
    libpq.clear(result);
    *found = (server_info){row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8]};
    return true;
}

static bool try_host(mp_pg *db, const route *way, size_t host, server_info *found)
{
    db->host_is_down = db->base.failure_may_pass = db->was_refused = false;
    db->most_silence = way->patience;
    bool ok = shake_hands(db, way, host);
    /* A pooler admits a client though its server is gone. Or it is only busy, which is no reason to
     * leave the only host. */
    if (way->host_count == 1)
        db->most_silence = 0;
    ok = ok && read_server_info(db, found);
    db->most_silence = 0;
    return ok;
}

static bool is_preferred(const route *way, const server_info *found)
{
    return way->preference == ANY ||
           (way->preference == WRITABLE ? !found->is_read_only : found->is_standby);
}

static size_t first_host(const mp_pg *db, const route *way)
{
    if (strcmp(mp_pg_setting(&way->settings, "load_balance_hosts"), "random") == 0)
        return mp_id_new().bytes[15];
    return atomic_load(&db->base.notes->last_host);
}

/* Tries each once. libpq could go through them, but it ends at one that accepts and is silent. */
static bool try_hosts(mp_pg *db, const route *way, server_info *found)
{
    mp_remote_notes *notes = db->base.notes;
    size_t first = first_host(db, way);
    size_t fallback = SIZE_MAX;
    bool any_is_down = false;
    mp_error telling = {0};
    for (size_t i = 0; i < way->host_count; i++) {
        size_t host = (first + i) % way->host_count;
        if (!try_host(db, way, host, found)) {
            if (!db->host_is_down)
                return false;
            any_is_down = true;
            /* One that is starting is worth waiting for, whatever ails those after it. */
            if (telling.code != MP_STORE_BUSY)
                telling = db->failure;
        } else if (is_preferred(way, found)) {
            atomic_store(&notes->last_host, host);
            atomic_store(&notes->has_preferred_host, true);
            atomic_store(&notes->has_had_preferred_host, true);
            return true;
        } else {
            fallback = fallback < host ? fallback : host;
            mp_pg_drop(db);
        }
    }
    atomic_store(&notes->has_preferred_host, false);
    if (fallback == SIZE_MAX) {
        db->failure = telling;
        return false;
    }
    if (way->preference == WRITABLE && db->access != MP_READING)
        return mp_pg_fail_without_primary(db, any_is_down ||
                                                  atomic_load(&notes->has_had_preferred_host));
    db->fallback_until = mp_time_monotonic() + FALLBACK_TIME;
    return try_host(db, way, fallback, found);
}

/* Gives whether the patience is only a guess. */
static bool plan_route(mp_pg *db, route *way)
{
    const mp_pg_settings *settings = &way->settings;
    int64_t seconds = strtol(mp_pg_setting(settings, "connect_timeout"), NULL, 10);
    mp_pg_choose_tls(settings, db->base.ca_file, &way->tls);
    way->host_count = mp_pg_host_count(settings);
    way->patience = seconds > 0 && seconds < INT32_MAX ? seconds * MP_SECOND : 0;
    if (way->host_count == 1)
        return false;
    if (!mp_pg_setting_is_given(settings, "target_session_attrs"))
        way->preference = WRITABLE;
    else if (strcmp(mp_pg_setting(settings, "target_session_attrs"), "prefer-standby") == 0)
        way->preference = STANDBY;
    if (*mp_pg_setting(settings, "connect_timeout"))
        return false;
    int64_t share = db->base.time_left_ms * MP_MILLISECOND / (int64_t)way->host_count;
    way->patience = share < LEAST_PATIENCE   ? LEAST_PATIENCE
                    : share < USUAL_PATIENCE ? share
                                             : USUAL_PATIENCE;
    return true;
}

static bool find_host(mp_pg *db, server_info *found)
{
    route way = {0};
    bool ok = false;
    bool goes_on = mp_pg_settings_load(&way.settings, db->url) || mp_pg_run_out_of_memory(db);
    bool is_guess = goes_on && plan_route(db, &way);
    db->prefers_writable = way.preference == WRITABLE;
    /* A host that is only slow, as when it wakes, gets longer each time. */
    while (goes_on) {
        db->host_was_silent = false;
        db->fallback_until = 0;
        ok = try_hosts(db, &way, found);
        goes_on = !ok && is_guess && db->host_was_silent && db->host_is_down;
        way.patience = 2 * way.patience < MOST_PATIENCE ? 2 * way.patience : MOST_PATIENCE;
    }
    mp_pg_settings_free(&way.settings);
    return ok;
}

void mp_pg_review_host(mp_pg *db)
{
    if (db->conn && db->fallback_until &&
        ((db->prefers_writable && db->access != MP_READING) ||
         atomic_load(&db->base.notes->has_preferred_host) ||
         mp_time_monotonic() > db->fallback_until))
        mp_pg_drop(db);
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
    server_info found = {0};
    if (!find_host(db, &found) || !check_server(db, &found) ||
        (!found.has_format && !create_schema(db)))
        return false;
    /* A pooler greets each client with a process id of its own making. */
    db->may_prepare = found.process == libpq.backendPID(db->conn);
    db->server_sees_hangups = found.is_on_linux;
    db->base.receipt = (mp_receipt){mp_id_new(), 0};
    return true;
}

#include <errno.h>
#include <poll.h>
#include <stdio.h>

#include "base/array.h"
#include "base/time.h"
#include "store/postgres/driver.h"

enum { BOOL_OID = 16, BYTEA_OID = 17, INT8_OID = 20, INT2_OID = 21, INT4_OID = 23, TEXT_OID = 25 };
enum { BINARY = 1, MAX_PARAMS = 24 };

/* A pipeline is read or sent on when it grows past these, so that neither side hoards it. */
enum { MOST_AWAITED = 4096, MOST_UNSENT = 256 * 1024, STATEMENT_OVERHEAD = 64 };

typedef struct {
    enum { UNWANTED, WANTED, PREPARED, SYNC } kind;
    size_t place; /* In `results`, or in `prepared`. */
} reply;

typedef struct {
    int count;
    unsigned types[MAX_PARAMS];
    const char *values[MAX_PARAMS];
    int sizes[MAX_PARAMS];
    int formats[MAX_PARAMS];
    unsigned char numbers[MAX_PARAMS][sizeof(int64_t)];
} parameters;

bool mp_pg_drop(mp_pg *db)
{
    if (db->conn || db->aborted)
        libpq.finish(db->conn ? db->conn : db->aborted);
    db->conn = db->aborted = NULL;
    db->unsent = 0;
    db->may_prepare = false;
    mp_buf_free(&db->awaited);
    memset(db->prepared, 0, sizeof db->prepared);
    return false;
}

bool mp_pg_poll(mp_pg *db, short events, bool *is_ready)
{
    enum { MOMENT_MS = 5 };
    struct pollfd socket = {libpq.socket(db->conn), events, 0};
    int ready = socket.fd >= 0 ? poll(&socket, 1, MOMENT_MS) : 0;
    if (socket.fd < 0 || (ready < 0 && errno != EINTR))
        return mp_pg_lose(db);
    *is_ready = ready > 0;
    return *is_ready || mp_db_may_continue(&db->base, &db->failure) || mp_pg_drop(db);
}

bool mp_pg_has_fallen_silent(mp_pg *db, bool is_ready)
{
    if (!db->most_silence)
        return false;
    int64_t now = mp_time_monotonic();
    bool is_silent = !is_ready && now - db->quiet_since > db->most_silence;
    if (is_ready || is_silent)
        db->quiet_since = now;
    db->host_was_silent |= is_silent;
    return is_silent;
}

/* Reads from a quiet socket too: libpq may have left the end of a large TLS record in OpenSSL. */
static bool take_input(mp_pg *db, short events)
{
    bool is_ready = false;
    if (!mp_pg_poll(db, events, &is_ready))
        return false;
    if (mp_pg_has_fallen_silent(db, is_ready))
        return mp_pg_fail_as_silent(db);
    return libpq.consumeInput(db->conn) || mp_pg_lose(db);
}

/* The server may stop reading until its answers are taken, so those are read meanwhile. */
static bool flush(mp_pg *db)
{
    int outcome = 0;
    db->unsent = 0;
    while ((outcome = libpq.flush(db->conn)) > 0) {
        if (!take_input(db, POLLIN | POLLOUT))
            return false;
    }
    return outcome == 0 || mp_pg_lose(db);
}

static bool await(mp_pg *db, int was_queued, reply next)
{
    if (!was_queued)
        return mp_pg_lose(db);
    mp_buf_add(&db->awaited, &next, sizeof next);
    return !db->awaited.failed || mp_pg_run_out_of_memory(db);
}

static size_t encode(mp_sql sql, parameters *out)
{
    static const unsigned types[] = {
        [MP_NULL] = 0, [MP_INT] = INT8_OID, [MP_TEXT] = TEXT_OID, [MP_BLOB] = BYTEA_OID};
    size_t size = STATEMENT_OVERHEAD;
    out->count = (int)(sql.count < MAX_PARAMS ? sql.count : MAX_PARAMS);
    for (int i = 0; i < out->count; i++) {
        mp_value value = sql.params[i];
        if (value.type == MP_INT) {
            for (size_t k = 0; k < sizeof(int64_t); k++)
                out->numbers[i][k] = (unsigned char)((uint64_t)value.number >> (56 - 8 * k));
            value.data = out->numbers[i];
            value.size = sizeof(int64_t);
        }
        out->types[i] = types[value.type];
        out->values[i] = value.data;
        out->sizes[i] = (int)value.size;
        out->formats[i] = BINARY;
        size += value.size;
    }
    return size;
}

/* Where `text` is prepared, or may be. -1 if nowhere. */
static int slot_for(const mp_pg *db, const char *text)
{
    size_t at = (uintptr_t)text % MP_STATEMENT_SLOTS;
    for (int tries = 0; db->may_prepare && tries < MP_STATEMENT_SLOTS; tries++) {
        if (!db->prepared[at] || db->prepared[at] == text)
            return (int)at;
        at = (at + 1) % MP_STATEMENT_SLOTS;
    }
    return -1;
}

static bool queue_prepared(mp_pg *db, int slot, const char *text, const parameters *given,
                           reply next)
{
    char name[16];
    (void)snprintf(name, sizeof name, "m%d", slot);
    if (!db->prepared[slot] &&
        !await(db, libpq.sendPrepare(db->conn, name, text, given->count, given->types),
               (reply){PREPARED, (size_t)slot}))
        return false;
    db->prepared[slot] = text;
    return await(db,
                 libpq.sendQueryPrepared(db->conn, name, given->count, given->values, given->sizes,
                                         given->formats, BINARY),
                 next);
}

static void queue(mp_pg *db, mp_sql sql, reply next)
{
    parameters given;
    if (!db->conn || (MP_LENGTH(reply, db->awaited) >= MOST_AWAITED && !mp_pg_collect(db)))
        return;
    db->unsent += encode(sql, &given);
    int slot = slot_for(db, sql.text);
    bool ok = slot >= 0
                  ? queue_prepared(db, slot, sql.text, &given, next)
                  : await(db,
                          libpq.sendQueryParams(db->conn, sql.text, given.count, given.types,
                                                given.values, given.sizes, given.formats, BINARY),
                          next);
    if (ok && db->unsent > MOST_UNSENT)
        flush(db);
}

void mp_pg_send(mp_pg *db, mp_sql sql)
{
    queue(db, sql, (reply){UNWANTED, 0});
}

/* The next semicolon that is outside a block between $$ and $$. */
static char *statement_end(char *at)
{
    for (bool is_in_block = false; *at; at++) {
        is_in_block ^= at[0] == '$' && at[1] == '$';
        if (*at == ';' && !is_in_block)
            return at;
    }
    return NULL;
}

void mp_pg_send_script(mp_pg *db, mp_buf *script)
{
    /* A prepared statement is known by its address, which these do not keep. */
    bool may_prepare = db->may_prepare;
    db->may_prepare = false;
    if (script->failed)
        mp_pg_run_out_of_memory(db);
    for (char *at = script->data, *end = NULL; db->conn && (end = statement_end(at));
         at = end + 1) {
        *end = '\0';
        mp_pg_send(db, MP_SQL_PLAIN(at));
    }
    db->may_prepare = may_prepare && db->conn;
    mp_buf_free(script);
}

size_t mp_pg_ask(mp_pg *db, mp_sql sql)
{
    size_t place = MP_LENGTH(PGresult *, db->results);
    mp_buf_add(&db->results, &(PGresult *){NULL}, sizeof(PGresult *));
    if (db->results.failed)
        mp_pg_run_out_of_memory(db);
    queue(db, sql, (reply){WANTED, place});
    return place;
}

void mp_pg_dispatch(mp_pg *db)
{
    size_t count = MP_LENGTH(reply, db->awaited);
    if (count && MP_ITEMS(reply, db->awaited)[count - 1].kind != SYNC &&
        await(db, libpq.pipelineSync(db->conn), (reply){SYNC, 0}))
        flush(db);
}

/* `*result` may be NULL, which is how libpq ends each statement's results. */
static bool read_result(mp_pg *db, PGresult **result)
{
    while (libpq.isBusy(db->conn)) {
        if (!take_input(db, POLLIN))
            return false;
    }
    *result = libpq.getResult(db->conn);
    return true;
}

static bool receive(mp_pg *db, reply next)
{
    PGresult *result = NULL;
    PGresult *end = NULL;
    if (!read_result(db, &result))
        return false;
    int status = libpq.resultStatus(result);
    /* After a failure the server skips all that comes before the next sync. */
    bool has_failed = status == PQ_PIPELINE_ABORTED || mp_pg_note_lock_timeout(db, result);
    bool ok = next.kind == SYNC ? status == PQ_PIPELINE_SYNC
                                : status == PQ_COMMAND_OK || status == PQ_TUPLES_OK || has_failed;
    if (has_failed && next.kind == PREPARED)
        db->prepared[next.place] = NULL;
    ok = (ok || mp_pg_fail_with(db, result)) &&
         (next.kind == SYNC || (read_result(db, &end) && (!end || mp_pg_fail_with(db, end))));
    if (ok && !has_failed && next.kind == WANTED)
        MP_ITEMS(PGresult *, db->results)[next.place] = result;
    else
        libpq.clear(result);
    libpq.clear(end);
    return ok;
}

bool mp_pg_collect(mp_pg *db)
{
    mp_pg_dispatch(db);
    for (size_t i = 0; i < MP_LENGTH(reply, db->awaited); i++)
        receive(db, MP_ITEMS(reply, db->awaited)[i]);
    mp_buf_truncate(&db->awaited, 0);
    if (db->conn && db->lock_timed_out) {
        db->aborted = db->conn;
        db->conn = NULL;
    }
    return db->conn != NULL;
}

PGresult *mp_pg_take(mp_pg *db, size_t place)
{
    if (place >= MP_LENGTH(PGresult *, db->results))
        return NULL;
    if (!MP_ITEMS(PGresult *, db->results)[place])
        mp_pg_collect(db);
    PGresult *result = MP_ITEMS(PGresult *, db->results)[place];
    MP_ITEMS(PGresult *, db->results)[place] = NULL;
    return result;
}

void mp_pg_forget_results(mp_pg *db)
{
    for (size_t i = 0; i < MP_LENGTH(PGresult *, db->results); i++)
        libpq.clear(MP_ITEMS(PGresult *, db->results)[i]);
    mp_buf_free(&db->results);
    for (size_t i = 0; i < MP_LENGTH(reply, db->awaited); i++) {
        reply *next = &MP_ITEMS(reply, db->awaited)[i];
        next->kind = next->kind == WANTED ? UNWANTED : next->kind;
    }
}

mp_value mp_pg_value(const PGresult *result, int row, int column)
{
    if (row >= libpq.ntuples(result) || libpq.getisnull(result, row, column))
        return mp_text(NULL);
    const char *data = libpq.getvalue(result, row, column);
    size_t size = (size_t)libpq.getlength(result, row, column);
    unsigned type = libpq.ftype(result, column);
    if (type != INT8_OID && type != INT4_OID && type != INT2_OID && type != BOOL_OID)
        return (mp_value){type == BYTEA_OID ? MP_BLOB : MP_TEXT, 0, data, size};
    uint64_t number = size && (data[0] & 0x80) ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (unsigned char)data[i];
    return mp_int((int64_t)number);
}

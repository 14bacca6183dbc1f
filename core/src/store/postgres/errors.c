/* libpq's account of a failed connection quotes parts of the URL, and a mistyped URL has its
 * password in any of them. So none of its words are passed on. */
#include "store/postgres/driver.h"

typedef struct {
    const char *sign;
    mp_code code;
    bool may_pass;
    const char *message;
} cause;

#define WRONG_LOGIN "PostgreSQL refused the login; check the user and the password in `url`"
#define NO_DATABASE "PostgreSQL has no such database; create it, or correct `url`"
#define OTHER_KIND "no host in `url` is of the kind that its `target_session_attrs` asks for"
#define LOCK_TIMEOUT "55P03"
#define NO_ROOM " 53300: "
#define UNREACHABLE "PostgreSQL cannot be reached; see that it runs, at the host and port in `url`"

/* The first whose sign is in libpq's message. PgBouncer has words where PostgreSQL has codes. */
static const cause causes_at_connection[] = {
    {" 28P01: ", MP_STORE_UNAVAILABLE, false, WRONG_LOGIN},
    {"authentication failed", MP_STORE_UNAVAILABLE, false, WRONG_LOGIN},
    {" 28000: ", MP_STORE_UNAVAILABLE, false,
     "PostgreSQL does not admit this user from here; check `url`, its `sslmode`, and pg_hba.conf"},
    {" 3D000: ", MP_STORE_UNAVAILABLE, false, NO_DATABASE},
    {"no such database", MP_STORE_UNAVAILABLE, false, NO_DATABASE},
    {" 42501: ", MP_STORE_UNAVAILABLE, false, "this user may not connect to that database"},
    {" 57P03: ", MP_STORE_BUSY, true, "PostgreSQL is starting or stopping"},
    {NO_ROOM, MP_STORE_BUSY, true,
     "PostgreSQL has no connection to spare; lower `pool_size`, or use a pooler"},
    {"for a verified SSL connection", MP_STORE_UNAVAILABLE, false,
     "PostgreSQL's certificate cannot be verified by `hostaddr` alone; add its `host` to `url`"},
    {"root certificate file", MP_STORE_UNAVAILABLE, false,
     "the authorities for PostgreSQL's certificate cannot be read; name a PEM file of them in "
     "`ca_file`, or as `sslrootcert` in `url`"},
    {"certificate", MP_STORE_UNAVAILABLE, false,
     "PostgreSQL's certificate was not accepted; check the host in `url`, and name a private "
     "authority's file in `ca_file`, or as `sslrootcert` in `url`"},
    {"does not support SSL", MP_STORE_UNAVAILABLE, false,
     "PostgreSQL offers no TLS, which another host needs by default, as does an `sslmode` that "
     "asks for it; turn TLS on, or on a network that you trust add sslmode=disable to `url`"},
    {"translate host name", MP_STORE_UNAVAILABLE, true,
     "the host in `url` is not known; in a password, write @ as %40 and / as %2F"},
    {"session is ", MP_STORE_UNAVAILABLE, true, OTHER_KIND},
    {"hot standby mode", MP_STORE_UNAVAILABLE, true, OTHER_KIND},
    {"invalid ", MP_STORE_UNAVAILABLE, false,
     "a setting in `url` is not valid; in a password, write @ as %40 and / as %2F"},
    {"", MP_STORE_UNAVAILABLE, true, UNREACHABLE},
};

/* The first whose sign starts the SQLSTATE. The server's own message is added to it. */
static const cause causes_in_statement[] = {
    {"08", MP_STORE_UNAVAILABLE, true, "the connection to PostgreSQL failed"},
    {"57P", MP_STORE_UNAVAILABLE, true, "PostgreSQL ended the connection"},
    {"25P03", MP_STORE_UNAVAILABLE, true, "PostgreSQL ended the connection"},
    {"40", MP_STORE_BUSY, true, "another transaction was in the way"},
    {LOCK_TIMEOUT, MP_STORE_BUSY, true, "another transaction kept the domain locked"},
    {"57014", MP_STORE_BUSY, true, "PostgreSQL stopped a statement"},
    {"53100", MP_STORE_FULL, false, "PostgreSQL's disk is full; make room, and try again"},
    {"25006", MP_STORE_READ_ONLY, false, "this database is read-only; point `url` at the primary"},
    {"42501", MP_STORE_READ_ONLY, false,
     "this user lacks a right; grant it the schema `mempin`, or CREATE on the database"},
    {"54", MP_TOO_LARGE, false, "a value is too large for PostgreSQL; shorten it"},
    {"23", MP_STORE_CORRUPT, false, "the store's rows disagree; restore it from a backup"},
    {"42", MP_STORE_CORRUPT, false, "the schema `mempin` was altered; restore it from a backup"},
    {"XX", MP_STORE_CORRUPT, false, "the database is damaged; restore it from a backup"},
    {"", MP_STORE_UNAVAILABLE, false, "PostgreSQL refused a statement"},
};

static void note(mp_pg *db, const cause *why, const char *detail)
{
    mp_error_set(&db->failure, why->code, "%s%s%s%s", why->message, detail ? " (" : "",
                 detail ? detail : "", detail ? ")" : "");
    db->base.failure_may_pass = why->may_pass;
    /* One that is only full may be the primary, whose reads must not go to a standby. */
    db->host_is_down = why->may_pass && strcmp(why->sign, NO_ROOM) != 0;
}

static bool fail_for(mp_pg *db, const cause *why, const char *detail)
{
    note(db, why, detail);
    return mp_pg_drop(db);
}

bool mp_pg_fail_to_connect(mp_pg *db)
{
    static const cause no_password = {
        .code = MP_STORE_UNAVAILABLE,
        .message = "PostgreSQL asks for a password; put it in `url`, or in PGPASSWORD",
    };
    if (libpq.connectionNeedsPassword(db->conn))
        return fail_for(db, &no_password, NULL);
    const cause *why = causes_at_connection;
    while (!strstr(libpq.errorMessage(db->conn), why->sign))
        why++;
    return fail_for(db, why, NULL);
}

bool mp_pg_fail_as_silent(mp_pg *db)
{
    static const cause silent = {"", MP_STORE_UNAVAILABLE, true, UNREACHABLE};
    return fail_for(db, &silent, NULL);
}

bool mp_pg_fail_without_primary(mp_pg *db, bool may_pass)
{
    static const cause none = {"", MP_STORE_READ_ONLY, false,
                               "every host in `url` is read-only; add the primary"};
    static const cause lost = {"", MP_STORE_UNAVAILABLE, true,
                               "no host in `url` that can be reached takes writes; start the "
                               "primary, or promote a standby"};
    return fail_for(db, may_pass ? &lost : &none, NULL);
}

bool mp_pg_fail_as_unreplicated(mp_pg *db)
{
    static const cause unreplicated = {"", MP_STORE_BUSY, true,
                                       "PostgreSQL's synchronous standby did not confirm a commit"};
    return fail_for(db, &unreplicated, NULL);
}

static void note_refusal(mp_pg *db, const PGresult *result, const char *state)
{
    /* A server may die after it has committed, and class 08 is a pooler's word for that. */
    const char *severity = libpq.resultErrorField(result, PQ_FIELD_SEVERITY);
    db->was_refused = severity && strcmp(severity, "ERROR") == 0 && strncmp(state, "08", 2) != 0;
    const cause *why = causes_in_statement;
    while (strncmp(state, why->sign, strlen(why->sign)) != 0)
        why++;
    note(db, why, libpq.resultErrorField(result, PQ_FIELD_MESSAGE));
}

bool mp_pg_note_lock_timeout(mp_pg *db, const PGresult *result)
{
    const char *state = libpq.resultErrorField(result, PQ_FIELD_SQLSTATE);
    if (!db->lock_history || !state || strcmp(state, LOCK_TIMEOUT) != 0)
        return false;
    note_refusal(db, result, state);
    db->lock_timed_out = true;
    return true;
}

bool mp_pg_fail_with(mp_pg *db, const PGresult *result)
{
    const char *state = libpq.resultErrorField(result, PQ_FIELD_SQLSTATE);
    if (!state)
        return mp_pg_lose(db);
    note_refusal(db, result, state);
    return mp_pg_drop(db);
}

bool mp_pg_lose(mp_pg *db)
{
    static const cause lost = {"", MP_STORE_UNAVAILABLE, true,
                               "the connection to PostgreSQL was lost"};
    return fail_for(db, &lost, NULL);
}

bool mp_pg_run_out_of_memory(mp_pg *db)
{
    mp_no_memory(&db->failure);
    return mp_pg_drop(db);
}

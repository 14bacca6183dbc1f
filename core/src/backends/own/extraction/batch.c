#include "backends/own/extraction/batch.h"

#include <errno.h>
#include <signal.h>
#include <sodium.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/hash.h"
#include "chat/speaker.h"

enum { MOST_TURNS = 48, MOST_CHARS = 12000, DUE_TURNS = 6, STUBBORN = 3 };
#define DUE_AGE (10 * MP_MINUTE)

/* Within one batch a later fact cannot replace an earlier one, so a long pause ends it. */
#define LONGEST_PAUSE (6 * MP_HOUR)

/* clang-format off */
/* One that a fact quotes has been read, in the store that it was copied from. */
#define IS_PENDING(now, cutoff)                                                                    \
    "m.speaker IS NOT NULL AND m.is_document = 0 AND m.is_hidden = 0 AND m.superseded_by IS NULL"  \
    " AND " MP_UNEXPIRED("m", now, cutoff) " AND NOT EXISTS (SELECT 1 FROM source s"               \
    "  WHERE s.domain_id = m.domain_id AND s.turn_id = m.id)"
#define TURNS_BETWEEN                                                                              \
    " FROM memory m WHERE m.domain_id = $1 AND m.seq >= $2 AND m.seq <= $3 AND "                   \
    IS_PENDING("$4", "$5") " ORDER BY m.seq LIMIT $6"
/* clang-format on */
#define BETWEEN(txn, batch, last, most)                                                            \
    mp_int((batch)->domain_id), mp_int((batch)->first), mp_int(last), MP_EXPIRY(txn), mp_int(most)
#define INSERT_BATCH                                                                               \
    "INSERT INTO batch (domain_id, first_seq, last_seq, failures, token, machine, process,"        \
    " free_at)"
#define OF_BATCH " WHERE domain_id = $1 AND first_seq = $2"
#define KEY(batch) mp_int((batch)->domain_id), mp_int((batch)->first)

/* The tokens of this process's calls. A call that finds no free slot here only risks that its work
 * is done twice. */
static _Atomic int64_t claims[1024];

static bool swap_claim(int64_t from, int64_t to)
{
    for (size_t i = 0; i < MP_COUNT(claims); i++) {
        if (atomic_compare_exchange_strong(&claims[i], &(int64_t){from}, to))
            return true;
    }
    return false;
}

int64_t mp_claim_begin(void)
{
    uint64_t random = 0;
    randombytes_buf(&random, sizeof random);
    int64_t token = (int64_t)(random >> 1 | 1);
    swap_claim(0, token);
    return token;
}

void mp_claim_end(int64_t token)
{
    swap_claim(token, 0);
}

static int64_t this_machine(void)
{
    char name[256] = {0};
    (void)gethostname(name, sizeof name - 1);
    return (int64_t)(mp_hash(0, name, strlen(name)) >> 1);
}

/* Whether a claim's holder still runs. One on another machine is believed until its time is up.
 * If this errs, two calls ask the model,
 * and still only one stores the answer. */
static bool is_alive(int64_t token, int64_t machine, int64_t process)
{
    if (machine != this_machine())
        return true;
    if (process == getpid())
        return swap_claim(token, token);
    return process > 0 && process <= INT32_MAX && (kill((pid_t)process, 0) == 0 || errno != ESRCH);
}

bool mp_batch_measure(mp_txn *txn, int64_t end, mp_batch *batch, bool *is_due)
{
    static const char sql[] =
        "SELECT m.seq, CASE WHEN " MP_IS_USERS " THEN 1 ELSE 0 END, m.timestamp, length(m.content),"
        " coalesce(m.thread, '')" TURNS_BETWEEN;
    mp_sql query = MP_SQL(sql, BETWEEN(txn, batch, end - 1, 2 * (int64_t)MOST_TURNS));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    int64_t chars = 0;
    mp_time last_time = 0;
    uint64_t thread = 0;
    *is_due = false;
    batch->last = end - 1;
    batch->users = 0;
    for (int count = 0; mp_rows_next(&rows); count++) {
        const mp_value *row = rows.column;
        bool is_users = row[1].number;
        mp_time time = mp_time_clamp(row[2].number);
        int64_t most = is_users ? MP_USERS_TURN_SHOWN : MP_OTHERS_TURN_SHOWN;
        chars += row[3].number < most ? row[3].number : most;
        bool is_full = count >= MOST_TURNS || chars > MOST_CHARS ||
                       time - last_time > LONGEST_PAUSE || last_time - time > LONGEST_PAUSE;
        /* An answer stays with its question. */
        if ((batch->users && is_users && is_full) || count == 2 * MOST_TURNS - 1) {
            batch->last = row[0].number - 1;
            *is_due = true;
            break;
        }
        uint64_t own = mp_hash(0, row[4].data, row[4].size);
        *is_due |= txn->task->now - time > DUE_AGE || (count && own != thread);
        batch->users += is_users;
        last_time = time;
        thread = own;
    }
    *is_due |= !batch->users || batch->users >= DUE_TURNS;
    return mp_rows_end(&rows);
}

/* Sets the first that is worth another try, and the first that keeps failing. */
static bool find_taken(mp_txn *txn, int64_t token, mp_batch *retry, mp_batch *stubborn,
                       bool *is_busy)
{
    static const char sql[] =
        "SELECT first_seq, last_seq, failures, token, machine, process, free_at"
        " FROM batch WHERE domain_id = $1 ORDER BY first_seq";
    const mp_task *task = txn->task;
    mp_rows rows = mp_db_query(txn->db, MP_SQL(sql, mp_int(retry->domain_id)), txn->err);
    while (mp_rows_next(&rows)) {
        const mp_value *row = rows.column;
        bool is_early = task->now < row[6].number;
        mp_batch *slot = row[2].number < STUBBORN ? retry : stubborn;
        if (row[3].number == token)
            continue;
        *is_busy |=
            row[5].number && is_early && is_alive(row[3].number, row[4].number, row[5].number);
        bool rests = !row[5].number && is_early && mp_json_flag(task->args, "when_due");
        if (!rests && slot->last < slot->first)
            *slot = (mp_batch){slot->domain_id, row[0].number, row[1].number,
                               .failures = row[2].number};
    }
    return mp_rows_end(&rows);
}

bool mp_batch_choose(mp_txn *txn, int64_t domain_id, int64_t token, int64_t end, mp_batch *batch)
{
    static const char sql[] = "SELECT first_unread FROM domain WHERE id = $1 AND name IS NOT NULL";
    const mp_batch none = {domain_id, .last = -1};
    mp_batch stubborn = none;
    mp_batch fresh = {domain_id, end, .is_new = true};
    bool is_busy = false;
    bool is_due = false;
    *batch = none;
    if (!find_taken(txn, token, batch, &stubborn, &is_busy) ||
        !mp_db_int(txn->db, MP_SQL(sql, mp_int(domain_id)), &fresh.first, txn->err))
        return false;
    if (is_busy || batch->last >= batch->first) {
        *batch = is_busy ? none : *batch;
        return true;
    }
    if (fresh.first < end && !mp_batch_measure(txn, end, &fresh, &is_due))
        return false;
    *batch = fresh.first < end && (is_due || !mp_json_flag(txn->task->args, "when_due")) ? fresh
                                                                                         : stubborn;
    return true;
}

bool mp_batch_take(mp_txn *txn, const mp_batch *batch, int64_t token)
{
    static const char move[] = "UPDATE domain SET first_unread = $2 WHERE id = $1";
    static const char hold[] =
        INSERT_BATCH " VALUES ($1, $2, $3, 0, $4, $5, $6, $7) ON CONFLICT (domain_id, first_seq)"
                     " DO UPDATE SET token = $4, machine = $5, process = $6, free_at = $7";
    mp_time until = txn->task->now + txn->task->time_left_ms * MP_MILLISECOND + 10 * MP_SECOND;
    return (!batch->is_new ||
            mp_db_run(txn->db, MP_SQL(move, mp_int(batch->domain_id), mp_int(batch->last + 1)),
                      txn->err)) &&
           mp_db_run(txn->db,
                     MP_SQL(hold, KEY(batch), mp_int(batch->last), mp_int(token),
                            mp_int(this_machine()), mp_int(getpid()), mp_int(until)),
                     txn->err);
}

bool mp_batch_is_held(mp_txn *txn, const mp_batch *batch, int64_t token, bool *is_held)
{
    static const char sql[] = "SELECT token FROM batch" OF_BATCH;
    int64_t holder = 0;
    bool ok = mp_db_int(txn->db, MP_SQL(sql, KEY(batch)), &holder, txn->err);
    *is_held = holder == token;
    return ok;
}

bool mp_batch_finish(mp_txn *txn, const mp_batch *batch)
{
    static const char sql[] = "DELETE FROM batch" OF_BATCH;
    return mp_db_run(txn->db, MP_SQL(sql, KEY(batch)), txn->err);
}

bool mp_batch_give_up(mp_txn *txn, const mp_batch *batch, int64_t token, int64_t middle)
{
    enum { MOST_DOUBLINGS = 10 };
    static const char leave[] = "UPDATE batch SET last_seq = $3, failures = $4, token = $5, "
                                "process = 0, free_at = $6" OF_BATCH;
    static const char split[] = INSERT_BATCH " SELECT domain_id, last_seq + 1, $3, failures,"
                                             " token, machine, 0, free_at FROM batch" OF_BATCH;
    int doublings =
        (uint64_t)batch->failures < MOST_DOUBLINGS ? (int)batch->failures : MOST_DOUBLINGS;
    mp_time free_at = token ? txn->task->now + (MP_MINUTE << doublings) : 0;
    int64_t failures = batch->failures + (token && batch->failures < INT32_MAX);
    return mp_db_run(txn->db,
                     MP_SQL(leave, KEY(batch), mp_int(middle ? middle - 1 : batch->last),
                            mp_int(failures), mp_int(token), mp_int(free_at)),
                     txn->err) &&
           (!middle ||
            mp_db_run(txn->db, MP_SQL(split, KEY(batch), mp_int(batch->last)), txn->err));
}

bool mp_batch_list_turns(mp_txn *txn, const mp_batch *batch, mp_buf *seqs)
{
    static const char sql[] = "SELECT m.seq" TURNS_BETWEEN;
    return mp_row_list_seqs(
        txn, MP_SQL(sql, BETWEEN(txn, batch, batch->last, 4 * (int64_t)MOST_TURNS)), seqs);
}

bool mp_batch_count_backlog(mp_txn *txn, int64_t domain_id, mp_backlog *backlog)
{
    /* clang-format off */
    static const char sql[] =
        "SELECT (SELECT count(*) FROM memory m WHERE m.domain_id = $1 AND m.seq >= d.first_unread"
        "  AND " MP_IS_USERS " AND " IS_PENDING("$2", "$3") ")"
        " + (SELECT count(*) FROM batch b CROSS JOIN memory m WHERE b.domain_id = $1"
        "  AND m.domain_id = $1 AND m.seq >= b.first_seq AND m.seq <= b.last_seq"
        "  AND " MP_IS_USERS " AND " IS_PENDING("$2", "$3") "),"
        " (SELECT count(*) FROM batch WHERE domain_id = $1), d.first_unread"
        " FROM domain d WHERE d.id = $1 AND d.name IS NOT NULL";
    /* clang-format on */
    mp_sql query = MP_SQL(sql, mp_int(domain_id), MP_EXPIRY(txn));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    *backlog = (mp_backlog){.first_unread = INT64_MAX};
    if (mp_rows_next(&rows))
        *backlog =
            (mp_backlog){rows.column[0].number, rows.column[1].number, rows.column[2].number};
    return mp_rows_end(&rows);
}

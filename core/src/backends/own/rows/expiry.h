/* When a memory expires. From then on no read gives it, though its row stays until a sweep.
 *
 * A row's `expires_at` binds every client. The option `retain_days` sets it on new turns. It also
 * binds its own client for the turns that are there already, except in a room, where they are
 * other people's too. */
#ifndef MP_OWN_EXPIRY_H
#define MP_OWN_EXPIRY_H

#include "backends/own/transaction/transact.h"

#define MP_NEVER INT64_MAX

/* The two parameters that the macros below call `now` and `cutoff`. */
#define MP_EXPIRY(txn) mp_int((txn)->task->now), mp_int(mp_expiry_cutoff((txn)->task))

/* clang-format off */

/* A condition on the row `m`. */
#define MP_UNEXPIRED(m, now, cutoff)                                                               \
    "((" m ".expires_at IS NULL OR " m ".expires_at + 0 > " now ") AND (" m ".timestamp + 0 > "    \
    cutoff " OR " m ".speaker IS NULL OR " m ".is_document = 1 OR " m ".writer <> ''))"

/* Selects the `seq` of each expired row of a domain, and reads no other row. */
#define MP_EXPIRED_IN(domain, now, cutoff)                                                         \
    "SELECT x.seq FROM memory x WHERE x.domain_id = " domain " AND x.expires_at <= " now           \
    " UNION ALL SELECT x.seq FROM memory x WHERE x.domain_id = " domain                            \
    " AND x.speaker IS NOT NULL AND x.is_document = 0 AND x.timestamp <= " cutoff                  \
    " AND x.writer = '' AND coalesce(x.expires_at, " now " + 1) > " now

/* clang-format on */

/* The latest `timestamp` of a turn that `retain_days` rules out. */
mp_time mp_expiry_cutoff(const mp_task *task);

/* When a memory expires if the task stores it, or MP_NEVER. */
mp_time mp_expiry_of(const mp_task *task, const json_t *memory);

/* As the column `expires_at` holds it. */
static inline mp_value mp_expiry_value(mp_time expiry)
{
    return expiry == MP_NEVER ? mp_text(NULL) : mp_int(expiry);
}

/* For one that mp_row_load() gave. */
static inline bool mp_row_is_expired(const mp_task *task, const json_t *memory)
{
    return mp_json_time(memory, "expires_at", MP_NEVER) <= task->now;
}

/* Brings a memory that has just been read in line with the time. It gets the expiry that
 * `retain_days` implies, and is no longer superseded by what has expired. */
bool mp_expiry_apply(mp_txn *txn, int64_t domain_id, json_t *memory, bool has_expired_successor);

#endif

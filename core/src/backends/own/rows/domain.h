/* From an account and a domain's name to the id that keys its rows. Isolation rests on this:
 * no operation finds a domain's id any other way.
 *
 * A domain is private unless it is `general`, a room, or one that a model with no pin created and
 * that has held no user's words since. For such a model, a private domain does not exist. */
#ifndef MP_OWN_DOMAIN_H
#define MP_OWN_DOMAIN_H

#include "backends/own/accounts/member.h"

typedef struct {
    int64_t id; /* 0 if there is no such domain. */
    int64_t memories;
    int64_t bytes;         /* Of its memories, as mp_row_size() counts them, */
    int64_t unsaved_bytes; /* and what mp_domain_save() has yet to add to that. */
    int64_t next_seq;
    bool is_rated;      /* It has had feedback. */
    const char *writer; /* In a room, the task's account. Otherwise "". */
    bool is_private;
    bool is_own;      /* False in a room that another account owns. */
    bool has_expired; /* Some of its rows wait for a sweep. Only a lock finds that out. */
} mp_domain;

/* The domains that a task may read, oldest first. */
typedef struct {
    int64_t *ids;
    size_t count;
    bool is_rated; /* Any of them. */
} mp_scope;

/* Whether the task is a model's, with neither a pin nor `all_domains`. */
bool mp_task_excludes_private(const mp_task *task);

/* For a room's address, fails unless the account may use the room for `purpose`. */
bool mp_domain_find(mp_txn *txn, const char *name, mp_purpose purpose, mp_domain *domain);

/* The same to read, for the id alone. Asking again in one transaction costs no query. */
bool mp_domain_find_id(mp_txn *txn, const char *name, int64_t *id);

/* Creates the domain if need be, and locks it for this transaction by raising its generation. */
bool mp_domain_lock(mp_txn *txn, const char *name, mp_domain *domain);

/* The same by an id, for work that shows none of it. Its `id` is 0 if it has been erased. */
bool mp_domain_lock_for_upkeep(mp_txn *txn, int64_t id, mp_domain *domain);

/* In a room, the account must have written `memory`, or own the room. `may_change` sets an error.
 */
bool mp_domain_lets_change(const mp_domain *domain, const json_t *memory);
bool mp_domain_may_change(mp_txn *txn, const mp_domain *domain, const json_t *memory);

bool mp_domain_save(mp_txn *txn, mp_domain *domain);

/* For a change that goes through no mp_domain. `growth` may be negative. */
bool mp_domain_add_bytes(mp_txn *txn, int64_t id, int64_t growth);

/* Whether `max_bytes` allows that many more. Shrinking always passes. `check` sets an error. */
bool mp_domain_can_grow(const mp_txn *txn, const mp_domain *domain, int64_t growth);
bool mp_domain_check_growth(mp_txn *txn, const mp_domain *domain, int64_t growth);

/* The caller frees `scope->ids`, even after a failure. A search is refused over too many. */
bool mp_scope_load(mp_txn *txn, mp_scope *scope);

/* The same, but with no domain it starts at the id `from`, and may stop after one or more. Not
 * for a model. */
bool mp_scope_load_some(mp_txn *txn, int64_t from, mp_scope *scope);

typedef struct {
    int64_t id;
    mp_time newest;
} mp_dated_domain;

/* For a task with no domain: appends those of its scope that have a memory from `until` or before,
 * each with the time of the newest such, and the latest of them first. */
bool mp_scope_load_by_time(mp_txn *txn, mp_time until, mp_buf *domains);

/* With no domain, that of every account and room. Only for work that shows none of it. */
bool mp_scope_load_for_upkeep(mp_txn *txn, mp_scope *scope);

#endif

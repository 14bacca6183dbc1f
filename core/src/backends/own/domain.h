/* From an account and a domain's name to the id that keys its rows. Isolation rests on this:
 * no operation finds a domain's id any other way. */
#ifndef MP_OWN_DOMAIN_H
#define MP_OWN_DOMAIN_H

#include "backends/own/own.h"

typedef struct {
    int64_t id; /* 0 if there is no such domain. */
    int64_t memories;
    int64_t next_seq;
} mp_domain;

/* The domains that a task may read, oldest first. */
typedef struct {
    int64_t *ids;
    size_t count;
} mp_scope;

/* Joins the live domains of the account named by $1, as `d`. */
#define MP_OWN_DOMAINS "account a JOIN domain d ON a.name = $1 AND d.account_id = a.id"

bool mp_domain_find(mp_txn *txn, const char *name, mp_domain *domain);

/* Creates the domain if need be, and locks it for this transaction by raising its generation. */
bool mp_domain_lock(mp_txn *txn, const char *name, mp_domain *domain);

bool mp_domain_save(mp_txn *txn, const mp_domain *domain);

/* The caller frees `scope->ids`, even after a failure. */
bool mp_scope_load(mp_txn *txn, mp_scope *scope);

#endif

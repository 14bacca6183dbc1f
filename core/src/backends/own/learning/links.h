/* Associations. The edges between a domain's concepts are a sum of shares: one for each memory that
 * holds both, and one for each rating that joins them. So any share can be taken out exactly. */
#ifndef MP_OWN_LINKS_H
#define MP_OWN_LINKS_H

#include "backends/own/rows/row.h"

/* Valences and strengths are whole millionths, so that sums are exact on every engine. */
enum { MP_UNIT = 1000000 };

/* How many of a memory's concepts are linked. */
enum { MP_LINKED_CONCEPTS = 8 };

typedef enum { MP_WITHDRAW = -1, MP_CONTRIBUTE = 1 } mp_direction;

/* False for NULL, and for one that is too long. */
bool mp_concept_may_link(const char *concept);

/* The one spelling that the graph has for a concept, or NULL. The caller frees it. Only for one
 * that may link, since ordering a run of marks takes quadratic time. */
char *mp_concept_name(const char *concept, mp_error *err);

/* Adds the shares of a memory whose row is stored. */
bool mp_links_add(mp_txn *txn, mp_row_key key, const json_t *concepts);

/* Takes out a memory's concepts and every share that it has a part in, before its row changes. */
bool mp_links_remove(mp_txn *txn, mp_row_key key);

/* Moves the shares of one row of `rating`. Each edge becomes a key of `touched`, if given. */
bool mp_links_move_rating(mp_txn *txn, mp_row_key key, int64_t partner, mp_direction direction,
                          json_t *touched);

/* From 0 to 1, to six decimals. */
double mp_edge_weight(int64_t strength);

/* Deletes some of an erased domain's links and ratings. Sets `*done` at the end. */
bool mp_links_purge(mp_txn *txn, int64_t domain_id, bool *done);

/* Clears `*agrees` unless the memory's stored concepts are those that it holds. */
bool mp_links_audit_memory(mp_txn *txn, mp_row_key key, const json_t *concepts, bool *agrees);
void mp_links_expect_audit(mp_txn *txn, mp_row_key key);

/* Clears `*agrees` unless the edges are the sum of the shares, and no row outlives its memory. */
bool mp_links_audit(mp_txn *txn, int64_t domain_id, bool *agrees);

#endif

/* The one way out of a domain for memories, whether they are forgotten or have expired. */
#ifndef MP_OWN_REMOVAL_H
#define MP_OWN_REMOVAL_H

#include "backends/own/rows/row.h"

/* What one transaction of a long removal takes on, since other calls wait for it. */
enum { MP_REMOVAL_ROWS = 500, MP_REMOVAL_CHARS = 2 << 20 };

/* Starts with the first two set, and the rest zero. */
typedef struct {
    mp_txn *txn;
    mp_domain *domain; /* Locked. */

    mp_indexer *indexer;
    mp_buf versions; /* Of mp_row_key: what the forgotten had replaced. */
    mp_buf expired;  /* Of mp_id: the user's turns, whose facts stay without their quotes. */
    json_t *gone;    /* `{seq, memory}` for each fact and turn that was forgotten. */
    size_t chars;    /* In all that has gone. */
} mp_removal;

/* Removes a memory. mp_removal_end() then removes its earlier versions, a fact's traces in turns,
 * and the facts that rest on a turn alone. An expired memory takes none of these with it, and what
 * it replaced is live again. */
bool mp_removal_add(mp_removal *removal, mp_row_key key, const json_t *memory);

/* Writes the index and the domain's count if `ok`, and returns whether all went well. */
bool mp_removal_end(mp_removal *removal, bool ok);

/* Removes the rows with these seqs. */
bool mp_remove_rows(mp_txn *txn, mp_domain *domain, const int64_t *seqs, size_t count);

/* Erases up to `most` expired rows, and leaves `has_expired` true if there are more. */
bool mp_remove_expired(mp_txn *txn, mp_domain *domain, size_t most);

#endif

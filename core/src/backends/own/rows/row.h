/* A memory's row, and the JSON that it stands for. */
#ifndef MP_OWN_ROW_H
#define MP_OWN_ROW_H

#include "backends/own/rows/domain.h"
#include "base/id.h"
#include "search/index/index.h"

typedef struct {
    int64_t domain_id; /* 0 if there is no such row. */
    int64_t seq;
} mp_row_key;

/* Whether it is a fact with no `ref`, so that its text alone tells it from others. */
bool mp_row_is_fact(const json_t *memory);
bool mp_row_fingerprint(const json_t *memory, mp_id *fingerprint, mp_error *err);

/* The live fact in the domain $1 with the fingerprint $2. */
#define MP_WITH_SAME_TEXT                                                                          \
    " FROM memory WHERE domain_id = $1 AND fingerprint = $2 AND superseded_by IS NULL"

/* Stores it as the domain's `next_seq`, and sets `*stored` to what the index needs of it.
 * `fingerprint` is NULL for all but facts. */
bool mp_row_insert(mp_txn *txn, const mp_domain *domain, mp_id id, const mp_id *fingerprint,
                   const json_t *memory, mp_document *stored);

/* The same for a memory with a `ref`, and then sets `*is_stored`. It does nothing if the `ref` is
 * taken, or if the engine cannot tell that at once. */
bool mp_row_insert_if_new(mp_txn *txn, const mp_domain *domain, mp_id id, const json_t *memory,
                          mp_document *stored, bool *is_stored);

/* Rewrites the fields that an update may change. */
bool mp_row_replace(mp_txn *txn, mp_row_key key, const mp_id *fingerprint, const json_t *memory);

/* Fails as damage if the row is missing, since keys come from the store's own indexes. */
json_t *mp_row_load(mp_txn *txn, mp_row_key key);
void mp_row_expect(mp_txn *txn, mp_row_key key);

/* A domain's rows in order of writing. Starts with its domain set, and the rest zero. */
typedef struct {
    int64_t domain_id;
    size_t count; /* 0 after the last page. */
    int64_t seqs[MP_MAX_STRIDE];
} mp_row_page;

/* Moves on to the next page, and expects its rows to be loaded. */
bool mp_row_next_page(mp_txn *txn, mp_row_page *page);

/* Looks in `domain`, or with NULL in the whole account. What lies outside is simply not found.
 * Fails if several domains have the id. */
bool mp_row_find(mp_txn *txn, const char *domain, mp_id id, mp_row_key *key);

/* The row that the task's `id` names. Fails if there is none. */
bool mp_row_require(mp_txn *txn, mp_row_key *key);

/* Turns an imported id into the one that it has in `domain`, or will have. It stays as it is unless
 * another of the account's domains has it, which a pinned import must not learn and so does not
 * ask. Its stand-in is derived, so a second import finds it. */
bool mp_row_translate_id(mp_txn *txn, const char *domain, mp_id *id);
mp_id mp_row_stand_in(mp_id id, const char *domain);
void mp_row_expect_translation(mp_txn *txn, const char *domain, int64_t domain_id, mp_id id);

/* Whether a search with `args` shows this memory, as far as its author and its history go. */
bool mp_row_is_admitted(const json_t *args, const json_t *memory);

/* The characters in all of a memory's strings that its reader will get. */
size_t mp_row_weigh(const mp_txn *txn, json_t *memory);

/* Borrows from `memory`. */
mp_document mp_row_document(int64_t seq, const json_t *memory);

#endif

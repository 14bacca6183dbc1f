/* A memory's row, and the JSON that it stands for. */
#ifndef MP_OWN_ROW_H
#define MP_OWN_ROW_H

#include "backends/own/rows/domain.h"
#include "backends/own/rows/expiry.h"
#include "base/id.h"
#include "search/index/index.h"

typedef struct {
    int64_t domain_id; /* 0 if there is no such row. */
    int64_t seq;
} mp_row_key;

static inline mp_id mp_row_id(const json_t *memory)
{
    mp_id id = {{0}};
    mp_id_parse(mp_json_text(memory, "id"), &id);
    return id;
}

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

/* Fails as damage if the row is missing, since keys come from the store's own indexes. It may have
 * expired. */
json_t *mp_row_load(mp_txn *txn, mp_row_key key);
void mp_row_expect(mp_txn *txn, mp_row_key key);

/* The same for a key that may have outlived its row, which gives NULL and leaves `*ok` true. */
json_t *mp_row_load_if_there(mp_txn *txn, mp_row_key key, bool *ok);
void mp_row_expect_if_there(mp_txn *txn, mp_row_key key);

/* Before loading the one at `at` of these seqs: expects it and the next few, once in a stride. */
void mp_row_expect_some(mp_txn *txn, int64_t domain_id, const int64_t *seqs, size_t count,
                        size_t at);

/* Loads it as an operation's result, which has an `etag` if the call was by `ref`. */
json_t *mp_row_answer(mp_txn *txn, mp_row_key key);
bool mp_row_add_etag(mp_txn *txn, json_t *memory);

/* Fails unless `stored`, which is NULL if it has gone, meets the task's `if_match`. */
bool mp_row_check_etag(mp_txn *txn, json_t *stored);

/* Appends the first column of each row, as int64_t. */
bool mp_row_list_seqs(mp_txn *txn, mp_sql query, mp_buf *seqs);

/* A domain's rows in order of writing. Starts with its domain set, and the rest zero. */
typedef struct {
    int64_t domain_id;
    size_t count; /* 0 after the last page. */
    int64_t seqs[MP_MAX_STRIDE];
} mp_row_page;

/* Moves on to the next page, and expects its rows to be loaded. */
bool mp_row_next_page(mp_txn *txn, mp_row_page *page);

/* Whether a read by the task shows this memory, as far as its time, author and history go. */
bool mp_row_is_admitted(const mp_task *task, const json_t *memory);

/* Whether it is within the task's `since` and `until`. */
bool mp_row_is_in_period(const mp_task *task, const json_t *memory);

/* The characters in all of a memory's strings that its reader will get. */
size_t mp_row_weigh(const mp_txn *txn, json_t *memory);

/* What it counts toward `max_bytes`. Stores keep the sum, so this is part of the format. */
int64_t mp_row_size(const json_t *memory);

/* Borrows from `memory`. */
mp_document mp_row_document(int64_t seq, const json_t *memory);

#endif

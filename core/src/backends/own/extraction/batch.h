/* Which turns go to the extractor next, and who is working on them.
 *
 * A domain's turns from `first_unread` on have never been in a batch. Taking a batch moves that
 * mark and adds a row to the table `batch`, which goes in the transaction that stores its facts.
 * So a turn is pending exactly if it is past the mark or in such a row, whatever has crashed. */
#ifndef MP_OWN_BATCH_H
#define MP_OWN_BATCH_H

#include "backends/own/rows/row.h"

typedef struct {
    int64_t domain_id;
    int64_t first;
    int64_t last; /* Before `first` if there is no batch. */
    int64_t failures;
    bool is_new;   /* It has no row yet. */
    int64_t users; /* How many of a new one's turns are the user's. */
} mp_batch;

/* A call's claim on its batches, which ends with the call or with its process. */
int64_t mp_claim_begin(void);
void mp_claim_end(int64_t token);

/* The next batch that this call has not tried, of the turns before `end`. There is none while
 * another call works on the domain, since each batch must know the facts of the last. */
bool mp_batch_choose(mp_txn *txn, int64_t domain_id, int64_t token, int64_t end, mp_batch *batch);

/* Sets where a new batch that starts at `batch->first` ends, and whether it is due yet. */
bool mp_batch_measure(mp_txn *txn, int64_t end, mp_batch *batch, bool *is_due);

bool mp_batch_take(mp_txn *txn, const mp_batch *batch, int64_t token);
bool mp_batch_is_held(mp_txn *txn, const mp_batch *batch, int64_t token, bool *is_held);
bool mp_batch_finish(mp_txn *txn, const mp_batch *batch);

/* Releases the batch. With a `token` that counts as a failure, and only a later call tries again.
 * With 0, this call may. A `middle` other than 0 splits the batch before that seq. */
bool mp_batch_give_up(mp_txn *txn, const mp_batch *batch, int64_t token, int64_t middle);

/* Appends the seqs of its turns, as int64_t. */
bool mp_batch_list_turns(mp_txn *txn, const mp_batch *batch, mp_buf *seqs);

/* The user's turns that wait, the rows of `batch`, and the mark. */
typedef struct {
    int64_t turns;
    int64_t batches;
    int64_t first_unread;
} mp_backlog;

bool mp_batch_count_backlog(mp_txn *txn, int64_t domain_id, mp_backlog *backlog);

/* What the model is shown of a longer turn, in characters. */
enum { MP_USERS_TURN_SHOWN = 6000, MP_OTHERS_TURN_SHOWN = 500 };

#endif

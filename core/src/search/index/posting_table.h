/* Changes one domain's rows in the table `posting`. */
#ifndef MP_POSTING_TABLE_H
#define MP_POSTING_TABLE_H

#include "search/index/postings.h"

typedef struct {
    mp_db *db;
    int64_t domain_id;
    bool was_empty; /* So there are no blocks to continue. */

    const int64_t *forgotten; /* The seqs to remove, in order. */
    size_t forgotten_count;
    int64_t removed; /* How many of their postings were found. */

    mp_buf scratch; /* The caller frees it. */
} mp_posting_table;

/* Does something with some postings of a term, which are in order. */
typedef bool mp_posting_change(mp_posting_table *table, mp_value term, const mp_posting *postings,
                               size_t count, mp_error *err);

/* Of either change below, with the same postings. */
void mp_postings_expect(mp_posting_table *table, mp_value term, const mp_posting *postings);

/* They are all places, or none is. Those of several memories must come after all such that the term
 * has. Those of one alone, as from an update, may go anywhere. */
mp_posting_change mp_postings_append;

/* Takes every forgotten memory out of the blocks where these postings belong. */
mp_posting_change mp_postings_remove;

/* Takes every forgotten memory out of all of the domain's blocks. */
bool mp_postings_sweep(mp_posting_table *table, mp_error *err);

#endif

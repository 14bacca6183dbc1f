/* Writes and reads one domain's facets. */
#ifndef MP_FACET_TABLE_H
#define MP_FACET_TABLE_H

#include "search/index/facets.h"
#include "search/index/seq_set.h"

/* Both of mp_facet_posting. Starts as {0}. */
typedef struct {
    mp_buf added;
    mp_buf removed;
} mp_facet_changes;

/* Puts the changes in order, and expects their blocks. It comes before the flush. */
void mp_facets_prepare(mp_db *db, int64_t domain_id, mp_facet_changes *changes);
bool mp_facets_flush(mp_db *db, int64_t domain_id, const mp_facet_changes *changes, mp_error *err);
void mp_facet_changes_free(mp_facet_changes *changes);

/* Adds to `seqs` the memories that have a facet in the span. */
bool mp_facets_find(mp_db *db, int64_t domain_id, const mp_facet_span *span, mp_seq_set *seqs,
                    mp_error *err);
void mp_facets_expect_find(mp_db *db, int64_t domain_id, const mp_facet_span *span);

#endif

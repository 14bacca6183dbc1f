#include "search/index/facet_table.h"

#include <stdlib.h>

#include "base/array.h"
#include "search/index/posting_table.h"

static mp_value term_of(const mp_facet *facet)
{
    return mp_blob(facet->bytes, facet->size);
}

static int by_facet(const void *left, const void *right)
{
    const mp_facet_posting *a = left;
    const mp_facet_posting *b = right;
    int order = mp_facet_compare(&a->facet, &b->facet);
    return order ? order : (a->seq > b->seq) - (a->seq < b->seq);
}

static void prepare(mp_posting_table *table, mp_buf *changes)
{
    mp_facet_posting *all = MP_ITEMS(mp_facet_posting, *changes);
    size_t count = MP_LENGTH(mp_facet_posting, *changes);
    if (count > 1)
        qsort(all, count, sizeof *all, by_facet);
    for (size_t i = 0; table->db->driver->remote && i < count; i++) {
        if (!i || mp_facet_compare(&all[i].facet, &all[i - 1].facet))
            mp_postings_expect(table, term_of(&all[i].facet), &(mp_posting){.seq = all[i].seq});
    }
}

void mp_facets_prepare(mp_db *db, int64_t domain_id, mp_facet_changes *changes)
{
    mp_posting_table table = {.db = db, .domain_id = domain_id};
    prepare(&table, &changes->added);
    prepare(&table, &changes->removed);
}

/* Sets `*distinct` to how many postings there were. */
static bool change(mp_posting_table *table, const mp_buf *changes, mp_posting_change *apply,
                   int64_t *distinct, mp_error *err)
{
    const mp_facet_posting *next = MP_ITEMS(mp_facet_posting, *changes);
    const mp_facet_posting *end = next + MP_LENGTH(mp_facet_posting, *changes);
    mp_posting *postings = malloc((size_t)(end - next) * sizeof *postings);
    bool ok = postings || mp_no_memory(err);
    while (ok && next < end) {
        const mp_facet *facet = &next->facet;
        size_t count = 0;
        for (; next < end && mp_facet_compare(&next->facet, facet) == 0; next++) {
            if (!count || postings[count - 1].seq != next->seq) /* Two paths may hash alike. */
                postings[count++] = (mp_posting){.seq = next->seq, .count = 1};
        }
        *distinct += (int64_t)count;
        ok = mp_db_may_continue(table->db, err) &&
             apply(table, term_of(facet), postings, count, err);
    }
    free(postings);
    return ok;
}

static bool remove_all(mp_posting_table *table, const mp_buf *removed, mp_error *err)
{
    size_t count = MP_LENGTH(mp_facet_posting, *removed);
    int64_t *seqs = malloc(count * sizeof *seqs);
    int64_t distinct = 0;
    if (!seqs)
        return mp_no_memory(err);
    for (size_t i = 0; i < count; i++)
        seqs[i] = MP_ITEMS(mp_facet_posting, *removed)[i].seq;
    qsort(seqs, count, sizeof *seqs, mp_compare_int64);
    table->forgotten = seqs;
    table->forgotten_count = count;
    /* A value must not stay behind because the index had it under another facet. */
    bool ok = change(table, removed, mp_postings_remove, &distinct, err) &&
              (table->removed == distinct || mp_postings_sweep(table, err));
    free(seqs);
    return ok;
}

bool mp_facets_flush(mp_db *db, int64_t domain_id, const mp_facet_changes *changes, mp_error *err)
{
    mp_posting_table table = {.db = db, .domain_id = domain_id};
    int64_t added = 0;
    bool ok = (!(changes->added.failed || changes->removed.failed) || mp_no_memory(err)) &&
              (!changes->added.size ||
               change(&table, &changes->added, mp_postings_append, &added, err)) &&
              (!changes->removed.size || remove_all(&table, &changes->removed, err));
    mp_buf_free(&table.scratch);
    return ok;
}

void mp_facet_changes_free(mp_facet_changes *changes)
{
    mp_buf_free(&changes->added);
    mp_buf_free(&changes->removed);
}

static const char span_sql[] =
    "SELECT block, data FROM posting WHERE domain_id = $1 AND term >= $2 AND term < $3";
#define IN_SPAN(domain_id, span)                                                                   \
    MP_SQL(span_sql, mp_int(domain_id), term_of(&(span)->first), term_of(&(span)->end))

void mp_facets_expect_find(mp_db *db, int64_t domain_id, const mp_facet_span *span)
{
    mp_db_expect(db, IN_SPAN(domain_id, span));
}

bool mp_facets_find(mp_db *db, int64_t domain_id, const mp_facet_span *span, mp_seq_set *seqs,
                    mp_error *err)
{
    mp_buf postings = {0};
    mp_sql query = IN_SPAN(domain_id, span);
    mp_rows rows = mp_db_query(db, query, err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        mp_buf_truncate(&postings, 0);
        ok = mp_postings_decode(rows.column, &postings, err);
        for (size_t i = 0; ok && i < MP_LENGTH(mp_posting, postings); i++)
            mp_seq_set_add(seqs, MP_ITEMS(mp_posting, postings)[i].seq);
    }
    mp_buf_free(&postings);
    return mp_rows_end(&rows) && ok;
}

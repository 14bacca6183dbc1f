/* Gathers additions and removals, turns them round into postings by term, and writes those. */
#include <stdlib.h>

#include "base/array.h"
#include "search/index/analyzer.h"
#include "search/index/facet_table.h"
#include "search/index/index.h"
#include "search/index/pending.h"
#include "search/index/special_terms.h"

typedef struct {
    int64_t seq;
    size_t first; /* Its first occurrence in the analyzer. */
    mp_traits traits;
    size_t further_passages;
} change;

struct mp_indexer {
    mp_posting_table table;
    mp_analyzer analyzer;
    mp_buf added; /* Both of `change`. */
    mp_buf removed;
    mp_facet_changes facets;
    mp_totals totals;
    mp_buf pending;
    bool defers;                /* What it adds becomes pending. */
    int64_t postings_to_remove; /* As the stored traits count them. */
};

typedef struct {
    const char *term;
    mp_posting *postings;
    size_t count;
} posting_list;

mp_indexer *mp_indexer_new(mp_db *db, int64_t domain_id, mp_error *err)
{
    mp_indexer *indexer = calloc(1, sizeof *indexer);
    if (indexer)
        indexer->table = (mp_posting_table){.db = db, .domain_id = domain_id};
    else
        mp_no_memory(err);
    return indexer;
}

static bool gather(mp_indexer *indexer, mp_buf *changes, const mp_document *document, mp_error *err)
{
    change next = {document->seq, .first = MP_LENGTH(mp_occurrence, indexer->analyzer.occurrences)};
    if (document->seq < 0 || document->seq > MP_PLACED_SEQ_MAX)
        return mp_index_damaged(err);
    if (!mp_db_may_continue(indexer->table.db, err) ||
        !mp_analyze(&indexer->analyzer, document, &next.traits, err))
        return false;
    next.further_passages = indexer->analyzer.further_passages;
    mp_buf_add(changes, &next, sizeof next);
    return !changes->failed || mp_no_memory(err);
}

bool mp_indexer_add(mp_indexer *indexer, const mp_document *document, mp_error *err)
{
    mp_facets_of(document, &indexer->facets.added);
    return document->is_hidden || gather(indexer, &indexer->added, document, err);
}

bool mp_indexer_remove(mp_indexer *indexer, const mp_document *document, mp_error *err)
{
    mp_facets_of(document, &indexer->facets.removed);
    return document->is_hidden || gather(indexer, &indexer->removed, document, err);
}

static int by_seq(const void *a, const void *b)
{
    int64_t left = ((const change *)a)->seq;
    int64_t right = ((const change *)b)->seq;
    return (left > right) - (left < right);
}

static int by_term(const void *a, const void *b)
{
    return strcmp(((const posting_list *)a)->term, ((const posting_list *)b)->term);
}

/* Each term has two lists, one after the other: of seqs, and of places. */
static size_t list_of(mp_occurrence found)
{
    return 2 * (size_t)found.term + found.in_passage;
}

/* Deals the changes' occurrences out into their lists, all within `postings`. */
static void invert(const mp_analyzer *analyzer, const change *changes, size_t count,
                   posting_list *lists, mp_posting *postings)
{
    const mp_occurrence *occurrences = MP_ITEMS(mp_occurrence, analyzer->occurrences);
    for (const change *next = changes; next < changes + count; next++) {
        for (size_t i = 0; i < next->traits.terms; i++)
            lists[list_of(occurrences[next->first + i])].count++;
    }
    for (size_t i = 0; i < 2 * (size_t)analyzer->terms.count; i++) {
        size_t size = lists[i].count;
        lists[i] =
            (posting_list){mp_lexicon_text(&analyzer->terms, (uint32_t)(i / 2)), postings, 0};
        postings += size;
    }
    for (const change *next = changes; next < changes + count; next++) {
        for (size_t i = 0; i < next->traits.terms; i++) {
            mp_occurrence found = occurrences[next->first + i];
            posting_list *list = &lists[list_of(found)];
            list->postings[list->count++] = mp_occurrence_posting(found, next->seq);
        }
    }
}

/* Only words may wait. A search looks for languages and dates in the table alone. */
static bool may_wait(const posting_list *list)
{
    return list->count && !mp_is_place(list->postings->seq) &&
           !strchr(MP_LANGUAGE_SIGN MP_TOLD_SIGN, *list->term);
}

/* Empties the lists that it adds to the pending postings. */
static bool defer(mp_indexer *indexer, posting_list *lists, size_t count, mp_error *err)
{
    mp_pending rest = mp_pending_of(&indexer->pending);
    mp_buf merged = {0};
    for (posting_list *list = lists; list < lists + count; list++) {
        if (!may_wait(list))
            continue;
        mp_pending_merge(&merged, &rest, mp_blob(list->term, strlen(list->term)), list->postings,
                         list->count);
        list->count = 0;
    }
    mp_buf_add(&merged, rest.at, (size_t)(rest.end - rest.at));
    mp_buf_free(&indexer->pending);
    indexer->pending = merged;
    return !merged.failed || mp_no_memory(err);
}

/* Goes through the terms in the table's own order, so that each page is visited once. */
static bool change_postings(mp_indexer *indexer, const mp_buf *changes, mp_posting_change *apply,
                            mp_error *err)
{
    const mp_analyzer *analyzer = &indexer->analyzer;
    size_t count = 2 * (size_t)analyzer->terms.count;
    if (!count)
        return true;
    posting_list *lists = calloc(count, sizeof *lists);
    mp_posting *postings =
        malloc(MP_LENGTH(mp_occurrence, analyzer->occurrences) * sizeof *postings);
    bool ok = (lists && postings) || mp_no_memory(err);
    if (ok) {
        invert(analyzer, MP_ITEMS(change, *changes), MP_LENGTH(change, *changes), lists, postings);
        qsort(lists, count / 2, 2 * sizeof *lists, by_term);
        ok = !indexer->defers || defer(indexer, lists, count, err);
    }
    for (size_t i = 0; ok && i < count; i++) {
        if (lists[i].count)
            mp_postings_expect(&indexer->table, mp_blob(lists[i].term, strlen(lists[i].term)),
                               lists[i].postings);
    }
    for (size_t i = 0; ok && i < count; i++) {
        mp_value term = mp_blob(lists[i].term, strlen(lists[i].term));
        ok = !lists[i].count ||
             (mp_db_may_continue(indexer->table.db, err) &&
              apply(&indexer->table, term, lists[i].postings, lists[i].count, err));
    }
    free(lists);
    free(postings);
    return ok;
}

static void add_traits(mp_indexer *indexer, const mp_traits *traits, uint8_t *record)
{
    mp_traits_pack(traits, record);
    indexer->totals.memories++;
    indexer->totals.length += traits->length;
}

/* Goes by what was stored, which another version of the tokenizer may have counted. */
static void remove_traits(mp_indexer *indexer, uint8_t *record)
{
    mp_traits stored = mp_traits_unpack(record);
    indexer->totals.memories -= stored.flags != 0;
    indexer->totals.length -= stored.length;
    indexer->postings_to_remove += stored.terms;
    memset(record, 0, MP_TRAITS_SIZE);
}

/* Also puts the changes in order. */
static bool change_traits(mp_indexer *indexer, mp_buf *changes, mp_error *err)
{
    const mp_posting_table *table = &indexer->table;
    change *next = MP_ITEMS(change, *changes);
    const change *end = next + MP_LENGTH(change, *changes);
    qsort(next, MP_LENGTH(change, *changes), sizeof *next, by_seq);
    mp_traits_block block;
    while (next < end) {
        int64_t number = next->seq / MP_TRAITS_PER_BLOCK;
        if (!mp_traits_load(table->db, table->domain_id, number, &block, err))
            return false;
        for (; next < end && next->seq / MP_TRAITS_PER_BLOCK == number; next++) {
            uint8_t *record = block.records[next->seq % MP_TRAITS_PER_BLOCK];
            if (changes == &indexer->added)
                add_traits(indexer, &next->traits, record);
            else
                remove_traits(indexer, record);
            int64_t passages = (int64_t)next->further_passages;
            indexer->totals.further_passages += changes == &indexer->added ? passages : -passages;
        }
        if (!mp_traits_save(table->db, table->domain_id, &block, err))
            return false;
    }
    return true;
}

static bool flush_added(mp_indexer *indexer, mp_error *err)
{
    indexer->table.was_empty = !indexer->totals.memories;
    return change_traits(indexer, &indexer->added, err) &&
           change_postings(indexer, &indexer->added, mp_postings_append, err) &&
           (indexer->pending.size <= MP_PENDING_SIZE ||
            mp_pending_drain(&indexer->pending, &indexer->table, err));
}

static bool flush_removed(mp_indexer *indexer, mp_error *err)
{
    mp_posting_table *table = &indexer->table;
    size_t count = MP_LENGTH(change, indexer->removed);
    if (!mp_db_revise(table->db, table->domain_id, err) ||
        !change_traits(indexer, &indexer->removed, err))
        return false;
    int64_t *seqs = calloc(count, sizeof *seqs);
    if (!seqs)
        return mp_no_memory(err);
    for (size_t i = 0; i < count; i++)
        seqs[i] = MP_ITEMS(change, indexer->removed)[i].seq;
    table->was_empty = false;
    table->forgotten = seqs;
    table->forgotten_count = count;
    /* Another stemmer, or other Unicode tables, may have filed a word where this one won't look. */
    bool ok = change_postings(indexer, &indexer->removed, mp_postings_remove, err) &&
              (table->removed == indexer->postings_to_remove || mp_postings_sweep(table, err));
    free(seqs);
    return ok;
}

/* Whether the changes are a few new memories. Any others are made in the table, after all that is
 * pending has joined it, so that a removal has one place to look. */
static bool only_adds_a_few(const mp_indexer *indexer)
{
    enum { MOST_POSTINGS = 256 };
    return !indexer->removed.size && indexer->totals.memories &&
           MP_ITEMS(change, indexer->added)->seq >= indexer->totals.next_seq &&
           MP_LENGTH(mp_occurrence, indexer->analyzer.occurrences) <= MOST_POSTINGS;
}

static bool flush_words(mp_indexer *indexer, mp_error *err)
{
    mp_posting_table *table = &indexer->table;
    if (!indexer->added.size && !indexer->removed.size)
        return true;
    const change *first =
        MP_ITEMS(change, *(indexer->added.size ? &indexer->added : &indexer->removed));
    mp_traits_expect(table->db, table->domain_id, first->seq / MP_TRAITS_PER_BLOCK);
    if (!mp_totals_load(table->db, table->domain_id, &indexer->totals, &indexer->pending, err))
        return false;
    indexer->defers = only_adds_a_few(indexer);
    return (indexer->defers || mp_pending_drain(&indexer->pending, table, err)) &&
           (!indexer->added.size || flush_added(indexer, err)) &&
           (!indexer->removed.size || flush_removed(indexer, err)) &&
           mp_totals_save(table->db, table->domain_id, indexer->totals, &indexer->pending, err);
}

bool mp_indexer_flush(mp_indexer *indexer, mp_error *err)
{
    const mp_posting_table *table = &indexer->table;
    mp_facets_prepare(table->db, table->domain_id, &indexer->facets);
    return flush_words(indexer, err) &&
           mp_facets_flush(table->db, table->domain_id, &indexer->facets, err);
}

void mp_indexer_free(mp_indexer *indexer)
{
    if (!indexer)
        return;
    mp_buf_free(&indexer->table.scratch);
    mp_analyzer_free(&indexer->analyzer);
    mp_buf_free(&indexer->pending);
    mp_buf_free(&indexer->added);
    mp_buf_free(&indexer->removed);
    mp_facet_changes_free(&indexer->facets);
    free(indexer);
}

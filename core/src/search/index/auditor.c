/* Sums a hash of every posting and record that the memories call for, and of every one that the
 * tables hold. The sums agree however the postings fall into blocks. */
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "search/index/analyzer.h"
#include "search/index/facets.h"
#include "search/index/index.h"
#include "search/index/pending.h"

struct mp_auditor {
    mp_db *db;
    int64_t domain_id;
    mp_analyzer analyzer;
    mp_totals totals;
    uint64_t balance; /* What is called for, less what was found. */
};

static uint64_t hash_posting(const void *term, size_t size, mp_posting posting)
{
    uint64_t how_held = 2 * (uint64_t)posting.count + posting.in_speaker;
    return mp_hash(mp_hash((uint64_t)posting.seq, term, size) ^ how_held, term, size);
}

static uint64_t hash_record(int64_t seq, const uint8_t *record)
{
    return mp_hash((uint64_t)seq, record, MP_TRAITS_SIZE);
}

mp_auditor *mp_auditor_new(mp_db *db, int64_t domain_id, mp_error *err)
{
    mp_auditor *auditor = malloc(sizeof *auditor);
    if (auditor)
        *auditor = (mp_auditor){.db = db, .domain_id = domain_id};
    else
        mp_no_memory(err);
    return auditor;
}

static bool add_facets(mp_auditor *auditor, const mp_document *document, mp_error *err)
{
    mp_buf postings = {0};
    mp_facets_of(document, &postings);
    for (size_t i = 0; i < MP_LENGTH(mp_facet_posting, postings); i++) {
        const mp_facet *facet = &MP_ITEMS(mp_facet_posting, postings)[i].facet;
        auditor->balance +=
            hash_posting(facet->bytes, facet->size, (mp_posting){.seq = document->seq, .count = 1});
    }
    bool ok = !postings.failed || mp_no_memory(err);
    mp_buf_free(&postings);
    return ok;
}

bool mp_auditor_add(mp_auditor *auditor, const mp_document *document, mp_error *err)
{
    mp_analyzer *analyzer = &auditor->analyzer;
    mp_traits traits;
    if (!add_facets(auditor, document, err))
        return false;
    if (document->is_hidden)
        return true;
    mp_buf_truncate(&analyzer->occurrences, 0);
    if (!mp_db_may_continue(auditor->db, err) || !mp_analyze(analyzer, document, &traits, err))
        return false;
    for (size_t i = 0; i < traits.terms; i++) {
        mp_occurrence found = MP_ITEMS(mp_occurrence, analyzer->occurrences)[i];
        const char *term = mp_lexicon_text(&analyzer->terms, found.term);
        mp_posting posting = mp_occurrence_posting(found, document->seq & MP_PLACED_SEQ_MAX);
        auditor->balance += hash_posting(term, strlen(term), posting);
    }
    uint8_t record[MP_TRAITS_SIZE];
    mp_traits_pack(&traits, record);
    auditor->balance += hash_record(document->seq, record);
    auditor->totals.memories++;
    auditor->totals.length += traits.length;
    auditor->totals.further_passages += (int64_t)analyzer->further_passages;
    return true;
}

static bool audit_postings(mp_auditor *auditor, mp_error *err)
{
    static const char sql[] = "SELECT block, data, term FROM posting WHERE domain_id = $1";
    mp_buf postings = {0};
    mp_rows rows = mp_db_query(auditor->db, MP_SQL(sql, mp_int(auditor->domain_id)), err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        mp_buf_truncate(&postings, 0);
        ok =
            mp_db_may_continue(auditor->db, err) && mp_postings_decode(rows.column, &postings, err);
        for (size_t i = 0; ok && i < MP_LENGTH(mp_posting, postings); i++)
            auditor->balance -= hash_posting(rows.column[2].data, rows.column[2].size,
                                             MP_ITEMS(mp_posting, postings)[i]);
    }
    mp_buf_free(&postings);
    return mp_rows_end(&rows) && ok;
}

static bool audit_pending(mp_auditor *auditor, mp_totals *totals, mp_error *err)
{
    mp_buf all = {0};
    mp_buf taken = {0};
    bool ok = mp_totals_load(auditor->db, auditor->domain_id, totals, &all, err);
    for (mp_pending next = mp_pending_of(&all); ok && next.at < next.end;) {
        mp_value term = mp_pending_term(next);
        mp_buf_truncate(&taken, 0);
        if ((ok = mp_pending_take(&next, &taken, err)))
            auditor->balance -= hash_posting(term.data, term.size, *MP_ITEMS(mp_posting, taken));
    }
    mp_buf_free(&taken);
    mp_buf_free(&all);
    return ok;
}

static bool audit_block(mp_auditor *auditor, const mp_value row[4])
{
    static const uint8_t absent[MP_TRAITS_SIZE];
    if (!mp_traits_row_is_sound(row))
        return false;
    int64_t seq = row[0].number * MP_TRAITS_PER_BLOCK;
    for (size_t at = 0; at < row[1].size; at += MP_TRAITS_SIZE, seq++) {
        const uint8_t *record = (const uint8_t *)row[1].data + at;
        if (memcmp(record, absent, sizeof absent) == 0)
            continue;
        mp_time timestamp = mp_traits_unpack(record).timestamp;
        if (timestamp < row[2].number || timestamp > row[3].number)
            return false;
        auditor->balance -= hash_record(seq, record);
    }
    return true;
}

static bool audit_traits(mp_auditor *auditor, mp_error *err)
{
    static const char sql[] =
        "SELECT block, data, earliest, latest FROM trait WHERE domain_id = $1";
    mp_rows rows = mp_db_query(auditor->db, MP_SQL(sql, mp_int(auditor->domain_id)), err);
    bool ok = true;
    while (ok && mp_rows_next(&rows))
        ok = audit_block(auditor, rows.column) || mp_index_damaged(err);
    return mp_rows_end(&rows) && ok;
}

bool mp_auditor_finish(mp_auditor *auditor, bool *agrees, mp_error *err)
{
    mp_totals stored = {0};
    mp_error failure = {0};
    bool ok = audit_postings(auditor, &failure) && audit_traits(auditor, &failure) &&
              audit_pending(auditor, &stored, &failure);
    *agrees = ok && !auditor->balance && stored.memories == auditor->totals.memories &&
              stored.length == auditor->totals.length &&
              stored.further_passages == auditor->totals.further_passages;
    if (ok || failure.code == MP_STORE_CORRUPT) /* Damage is a result, not a failure. */
        return true;
    *err = failure;
    return false;
}

void mp_auditor_free(mp_auditor *auditor)
{
    if (auditor)
        mp_analyzer_free(&auditor->analyzer);
    free(auditor);
}

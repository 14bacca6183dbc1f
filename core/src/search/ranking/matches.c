#include "search/ranking/matches.h"

#include <math.h>

#include "base/array.h"
#include "search/ranking/best_passage.h"
#include "search/ranking/weights.h"

enum { TERMS_PER_STATEMENT = 12 };

static bool is_term(const mp_value *column, const mp_value *term)
{
    return column->size == term->size && memcmp(column->data, term->data, term->size) == 0;
}

/* These two add to the list that starts at `first` and ends the postings. */
static bool add_row(mp_buf *postings, size_t first, const mp_value row[2], mp_error *err)
{
    size_t end = MP_LENGTH(mp_posting, *postings);
    if (end > first && MP_ITEMS(mp_posting, *postings)[end - 1].seq >= row[0].number)
        return mp_index_damaged(err);
    return mp_postings_decode(row, postings, err);
}

/* A pending posting goes after the list's seqs, and before its places. */
static bool add_pending(mp_buf *postings, size_t first, mp_pending *pending, mp_error *err)
{
    size_t count = MP_LENGTH(mp_posting, *postings) - first;
    if (!mp_pending_take(pending, postings, err))
        return false;
    mp_posting *list = MP_ITEMS(mp_posting, *postings) + first;
    mp_posting added = list[count];
    size_t at = mp_postings_seek(list, count, added.seq);
    if (at < count && !mp_is_place(list[at].seq))
        return mp_index_damaged(err);
    memmove(list + at + 1, list + at, (count - at) * sizeof *list);
    list[at] = added;
    return true;
}

mp_pending mp_matches_pending(const mp_matches *matches, const mp_match_domain *domain)
{
    const uint8_t *first = mp_pending_of(&matches->pending).at + domain->first_pending;
    return (mp_pending){first, first + domain->pending_size};
}

/* The postings of some of a question's terms. Places that no term fills stay NULL. */
typedef struct {
    mp_value params[1 + TERMS_PER_STATEMENT];
    size_t count;
} term_query;

/* For `IN`, SQLite builds a table, which costs more than a statement for each term does. */
static size_t terms_at_once(const mp_db *db)
{
    return db->driver->remote ? TERMS_PER_STATEMENT : 1;
}

static mp_sql query_terms(term_query *query, const mp_db *db, int64_t domain_id,
                          const mp_question *question, size_t first)
{
    static const char one[] =
        "SELECT block, data, term FROM posting WHERE domain_id = $1 AND term = $2 ORDER BY block";
    static const char many[] = "SELECT block, data, term FROM posting WHERE domain_id = $1"
                               " AND term IN ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)"
                               " ORDER BY term, block";
    *query = (term_query){.params = {mp_int(domain_id)}};
    for (size_t i = first;
         query->count < terms_at_once(db) && i < MP_LENGTH(mp_term, question->terms); i++) {
        const char *text = MP_ITEMS(mp_term, question->terms)[i].text;
        query->params[++query->count] = mp_blob(text, strlen(text));
    }
    return (mp_sql){terms_at_once(db) == 1 ? one : many, query->params, 1 + terms_at_once(db)};
}

static void expect_domain(mp_db *db, int64_t domain_id, const mp_question *question)
{
    term_query query;
    mp_totals_expect(db, domain_id);
    for (size_t i = 0; i < MP_LENGTH(mp_term, question->terms); i += terms_at_once(db))
        mp_db_expect(db, query_terms(&query, db, domain_id, question, i));
}

static bool load_terms(mp_matches *matches, mp_db *db, int64_t domain_id,
                       const mp_question *question, size_t first, mp_pending *pending,
                       mp_error *err)
{
    term_query query;
    mp_rows rows = mp_db_query(db, query_terms(&query, db, domain_id, question, first), err);
    bool has_row = mp_rows_next(&rows);
    bool ok = true;
    for (size_t i = 0; ok && !rows.failed && i < query.count; i++) {
        const mp_value *term = &query.params[1 + i];
        mp_match_list list = {first + i, .first = MP_LENGTH(mp_posting, matches->postings)};
        while (has_row && is_term(&rows.column[2], term)) {
            ok = add_row(&matches->postings, list.first, rows.column, err);
            has_row = ok && mp_rows_next(&rows);
        }
        for (mp_pending_seek(pending, *term); ok && mp_pending_is_at(*pending, *term);)
            ok = add_pending(&matches->postings, list.first, pending, err);
        list.count = MP_LENGTH(mp_posting, matches->postings) - list.first;
        if (list.count)
            mp_buf_add(&matches->lists, &list, sizeof list);
    }
    return mp_rows_end(&rows) && ok && (!has_row || mp_index_damaged(err));
}

static bool load_domain(mp_matches *matches, mp_db *db, mp_match_domain domain,
                        const mp_question *question, mp_error *err)
{
    domain.first_list = MP_LENGTH(mp_match_list, matches->lists);
    domain.pending_size = matches->pending.size - domain.first_pending;
    mp_pending pending = mp_matches_pending(matches, &domain);
    for (size_t i = 0; i < MP_LENGTH(mp_term, question->terms); i += terms_at_once(db)) {
        if (!mp_db_may_continue(db, err) ||
            !load_terms(matches, db, domain.id, question, i, &pending, err))
            return false;
    }
    domain.list_count = MP_LENGTH(mp_match_list, matches->lists) - domain.first_list;
    mp_buf_add(&matches->domains, &domain, sizeof domain);
    return !(matches->lists.failed || matches->domains.failed) || mp_no_memory(err);
}

static void weigh_terms(mp_matches *matches, const mp_question *question, double memories)
{
    const float weights[] = {[MP_TERM_ASKED] = 1,
                             [MP_TERM_VARIANT] = 1,
                             [MP_TERM_OPTIONAL] = MP_OPTIONAL_TERM_WEIGHT,
                             [MP_TERM_RELATED] = MP_RELATED_TERM_WEIGHT};
    size_t holders[MP_QUESTION_TERMS_MAX] = {0};
    for (size_t i = 0; i < MP_LENGTH(mp_match_list, matches->lists); i++) {
        const mp_match_list *list = &MP_ITEMS(mp_match_list, matches->lists)[i];
        holders[list->term] += mp_list_holders(matches, *list);
    }
    for (size_t i = 0; i < MP_LENGTH(mp_term, question->terms); i++) {
        double held = fmin((double)holders[i], memories);
        double rarity = log1p((memories - held + 0.5) / (held + 0.5));
        matches->worth[i] = weights[MP_ITEMS(mp_term, question->terms)[i].role] * (float)rarity;
    }
    /* A rare form of a common word is no better for that. */
    for (size_t i = 0; i < MP_LENGTH(mp_term, question->terms); i++) {
        const mp_term *term = &MP_ITEMS(mp_term, question->terms)[i];
        if (term->role == MP_TERM_VARIANT)
            matches->worth[i] =
                term->share *
                fminf(matches->worth[i], matches->worth[mp_question_original(question, i)]);
    }
}

bool mp_matches_load(mp_matches *matches, mp_db *db, const mp_query *query,
                     const mp_question *question, mp_error *err)
{
    double memories = 0;
    double length = 0;
    double passages = 0;
    *matches = (mp_matches){.postings = mp_db_lend(db, MP_FOR_POSTINGS)};
    size_t domains = question->terms.size || query->vector ? query->domain_count : 0;
    for (size_t i = 0; i < domains; i++)
        expect_domain(db, query->domain_ids[i], question);
    for (size_t i = 0; i < domains; i++) {
        mp_match_domain domain = {query->domain_ids[i], .place = i,
                                  .first_pending = matches->pending.size};
        if (!mp_totals_load(db, domain.id, &domain.totals, &matches->pending, err) ||
            (domain.totals.memories && !load_domain(matches, db, domain, question, err)))
            return false;
        memories += (double)domain.totals.memories;
        length += (double)domain.totals.length;
        passages += fmax(0, (double)domain.totals.further_passages);
    }
    matches->memories = (int64_t)fmin(memories, (double)MP_SEQ_MAX);
    matches->mean_length = length > memories ? (float)(length / memories) : 1;
    weigh_terms(matches, question, memories + passages);
    return mp_best_passages_choose(matches, question, db, err);
}

void mp_matches_held(const mp_matches *matches, const mp_question *question, mp_hit hit,
                     float held[MP_QUESTION_TERMS_MAX])
{
    for (size_t i = 0; i < MP_LENGTH(mp_match_domain, matches->domains); i++) {
        const mp_match_domain *domain = &MP_ITEMS(mp_match_domain, matches->domains)[i];
        for (size_t k = 0; domain->id == hit.domain_id && k < domain->list_count; k++) {
            mp_match_list list = MP_ITEMS(mp_match_list, matches->lists)[domain->first_list + k];
            const mp_term *term = &MP_ITEMS(mp_term, question->terms)[list.term];
            const mp_posting *postings = MP_ITEMS(mp_posting, matches->postings) + list.first;
            size_t at = mp_postings_seek(postings, list.count, hit.seq);
            size_t original = mp_question_original(question, list.term);
            if (at < list.count && postings[at].seq == hit.seq && !postings[at].is_elsewhere &&
                term->role != MP_TERM_RELATED)
                held[original] = fmaxf(held[original], original == list.term ? 1 : term->share);
        }
    }
}

double mp_matches_coverage(const mp_matches *matches, const mp_question *question, mp_hit hit)
{
    float holds[MP_QUESTION_TERMS_MAX] = {0};
    double held = 0;
    double lacking = 0;
    mp_matches_held(matches, question, hit, holds);
    for (size_t i = 0; i < MP_LENGTH(mp_term, question->terms); i++) {
        held += holds[i] * matches->worth[i];
        if (MP_ITEMS(mp_term, question->terms)[i].role == MP_TERM_ASKED)
            lacking += (1 - holds[i]) * matches->worth[i];
    }
    return held > 0 ? held / (held + lacking) : 0;
}

uint64_t mp_matches_terms_of(const mp_matches *matches, const mp_question *question, mp_hit hit)
{
    float holds[MP_QUESTION_TERMS_MAX] = {0};
    uint64_t terms = 0;
    mp_matches_held(matches, question, hit, holds);
    for (size_t i = 0; i < MP_LENGTH(mp_term, question->terms); i++)
        terms |= (uint64_t)(holds[i] > 0) << i % 64;
    return terms;
}

void mp_matches_free(mp_matches *matches)
{
    mp_buf_free(&matches->domains);
    mp_buf_free(&matches->lists);
    mp_buf_free(&matches->postings);
    mp_buf_free(&matches->passages);
    mp_buf_free(&matches->pending);
}

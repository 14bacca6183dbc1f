#include "search/ranking/told.h"

#include <stdlib.h>

#include "search/index/facet_table.h"
#include "search/index/special_terms.h"

/* A period with no year is looked for in this one and those around it, in four kinds of term. */
enum { MOST_SPANS = MP_PERIODS_MAX * 3 * 4 };

typedef struct {
    mp_facet_span items[MOST_SPANS];
    size_t count;
} span_list;

static mp_facet as_facet(mp_special_term term)
{
    mp_facet facet = {.size = (uint8_t)strlen(term.text)};
    memcpy(facet.bytes, term.text, facet.size);
    return facet;
}

static void add(span_list *spans, mp_told kind, mp_time start, mp_time end)
{
    spans->items[spans->count++] =
        (mp_facet_span){as_facet(mp_told_term(kind, start)), as_facet(mp_told_term(kind, end))};
}

/* "Next week" does not tell of tomorrow, so a memory's period must be no longer than the one asked.
 */
static void list_spans(const mp_query *query, const mp_periods *periods, span_list *spans)
{
    int this_year = mp_time_date(query->now).year;
    spans->count = 0;
    for (const mp_period *period = periods->items; period < periods->items + periods->count;
         period++) {
        int reach = !period->year && period->start >= period->end;
        for (int year = this_year - reach; year <= this_year + reach; year++) {
            mp_time start = 0;
            mp_time end = 0;
            if (!mp_period_bounds(*period, year, &start, &end))
                continue;
            add(spans, MP_TOLD_INSTANT, mp_zone_instant(query->zone, start),
                mp_zone_instant(query->zone, end));
            add(spans, MP_TOLD_DAY, start, end);
            if (end - start >= 7 * MP_DAY)
                add(spans, MP_TOLD_WEEK, start, end);
            if (end - start >= 28 * MP_DAY)
                add(spans, MP_TOLD_MONTH, start, end);
        }
    }
}

void mp_told_expect(mp_db *db, const mp_query *query, const mp_periods *periods, int64_t domain_id)
{
    span_list spans;
    list_spans(query, periods, &spans);
    for (size_t i = 0; i < spans.count; i++)
        mp_facets_expect_find(db, domain_id, &spans.items[i]);
}

bool mp_told_find(mp_db *db, const mp_query *query, const mp_periods *periods,
                  const mp_match_domain *domain, mp_buf *postings, mp_error *err)
{
    span_list spans;
    int64_t end = domain->totals.next_seq;
    if (end < 0 || end > MP_PLACED_SEQ_MAX)
        return mp_index_damaged(err);
    list_spans(query, periods, &spans);
    mp_seq_set found = {.size = (size_t)(end / 64 + 1)};
    found.words = calloc(found.size, sizeof *found.words);
    bool ok = found.words || mp_no_memory(err);
    for (size_t i = 0; ok && i < spans.count; i++)
        ok = mp_facets_find(db, domain->id, &spans.items[i], &found, err);
    for (int64_t seq = -1; ok && (seq = mp_seq_set_first(&found, seq + 1, INT64_MAX)) >= 0;)
        mp_buf_add(postings, &(mp_posting){.seq = seq}, sizeof(mp_posting));
    free(found.words);
    return ok && (!postings->failed || mp_no_memory(err));
}

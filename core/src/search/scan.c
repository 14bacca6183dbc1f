#include "search/scan.h"

#include "search/outline.h"

/* In blocks. Past that, a new statement costs less than reading on. */
enum { LONGEST_SKIP = 8 };

#define NO_BLOCK INT64_MAX

typedef struct {
    int64_t first;
    int64_t last;
} stretch;

/* The first block from `block` on that holds a match, or a turn that may borrow from one. */
static int64_t next_matching(const mp_scorer *scorer, int64_t block)
{
    int64_t from = block * MP_TRAITS_PER_BLOCK - MP_LENDING_REACH;
    int64_t least = NO_BLOCK;
    for (size_t i = 0; i < scorer->list_count && least > block; i++) {
        const mp_scored_list *list = &scorer->lists[i];
        size_t at = mp_postings_seek(list->postings, list->count, from);
        int64_t found = at < list->count
                            ? (list->postings[at].seq - MP_LENDING_REACH) / MP_TRAITS_PER_BLOCK
                            : NO_BLOCK;
        least = found < least ? found : least;
    }
    return least > block ? least : block;
}

/* Moves on to the next blocks that are worth one statement. Starts from {0, -1}. */
static bool next_stretch(const mp_scorer *scorer, stretch *blocks)
{
    if (blocks->last == NO_BLOCK)
        return false;
    if (scorer->question->periods.count) {
        *blocks = (stretch){0, NO_BLOCK};
        return true;
    }
    int64_t next = next_matching(scorer, blocks->last + 1);
    *blocks = (stretch){next, next};
    while (next != NO_BLOCK && next - blocks->last <= LONGEST_SKIP) {
        blocks->last = next;
        next = next_matching(scorer, next + 1);
    }
    return blocks->first != NO_BLOCK;
}

static bool scan_stretch(mp_db *db, mp_scorer *scorer, int64_t domain_id, stretch blocks,
                         mp_error *err)
{
    const mp_periods *periods = &scorer->question->periods;
    mp_sql query = MP_TRAITS_BETWEEN(domain_id, blocks.first, blocks.last);
    mp_rows rows = mp_db_query(db, query, err);
    const mp_value *row = rows.column;
    int64_t least = blocks.first;
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        ok = ((mp_traits_row_is_sound(row) && row[0].number >= least) || mp_index_damaged(err)) &&
             mp_db_may_continue(db, err);
        if (!ok)
            break;
        int64_t block = row[0].number;
        least = block + 1;
        if (next_matching(scorer, block) == block ||
            mp_periods_lag(periods, row[2].number, row[3].number) <= MP_PERIOD_REACH + MP_HOUR)
            ok = mp_scorer_feed(scorer, block * MP_TRAITS_PER_BLOCK, row[1].data,
                                row[1].size / MP_TRAITS_SIZE) ||
                 mp_no_memory(err);
    }
    return mp_rows_end(&rows) && ok;
}

void mp_scan_expect(mp_db *db, const mp_scorer *scorer, const mp_match_domain *domain)
{
    if (mp_outline_expect(db, scorer, domain))
        return;
    for (stretch blocks = {0, -1}; next_stretch(scorer, &blocks);)
        mp_db_expect(db, MP_TRAITS_BETWEEN(domain->id, blocks.first, blocks.last));
}

bool mp_scan(mp_db *db, mp_scorer *scorer, const mp_match_domain *domain, mp_error *err)
{
    bool is_done = false;
    if (!mp_outline_scan(db, scorer, domain, &is_done, err))
        return false;
    for (stretch blocks = {0, -1}; !is_done && next_stretch(scorer, &blocks);) {
        if (!scan_stretch(db, scorer, domain->id, blocks, err))
            return false;
    }
    return mp_scorer_end(scorer) || mp_no_memory(err);
}

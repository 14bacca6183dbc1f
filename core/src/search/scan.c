#include "search/scan.h"

#include "search/array.h"
#include "search/traits.h"

enum {
    LENDING_REACH = 2 * MP_TURN_GAP_MAX,
    LONGEST_SKIP = 32, /* In blocks. Past that, a new statement costs less than reading on. */
};

#define NO_BLOCK INT64_MAX

/* The first block from `block` on that holds a match, or a turn that may borrow from one. */
static int64_t next_matching(const mp_scorer *scorer, int64_t block)
{
    int64_t from = block * MP_TRAITS_PER_BLOCK - LENDING_REACH;
    int64_t least = scorer->takes_all ? block : NO_BLOCK;
    for (size_t i = 0; i < scorer->list_count && least > block; i++) {
        const mp_match_list *list = &scorer->lists[i];
        const mp_posting *postings = MP_ITEMS(mp_posting, scorer->matches->postings) + list->first;
        size_t at = mp_postings_seek(postings, list->count, from);
        int64_t found =
            at < list->count ? (postings[at].seq - LENDING_REACH) / MP_TRAITS_PER_BLOCK : NO_BLOCK;
        least = found < least ? found : least;
    }
    return least > block ? least : block;
}

/* Reads from block `*next` until a long skip, and leaves in `*next` where to go on. */
static bool scan_from(mp_db *db, mp_scorer *scorer, int64_t domain_id, int64_t *next, mp_error *err)
{
    static const char sql[] = "SELECT block, data, earliest, latest FROM trait"
                              " WHERE domain_id = $1 AND block >= $2 ORDER BY block";
    const mp_periods *periods = &scorer->question->periods;
    mp_rows rows = mp_db_query(db, MP_SQL(sql, mp_int(domain_id), mp_int(*next)), err);
    const mp_value *row = rows.column;
    int64_t least = *next;
    bool ok = true;
    *next = NO_BLOCK;
    while (ok && mp_rows_next(&rows)) {
        ok = ((mp_traits_row_is_sound(row) && row[0].number >= least) || mp_index_damaged(err)) &&
             mp_db_may_continue(db, err);
        if (!ok)
            break;
        int64_t block = row[0].number;
        int64_t matching = next_matching(scorer, block);
        least = block + 1;
        if (matching == block ||
            mp_periods_lag(periods, row[2].number, row[3].number) <= MP_PERIOD_REACH + MP_HOUR) {
            ok = mp_scorer_feed(scorer, block * MP_TRAITS_PER_BLOCK, row[1].data,
                                row[1].size / MP_TRAITS_SIZE) ||
                 mp_no_memory(err);
        } else if (!periods->count && matching - block > LONGEST_SKIP) {
            *next = matching;
            break;
        }
    }
    return mp_rows_end(&rows) && ok;
}

bool mp_scan(mp_db *db, mp_scorer *scorer, const mp_match_domain *domain, mp_error *err)
{
    mp_scorer_begin(scorer, domain);
    int64_t next = scorer->question->periods.count ? 0 : next_matching(scorer, 0);
    while (next != NO_BLOCK) {
        if (!scan_from(db, scorer, domain->id, &next, err))
            return false;
    }
    return mp_scorer_end(scorer) || mp_no_memory(err);
}

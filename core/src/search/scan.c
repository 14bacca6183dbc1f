#include "search/scan.h"

#include <stdlib.h>

#include "base/array.h"
#include "search/traits.h"

enum {
    LENDING_REACH = 2 * MP_TURN_GAP_MAX,
    FEWEST_OUTLINED = 2048,
    LONGEST_SKIP = 8, /* In blocks. Past that, a new statement costs less than reading on. */
};

#define NO_BLOCK INT64_MAX

static const char sql[] = "SELECT block, data, earliest, latest FROM trait"
                          " WHERE domain_id = $1 AND block BETWEEN $2 AND $3 ORDER BY block";

typedef struct {
    int64_t first;
    int64_t last;
} stretch;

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

/* Moves on to the next blocks that are worth one statement. Starts from {0, -1}. */
static bool next_stretch(const mp_scorer *scorer, stretch *blocks)
{
    if (blocks->last == NO_BLOCK)
        return false;
    if (scorer->takes_all || scorer->question->periods.count) {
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
    mp_sql query = MP_SQL(sql, mp_int(domain_id), mp_int(blocks.first), mp_int(blocks.last));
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

/* What next_matching() says of every block, in one pass over the postings. */
static void find_matching(const mp_scorer *scorer, bool *fed, int64_t blocks)
{
    memset(fed, scorer->takes_all, (size_t)blocks);
    for (const mp_match_list *list = scorer->lists;
         list && list < scorer->lists + scorer->list_count; list++) {
        const mp_posting *postings = MP_ITEMS(mp_posting, scorer->matches->postings) + list->first;
        for (size_t i = 0; i < list->count; i++) {
            int64_t first = (postings[i].seq - LENDING_REACH) / MP_TRAITS_PER_BLOCK;
            int64_t last = (postings[i].seq + LENDING_REACH) / MP_TRAITS_PER_BLOCK;
            fed[first < blocks ? first : blocks] = fed[last < blocks ? last : blocks] = true;
        }
    }
}

static bool scan_outline(mp_scorer *scorer, mp_buf *outline, mp_error *err)
{
    size_t blocks = mp_outline_blocks(outline);
    bool *fed = malloc(blocks + 1); /* The last stands for all beyond the outline. */
    if (fed)
        find_matching(scorer, fed, (int64_t)blocks);
    bool ok = fed && mp_scorer_use_outline(scorer, outline, fed);
    free(fed);
    return ok || mp_no_memory(err);
}

/* Leaves none if it is too large or damaged, which the ordinary scan then deals with. */
static bool make_outline(mp_db *db, const mp_scorer *scorer, int64_t domain_id, mp_error *err)
{
    mp_scorer linker = {.query = scorer->query, .question = scorer->question};
    mp_buf *outline = &db->outline.data;
    mp_sql query = MP_SQL(sql, mp_int(domain_id), mp_int(0), mp_int(NO_BLOCK));
    mp_rows rows = mp_db_query(db, query, err);
    const mp_value *row = rows.column;
    bool is_whole = true;
    for (int64_t least = 0; is_whole && mp_rows_next(&rows);
         least = is_whole ? row[0].number + 1 : 0)
        is_whole = mp_traits_row_is_sound(row) && row[0].number >= least &&
                   mp_outline_add(&linker, outline, row[0].number * MP_TRAITS_PER_BLOCK,
                                  row[1].data, row[1].size / MP_TRAITS_SIZE);
    bool ok = mp_rows_end(&rows);
    if (!ok || !is_whole)
        mp_kept_turn_to(&db->outline, (mp_kept_key){0});
    return ok;
}

static mp_kept_key key_of(const mp_match_domain *domain)
{
    return (mp_kept_key){domain->id, domain->totals.generation, 0};
}

/* Of one domain only, since several would each push the last one's outline out. */
static bool suits_outline(const mp_scorer *scorer, const mp_match_domain *domain)
{
    const mp_query *query = scorer->query;
    return MP_LENGTH(mp_match_domain, scorer->matches->domains) == 1 &&
           domain->totals.memories >= FEWEST_OUTLINED && !scorer->question->periods.count &&
           query->since == MP_TIME_MIN && query->until == MP_TIME_MAX;
}

static bool takes_outline(const mp_db *db, const mp_scorer *scorer, const mp_match_domain *domain)
{
    return suits_outline(scorer, domain) && mp_kept_is_for(&db->outline, key_of(domain));
}

void mp_scan_expect(mp_db *db, mp_scorer *scorer, const mp_match_domain *domain)
{
    if (!db->driver->remote || takes_outline(db, scorer, domain))
        return;
    mp_scorer_begin(scorer, domain);
    for (stretch blocks = {0, -1}; next_stretch(scorer, &blocks);)
        mp_db_expect(db,
                     MP_SQL(sql, mp_int(domain->id), mp_int(blocks.first), mp_int(blocks.last)));
}

bool mp_scan(mp_db *db, mp_scorer *scorer, const mp_match_domain *domain, mp_error *err)
{
    mp_scorer_begin(scorer, domain);
    if (takes_outline(db, scorer, domain)) {
        if (!db->outline.data.size && !make_outline(db, scorer, domain->id, err))
            return false;
        if (db->outline.data.size)
            return scan_outline(scorer, &db->outline.data, err);
    } else if (suits_outline(scorer, domain)) {
        mp_kept_turn_to(&db->outline, key_of(domain));
    }
    for (stretch blocks = {0, -1}; next_stretch(scorer, &blocks);) {
        if (!scan_stretch(db, scorer, domain->id, blocks, err))
            return false;
    }
    return mp_scorer_end(scorer) || mp_no_memory(err);
}

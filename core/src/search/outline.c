#include "search/outline.h"

#include <stdlib.h>

#include "base/array.h"

enum { FEWEST_OUTLINED = 2048 };

/* Of one domain only, since several would each push the last one's outline out. */
static bool suits_outline(const mp_scorer *scorer, const mp_match_domain *domain)
{
    return MP_LENGTH(mp_match_domain, scorer->matches->domains) == 1 &&
           domain->totals.memories >= FEWEST_OUTLINED &&
           domain->totals.memories <= (int64_t)(MP_MOST_KEPT / sizeof(mp_slot)) &&
           !mp_scorer_goes_by_time(scorer);
}

/* Far enough back to meet the last turn, if that turn's episode may go on. */
static size_t resumption(const mp_kept *outline)
{
    size_t count = MP_LENGTH(mp_slot, outline->data);
    return count > MP_TURN_GAP_MAX ? count - MP_TURN_GAP_MAX : 0;
}

#define NEWER_TRAITS(outline)                                                                      \
    MP_TRAITS_BETWEEN((outline)->state.domain_id,                                                  \
                      (int64_t)(resumption(outline) / MP_TRAITS_PER_BLOCK), INT64_MAX)

bool mp_outline_expect(mp_db *db, const mp_scorer *scorer, const mp_match_domain *domain)
{
    mp_keeping keeping = mp_kept_compare(&db->outline, domain->totals.state, 0);
    if (!suits_outline(scorer, domain) || keeping == MP_KEPT_NONE)
        return false;
    if (keeping == MP_KEPT_BEHIND)
        mp_db_expect(db, NEWER_TRAITS(&db->outline));
    return true;
}

/* Of a block's records, those that have slots already only tell which episode is open. */
static bool extend(mp_buf *slots, mp_open_episode *open, const mp_value row[2])
{
    size_t held = MP_LENGTH(mp_slot, *slots);
    size_t at = (size_t)row[0].number * MP_TRAITS_PER_BLOCK;
    size_t end = at + row[1].size / MP_TRAITS_SIZE;
    const uint8_t *record = row[1].data;
    for (; at < held && at < end; at++, record += MP_TRAITS_SIZE) {
        mp_traits traits = mp_traits_unpack(record);
        if (traits.flags & MP_IS_TURN)
            *open = (mp_open_episode){at + 1, traits.timestamp, traits.speaker};
    }
    return at == end || mp_slots_add(slots, open, at, record, end - at);
}

/* Leaves no outline if the domain is too large or damaged, which the table's scan deals with. */
static bool catch_up(mp_db *db, mp_state state, mp_error *err)
{
    enum { MOST_BLOCKS = MP_MOST_KEPT / sizeof(mp_slot) / MP_TRAITS_PER_BLOCK };
    mp_kept *outline = &db->outline;
    mp_open_episode open = {0};
    mp_sql query = NEWER_TRAITS(outline);
    mp_rows rows = mp_db_query(db, query, err);
    const mp_value *row = rows.column;
    bool is_whole = true;
    for (int64_t last = -1; is_whole && mp_rows_next(&rows); last = row[0].number)
        is_whole = mp_traits_row_is_sound(row) && row[0].number > last &&
                   row[0].number < MOST_BLOCKS && extend(&outline->data, &open, row);
    bool ok = mp_rows_end(&rows);
    outline->state = state;
    if (!ok || !is_whole)
        mp_kept_drop(outline);
    return ok;
}

/* The blocks that the table's scan would read. `is_read[blocks]` stands for all beyond. */
static void find_read(const mp_scorer *scorer, bool *is_read, int64_t blocks)
{
    for (size_t i = 0; i < scorer->list_count; i++) {
        const mp_posting *next = scorer->lists[i].postings;
        const mp_posting *end = next + scorer->lists[i].count;
        for (; next < end; next++) {
            int64_t first = (next->seq - MP_LENDING_REACH) / MP_TRAITS_PER_BLOCK;
            int64_t last = (next->seq + MP_LENDING_REACH) / MP_TRAITS_PER_BLOCK;
            is_read[first < blocks ? first : blocks] = true;
            is_read[last < blocks ? last : blocks] = true;
        }
    }
}

/* A block that is not read ends an episode, and the first turn after it starts the next. */
static void find_cuts(const mp_buf *outline, const bool *is_read, size_t *cuts, size_t blocks)
{
    const mp_slot *slots = MP_ITEMS(mp_slot, *outline);
    size_t count = MP_LENGTH(mp_slot, *outline);
    for (size_t block = 0, cut = 0; block < blocks; block++) {
        if (block && is_read[block] && !is_read[block - 1]) {
            cut = block * MP_TRAITS_PER_BLOCK;
            for (size_t end = cut + MP_TURN_GAP_MAX;
                 cut < end && cut < count && !(slots[cut].flags & MP_IS_TURN);)
                cut++;
        }
        cuts[block] = cut;
    }
}

static bool score_outline(mp_scorer *scorer, mp_buf *outline)
{
    size_t count = MP_LENGTH(mp_slot, *outline);
    size_t blocks = count / MP_TRAITS_PER_BLOCK + 1;
    bool *is_read = calloc(blocks + 1, sizeof *is_read);
    size_t *cuts = calloc(blocks, sizeof *cuts);
    bool ok = is_read && cuts;
    if (ok) {
        find_read(scorer, is_read, (int64_t)blocks);
        find_cuts(outline, is_read, cuts, blocks);
        ok = mp_scorer_take_all(scorer, MP_ITEMS(mp_slot, *outline), count, cuts);
    }
    free(is_read);
    free(cuts);
    return ok;
}

bool mp_outline_scan(mp_db *db, mp_scorer *scorer, const mp_match_domain *domain, bool *is_done,
                     mp_error *err)
{
    mp_state state = domain->totals.state;
    mp_keeping keeping = mp_kept_compare(&db->outline, state, 0);
    *is_done = false;
    if (!suits_outline(scorer, domain))
        return true;
    if (keeping == MP_KEPT_NONE)
        mp_kept_turn_to(&db->outline, state, 0);
    if (keeping == MP_KEPT_BEHIND && !catch_up(db, state, err))
        return false;
    *is_done = db->outline.data.size > 0;
    return !*is_done || score_outline(scorer, &db->outline.data) || mp_no_memory(err);
}

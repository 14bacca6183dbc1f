#include "search/ranking/outline.h"

#include "base/array.h"

enum { FEWEST_OUTLINED = 2048, MOST_BLOCKS = MP_MOST_KEPT / sizeof(mp_slot) / MP_TRAITS_PER_BLOCK };

/* A forgotten memory still has a slot. Where nearly all are such, the table is quicker to read. */
enum { MOST_SLOTS_PER_MEMORY = 16 };

/* Of one domain only, since several would each push the last one's outline out. */
static bool suits_outline(const mp_scorer *scorer, const mp_match_domain *domain)
{
    mp_totals totals = domain->totals;
    return MP_LENGTH(mp_match_domain, scorer->matches->domains) == 1 &&
           totals.memories >= FEWEST_OUTLINED &&
           totals.next_seq / MP_TRAITS_PER_BLOCK < MOST_BLOCKS &&
           totals.next_seq <= totals.memories * MOST_SLOTS_PER_MEMORY &&
           !mp_scorer_goes_by_time(scorer);
}

/* What is kept is the slots, and after them their tail. */
static size_t slot_count(const mp_kept *outline)
{
    return outline->data.size ? (outline->data.size - sizeof(mp_slots_tail)) / sizeof(mp_slot) : 0;
}

static mp_slots_tail tail_of(const mp_kept *outline)
{
    mp_slots_tail tail = {0};
    if (outline->data.size)
        memcpy(&tail, outline->data.data + outline->data.size - sizeof tail, sizeof tail);
    return tail;
}

#define NEWER_TRAITS(outline)                                                                      \
    MP_TRAITS_BETWEEN((outline)->state.domain_id,                                                  \
                      (int64_t)(slot_count(outline) / MP_TRAITS_PER_BLOCK), INT64_MAX)

bool mp_outline_expect(const mp_scorer *scorer, const mp_match_domain *domain)
{
    mp_db *db = scorer->db;
    mp_keeping keeping = mp_kept_compare(&db->outline, domain->totals.state, 0);
    if (!suits_outline(scorer, domain) || keeping == MP_KEPT_NONE)
        return false;
    if (keeping == MP_KEPT_BEHIND)
        mp_db_expect(db, NEWER_TRAITS(&db->outline));
    return true;
}

/* The first block may have some of its slots already. */
static bool extend(mp_buf *slots, mp_slots_tail *tail, const mp_value row[2])
{
    size_t first = (size_t)row[0].number * MP_TRAITS_PER_BLOCK;
    size_t count = row[1].size / MP_TRAITS_SIZE;
    size_t held = MP_LENGTH(mp_slot, *slots);
    size_t known = held > first ? held - first : 0;
    return known >= count ||
           mp_slots_add(slots, tail, first + known,
                        (const uint8_t *)row[1].data + known * MP_TRAITS_SIZE, count - known);
}

/* Damage or a lack of memory leaves no outline, and is for the table's scan to deal with. */
static bool catch_up(mp_db *db, mp_state state, mp_error *err)
{
    mp_kept *outline = &db->outline;
    mp_slots_tail tail = tail_of(outline);
    mp_sql query = NEWER_TRAITS(outline);
    mp_buf_truncate(&outline->data, slot_count(outline) * sizeof(mp_slot));
    mp_rows rows = mp_db_query(db, query, err);
    const mp_value *row = rows.column;
    bool is_whole = true;
    for (int64_t last = -1; is_whole && mp_rows_next(&rows); last = row[0].number)
        is_whole = mp_traits_row_is_sound(row) && row[0].number > last &&
                   row[0].number < MOST_BLOCKS && extend(&outline->data, &tail, row);
    bool ok = mp_rows_end(&rows);
    outline->state = state;
    mp_buf_add(&outline->data, &tail, sizeof tail);
    if (!ok || !is_whole || !tail.episodes || outline->data.failed)
        mp_kept_drop(outline);
    return ok;
}

bool mp_outline_load(const mp_scorer *scorer, const mp_match_domain *domain, mp_run *run)
{
    mp_db *db = scorer->db;
    mp_state state = domain->totals.state;
    mp_keeping keeping = mp_kept_compare(&db->outline, state, 0);
    *run = (mp_run){0};
    if (!suits_outline(scorer, domain))
        return true;
    if (keeping == MP_KEPT_NONE)
        mp_kept_turn_to(&db->outline, state, 0);
    if (keeping == MP_KEPT_BEHIND && !catch_up(db, state, scorer->err))
        return false;
    *run = (mp_run){.count = slot_count(&db->outline),
                    .slots = MP_ITEMS(mp_slot, db->outline.data),
                    .episodes = tail_of(&db->outline).episodes};
    return true;
}

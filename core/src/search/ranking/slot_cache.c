#include "search/ranking/slot_cache.h"

#include "base/array.h"

enum {
    FEWEST_CACHED = 2048,
    MOST_BLOCKS = MP_MAX_CACHE_SIZE / sizeof(mp_slot) / MP_TRAITS_PER_BLOCK
};

/* A forgotten memory still has a slot. Where nearly all are such, the table is quicker to read. */
enum { MOST_SLOTS_PER_MEMORY = 16 };

/* Of one domain only, since several would each evict the last. */
static bool is_worth_caching(const mp_scorer *scorer, const mp_match_domain *domain)
{
    mp_totals totals = domain->totals;
    return MP_LENGTH(mp_match_domain, scorer->matches->domains) == 1 &&
           totals.memories >= FEWEST_CACHED &&
           totals.next_seq / MP_TRAITS_PER_BLOCK < MOST_BLOCKS &&
           totals.next_seq <= totals.memories * MOST_SLOTS_PER_MEMORY;
}

/* It holds the slots, and after them their tail. */
static size_t slot_count(const mp_cache *cache)
{
    return cache->data.size ? (cache->data.size - sizeof(mp_slots_tail)) / sizeof(mp_slot) : 0;
}

static mp_slots_tail tail_of(const mp_cache *cache)
{
    mp_slots_tail tail = {0};
    if (cache->data.size)
        memcpy(&tail, cache->data.data + cache->data.size - sizeof tail, sizeof tail);
    return tail;
}

#define NEWER_TRAITS(cache)                                                                        \
    MP_TRAITS_BETWEEN((cache)->state.domain_id,                                                    \
                      (int64_t)(slot_count(cache) / MP_TRAITS_PER_BLOCK), INT64_MAX)

bool mp_slot_cache_expect(const mp_scorer *scorer, const mp_match_domain *domain)
{
    mp_db *db = scorer->db;
    mp_freshness freshness = mp_cache_compare(&db->slot_cache, domain->totals.state, 0);
    if (!is_worth_caching(scorer, domain) || freshness == MP_CACHE_MISS)
        return false;
    if (freshness == MP_CACHE_BEHIND)
        mp_db_expect(db, NEWER_TRAITS(&db->slot_cache));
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

/* Damage or a lack of memory empties the cache, and is for the table's scan to deal with. */
static bool catch_up(mp_db *db, mp_state state, mp_error *err)
{
    mp_cache *cache = &db->slot_cache;
    mp_slots_tail tail = tail_of(cache);
    mp_sql query = NEWER_TRAITS(cache);
    mp_buf_truncate(&cache->data, slot_count(cache) * sizeof(mp_slot));
    mp_rows rows = mp_db_query(db, query, err);
    const mp_value *row = rows.column;
    bool is_whole = true;
    for (int64_t last = -1; is_whole && mp_rows_next(&rows); last = row[0].number)
        is_whole = mp_traits_row_is_sound(row) && row[0].number > last &&
                   row[0].number < MOST_BLOCKS && extend(&cache->data, &tail, row);
    bool ok = mp_rows_end(&rows);
    cache->state = state;
    mp_buf_add(&cache->data, &tail, sizeof tail);
    if (!ok || !is_whole || !tail.episodes || cache->data.failed)
        mp_cache_drop(cache);
    return ok;
}

bool mp_slot_cache_load(const mp_scorer *scorer, const mp_match_domain *domain, mp_range *range)
{
    mp_db *db = scorer->db;
    mp_state state = domain->totals.state;
    mp_freshness freshness = mp_cache_compare(&db->slot_cache, state, 0);
    *range = (mp_range){0};
    if (!is_worth_caching(scorer, domain))
        return true;
    if (freshness == MP_CACHE_MISS)
        mp_cache_reset(&db->slot_cache, state, 0);
    if (freshness == MP_CACHE_BEHIND && !catch_up(db, state, scorer->err))
        return false;
    *range = (mp_range){.count = slot_count(&db->slot_cache),
                        .slots = MP_ITEMS(mp_slot, db->slot_cache.data),
                        .episodes = tail_of(&db->slot_cache).episodes};
    return true;
}

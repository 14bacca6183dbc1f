#include "search/ranking/scan.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "search/ranking/advance.h"
#include "search/ranking/windows.h"

/* In blocks. Past that, a new statement costs less than reading on. */
enum { LONGEST_SKIP = 8 };

/* A match lends its words two turns away, and that turn borrows meaning from one further. */
enum { LENDING_REACH = 3 * MP_TURN_GAP_MAX };

#define NO_BLOCK INT64_MAX

/* How long after a period a memory may still be telling of it. */
#define PERIOD_REACH (7 * MP_DAY)

typedef struct {
    int64_t first;
    int64_t last;
} stretch;

/* The blocks that have been read since the last gap, and are not yet scored. */
typedef struct {
    mp_scorer *scorer;
    int64_t first_seq;
    mp_buf slots;
    mp_buf periods; /* Of float. */
    mp_slots_tail tail;
    mp_time cached_hour;
    float cached_period;
} growing_range;

static float period_nearness(growing_range *range, mp_time time)
{
    mp_time hour = (time - MP_TIME_MIN) / MP_HOUR;
    if (hour != range->cached_hour) {
        /* Its middle, since its start would be no later than a period that has just ended. */
        time = MP_TIME_MIN + hour * MP_HOUR + MP_HOUR / 2;
        mp_time lag = mp_periods_lag(&range->scorer->question->periods, time, time);
        range->cached_hour = hour;
        range->cached_period =
            lag > PERIOD_REACH ? 0 : expf(-(float)lag / (float)MP_DAY / MP_PERIOD_FADE_DAYS);
    }
    return range->cached_period;
}

static bool is_told(const mp_scorer *scorer, int64_t seq)
{
    const mp_posting *next = scorer->told.first ? mp_list_seek(scorer->told, seq) : NULL;
    return next && next != scorer->told.end && next->seq == seq;
}

/* A memory outside `since` and `until` still lends its words, but cannot be a hit. */
static bool is_timely(const mp_query *query, const mp_traits *traits)
{
    mp_time time = traits->timestamp;
    mp_time instant = traits->flags & MP_IS_DATE ? mp_zone_instant(query->zone, time) : time;
    return instant >= query->since && instant <= query->until;
}

static float period_of(growing_range *range, int64_t seq, const mp_traits *traits)
{
    const mp_zone *zone = range->scorer->query->zone;
    mp_time time = traits->timestamp;
    if (is_told(range->scorer, seq))
        return 1;
    return period_nearness(range, traits->flags & MP_IS_DATE ? time : mp_zone_wall(zone, time));
}

/* The earliest and the latest that the memories in a row of `trait` can be, in any zone. */
static stretch times_of(const mp_query *query, const mp_value row[4])
{
    mp_time margin = query->zone ? MP_OFFSET_LIMIT : 0;
    return (stretch){mp_time_clamp(mp_time_clamp(row[2].number) - margin),
                     mp_time_clamp(mp_time_clamp(row[3].number) + margin)};
}

static bool is_near_period(const mp_scorer *scorer, stretch times)
{
    return mp_periods_lag(&scorer->question->periods, times.first, times.last) <=
           PERIOD_REACH + MP_HOUR;
}

static bool apply_times(growing_range *range, size_t first, const uint8_t *records)
{
    const mp_query *query = range->scorer->query;
    mp_slot *slots = MP_ITEMS(mp_slot, range->slots);
    size_t end = MP_LENGTH(mp_slot, range->slots);
    size_t more = end - MP_LENGTH(float, range->periods);
    float *added = MP_EXTEND(float, range->periods, more);
    if (!added)
        return false;
    memset(added, 0, more * sizeof *added);
    float *periods = MP_ITEMS(float, range->periods);
    for (size_t at = first; at < end; at++, records += MP_TRAITS_SIZE) {
        mp_traits traits = mp_traits_unpack(records);
        if (!is_timely(query, &traits))
            slots[at].flags &= (uint8_t)~MP_IS_PRESENT;
        else if (range->scorer->question->periods.count && slots[at].flags)
            periods[at] = period_of(range, range->first_seq + (int64_t)at, &traits);
    }
    return true;
}

static bool end_range(growing_range *range)
{
    mp_range whole = {range->first_seq, MP_LENGTH(mp_slot, range->slots),
                      MP_ITEMS(mp_slot, range->slots), range->tail.episodes,
                      range->scorer->question->periods.count ? MP_ITEMS(float, range->periods)
                                                             : NULL};
    bool ok = !whole.count || (mp_scorer_advance(range->scorer, whole, NULL) &&
                               mp_windows_score(range->scorer, 0, whole.count));
    mp_buf_truncate(&range->slots, 0);
    mp_buf_truncate(&range->periods, 0);
    range->tail = (mp_slots_tail){0};
    return ok;
}

static bool add_block(growing_range *range, int64_t block, mp_value records)
{
    int64_t seq = block * MP_TRAITS_PER_BLOCK;
    int64_t gap = seq - range->first_seq - (int64_t)MP_LENGTH(mp_slot, range->slots);
    if (!range->slots.size || gap >= MP_TURN_GAP_MAX) {
        if (!end_range(range))
            return false;
        range->first_seq = seq;
    }
    size_t first = (size_t)(seq - range->first_seq);
    size_t count = records.size / MP_TRAITS_SIZE;
    bool ok = mp_slots_add(&range->slots, &range->tail, first, records.data, count) &&
              (!mp_scorer_goes_by_time(range->scorer) || apply_times(range, first, records.data));
    return ok || mp_no_memory(range->scorer->err);
}

/* The first block from `block` on that holds a match, or a turn that may borrow from one. */
static int64_t next_matching(const mp_scorer *scorer, int64_t block)
{
    int64_t from = block * MP_TRAITS_PER_BLOCK - LENDING_REACH;
    int64_t least = NO_BLOCK;
    for (size_t i = 0; i < scorer->list_count && least > block; i++) {
        const mp_posting *next = mp_list_seek(scorer->lists[i], from);
        int64_t found = next < scorer->lists[i].end
                            ? (next->seq - LENDING_REACH) / MP_TRAITS_PER_BLOCK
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

static bool scan_stretch(growing_range *range, int64_t domain_id, stretch blocks)
{
    mp_db *db = range->scorer->db;
    mp_error *err = range->scorer->err;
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
        if (next_matching(range->scorer, block) == block ||
            is_near_period(range->scorer, times_of(range->scorer->query, row)))
            ok = add_block(range, block, row[1]);
    }
    return mp_rows_end(&rows) && ok;
}

void mp_scan_expect(const mp_scorer *scorer, int64_t domain_id)
{
    for (stretch blocks = {0, -1}; next_stretch(scorer, &blocks);)
        mp_db_expect(scorer->db, MP_TRAITS_BETWEEN(domain_id, blocks.first, blocks.last));
}

bool mp_scan(mp_scorer *scorer, int64_t domain_id)
{
    growing_range range = {scorer, .slots = mp_db_lend(scorer->db, MP_FOR_SLOTS),
                           .cached_hour = -1};
    bool ok = true;
    for (stretch blocks = {0, -1}; ok && next_stretch(scorer, &blocks);)
        ok = scan_stretch(&range, domain_id, blocks);
    ok = ok && end_range(&range);
    mp_db_take_back(scorer->db, MP_FOR_SLOTS, &range.slots);
    mp_buf_free(&range.periods);
    return ok;
}

/* Most blocks lie far from any period, and wholly inside `since` and `until` or wholly outside. */
static void add_times(growing_range *range, const mp_value row[4], size_t slots)
{
    mp_scorer *scorer = range->scorer;
    const mp_query *query = scorer->query;
    stretch times = times_of(query, row);
    if (times.last < query->since || times.first > query->until)
        return;
    bool is_inside = times.first >= query->since && times.last <= query->until;
    bool is_near = scorer->periods && is_near_period(scorer, times);
    size_t first = (size_t)row[0].number * MP_TRAITS_PER_BLOCK;
    size_t end = first + row[1].size / MP_TRAITS_SIZE;
    for (size_t at = first; at < end && at < slots; at++) {
        mp_traits traits = {0};
        if (!is_inside || is_near)
            traits = mp_traits_unpack((const uint8_t *)row[1].data + (at - first) * MP_TRAITS_SIZE);
        if ((is_inside || is_timely(query, &traits)) &&
            mp_scorer_allows(scorer, (int64_t)at, (int64_t)at))
            mp_seq_set_add(&scorer->timely, (int64_t)at);
        if (is_near && traits.flags)
            scorer->periods[at] = period_of(range, (int64_t)at, &traits);
    }
}

void mp_scan_expect_times(const mp_scorer *scorer, int64_t domain_id)
{
    mp_db_expect(scorer->db, MP_TRAITS_BETWEEN(domain_id, 0, NO_BLOCK));
}

bool mp_scan_times(mp_scorer *scorer, int64_t domain_id, mp_range *range)
{
    size_t words = range->count / 64 + 1;
    bool has_periods = scorer->question->periods.count;
    scorer->timely = (mp_seq_set){calloc(words, sizeof(uint64_t)), words};
    range->periods = scorer->periods = has_periods ? calloc(range->count, sizeof(float)) : NULL;
    if (!scorer->timely.words || (has_periods && !scorer->periods))
        return mp_no_memory(scorer->err);
    growing_range clock = {scorer, .cached_hour = -1};
    mp_sql query = MP_TRAITS_BETWEEN(domain_id, 0, NO_BLOCK);
    mp_rows rows = mp_db_query(scorer->db, query, scorer->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        if ((ok = mp_traits_row_is_sound(rows.column) || mp_index_damaged(scorer->err)))
            add_times(&clock, rows.column, range->count);
    }
    for (const mp_posting *told = scorer->told.first; has_periods && told != scorer->told.end;
         told++) {
        if (told->seq < (int64_t)range->count)
            scorer->periods[told->seq] = 1;
    }
    scorer->allowed = &scorer->timely;
    return mp_rows_end(&rows) && ok;
}

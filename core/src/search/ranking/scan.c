#include "search/ranking/scan.h"

#include <math.h>

#include "base/array.h"
#include "search/ranking/survey.h"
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
} growing_run;

static float period_nearness(growing_run *run, mp_time time)
{
    mp_time hour = (time - MP_TIME_MIN) / MP_HOUR;
    if (hour != run->cached_hour) {
        time = MP_TIME_MIN + hour * MP_HOUR;
        mp_time lag = mp_periods_lag(&run->scorer->question->periods, time, time);
        run->cached_hour = hour;
        run->cached_period =
            lag > PERIOD_REACH ? 0 : expf(-(float)lag / (float)MP_DAY / MP_PERIOD_FADE_DAYS);
    }
    return run->cached_period;
}

/* A memory outside `since` and `until` still lends its words, but cannot be a hit. */
static bool apply_times(growing_run *run, size_t first, const uint8_t *records)
{
    const mp_query *query = run->scorer->query;
    mp_slot *slots = MP_ITEMS(mp_slot, run->slots);
    size_t end = MP_LENGTH(mp_slot, run->slots);
    size_t more = end - MP_LENGTH(float, run->periods);
    float *added = MP_EXTEND(float, run->periods, more);
    if (!added)
        return false;
    memset(added, 0, more * sizeof *added);
    for (size_t at = first; at < end; at++, records += MP_TRAITS_SIZE) {
        mp_time time = mp_traits_unpack(records).timestamp;
        if (time < query->since || time > query->until)
            slots[at].flags &= (uint8_t)~MP_IS_PRESENT;
        else if (run->scorer->question->periods.count && slots[at].flags)
            MP_ITEMS(float, run->periods)[at] = period_nearness(run, time);
    }
    return true;
}

static bool end_run(growing_run *run)
{
    mp_run whole = {run->first_seq, MP_LENGTH(mp_slot, run->slots), MP_ITEMS(mp_slot, run->slots),
                    run->tail.episodes,
                    run->scorer->question->periods.count ? MP_ITEMS(float, run->periods) : NULL};
    bool ok = !whole.count || (mp_survey(run->scorer, whole, NULL) &&
                               mp_windows_score(run->scorer, 0, whole.count));
    mp_buf_truncate(&run->slots, 0);
    mp_buf_truncate(&run->periods, 0);
    run->tail = (mp_slots_tail){0};
    return ok;
}

static bool add_block(growing_run *run, int64_t block, mp_value records)
{
    int64_t seq = block * MP_TRAITS_PER_BLOCK;
    int64_t gap = seq - run->first_seq - (int64_t)MP_LENGTH(mp_slot, run->slots);
    if (!run->slots.size || gap >= MP_TURN_GAP_MAX) {
        if (!end_run(run))
            return false;
        run->first_seq = seq;
    }
    size_t first = (size_t)(seq - run->first_seq);
    size_t count = records.size / MP_TRAITS_SIZE;
    bool ok = mp_slots_add(&run->slots, &run->tail, first, records.data, count) &&
              (!mp_scorer_goes_by_time(run->scorer) || apply_times(run, first, records.data));
    return ok || mp_no_memory(run->scorer->err);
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

static bool scan_stretch(growing_run *run, int64_t domain_id, stretch blocks)
{
    mp_db *db = run->scorer->db;
    mp_error *err = run->scorer->err;
    const mp_periods *periods = &run->scorer->question->periods;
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
        if (next_matching(run->scorer, block) == block ||
            mp_periods_lag(periods, row[2].number, row[3].number) <= PERIOD_REACH + MP_HOUR)
            ok = add_block(run, block, row[1]);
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
    growing_run run = {scorer, .slots = mp_db_lend(scorer->db, MP_FOR_SLOTS), .cached_hour = -1};
    bool ok = true;
    for (stretch blocks = {0, -1}; ok && next_stretch(scorer, &blocks);)
        ok = scan_stretch(&run, domain_id, blocks);
    ok = ok && end_run(&run);
    mp_db_take_back(scorer->db, MP_FOR_SLOTS, &run.slots);
    mp_buf_free(&run.periods);
    return ok;
}

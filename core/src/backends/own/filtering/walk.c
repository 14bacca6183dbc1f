#include "backends/own/filtering/walk.h"

#include <stdlib.h>

#include "backends/own/transaction/table.h"
#include "base/array.h"

/* Rows to a statement, where most of them may be passed over. */
enum { SCAN_WIDTH = 1024 };

static size_t place_count(const mp_walk *walk)
{
    return MP_LENGTH(mp_position, walk->places);
}

static mp_position *places_of(const mp_walk *walk)
{
    return MP_ITEMS(mp_position, walk->places);
}

static const mp_seq_set *set_at(const mp_walk *walk, size_t domain)
{
    return walk->candidates.sets ? &walk->candidates.sets[domain] : NULL;
}

/* What a statement has come to. */
typedef struct {
    mp_position last;
    size_t rows;
} progress;

/* Takes those of the query's rows that are in `set`, if there is one. */
static bool collect(mp_walk *walk, mp_sql query, const mp_seq_set *set, progress *made)
{
    mp_txn *txn = walk->txn;
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    for (made->rows = 0; mp_rows_next(&rows); made->rows++) {
        made->last.time = rows.column[0].number;
        made->last.key.seq = rows.column[1].number;
        if (made->last.time < MP_TIME_MIN || made->last.time > MP_TIME_MAX)
            made->last.time = MP_TIME_MIN;
        if (!set || mp_seq_set_has(set, made->last.key.seq))
            mp_buf_add(&walk->places, &made->last, sizeof made->last);
    }
    return mp_rows_end(&rows) && (!walk->places.failed || mp_no_memory(txn->err));
}

static int newest_first(const void *left, const void *right)
{
    const mp_position *a = left;
    const mp_position *b = right;
    if (a->time != b->time)
        return a->time < b->time ? 1 : -1;
    if (a->key.seq != b->key.seq)
        return a->key.seq < b->key.seq ? 1 : -1;
    return (a->key.domain_id < b->key.domain_id) - (a->key.domain_id > b->key.domain_id);
}

/* A date with no time is stored as in UTC, and starts at another instant in the task's zone. */
static mp_time widened(const mp_task *task, const char *key, mp_time none, mp_time margin)
{
    return mp_time_clamp(mp_json_time(task->args, key, none) + (task->target->zone ? margin : 0));
}

/* The place that all of a batch is older than. */
static mp_position start_of(const mp_walk *walk)
{
    mp_position until = {widened(walk->txn->task, "until", MP_TIME_MAX, MP_OFFSET_LIMIT),
                         {0, INT64_MAX}};
    return walk->has_begun && walk->after.time <= until.time ? walk->after : until;
}

static size_t rows_at_once(const mp_walk *walk)
{
    return walk->candidates.sets && walk->width < SCAN_WIDTH ? SCAN_WIDTH : walk->width;
}

/* Its last conditions only spare the reading of rows that would be left out. With a bare parameter
 * for its limit, SQLite would prepare it anew each time. */
static mp_sql newest_in(const mp_walk *walk, int64_t id, mp_time since, mp_position before,
                        mp_value params[7])
{
    static const char sql[] =
        "SELECT timestamp, seq FROM memory"
        " WHERE domain_id = $1 AND timestamp >= $2 AND (timestamp, seq) < ($3, $4)"
        " AND ($5 = '' OR (coalesce(author, '') <> $5 AND writer <> $5))"
        " AND ($7 = 0 OR is_hidden = 0) ORDER BY timestamp DESC, seq DESC LIMIT $6";
    const mp_task *task = walk->txn->task;
    const char *unwanted = mp_json_text(task->args, "exclude_author");
    params[0] = mp_int(id);
    params[1] = mp_int(since);
    params[2] = mp_int(before.time);
    params[3] = mp_int(before.key.seq + (id < before.key.domain_id));
    params[4] = mp_text(unwanted ? unwanted : "");
    params[5] = mp_int((int64_t)rows_at_once(walk));
    params[6] = mp_int(mp_task_skips_hidden(task));
    return (mp_sql){sql, params, 7};
}

static bool scan_by_time(mp_walk *walk, size_t domain, mp_time since)
{
    mp_txn *txn = walk->txn;
    int64_t id = walk->scope.ids[domain];
    size_t enough = place_count(walk) + walk->width;
    mp_value params[7];
    for (mp_position before = start_of(walk);;) {
        progress made = {.last.key.domain_id = id};
        if (!collect(walk, newest_in(walk, id, since, before, params), set_at(walk, domain), &made))
            return false;
        if (made.rows < rows_at_once(walk) || place_count(walk) >= enough)
            return true;
        if (!mp_db_may_continue(txn->db, txn->err) ||
            (newest_first(&before, &made.last) >= 0 && !mp_fail_as_damage(txn->err)))
            return false;
        before = made.last;
    }
}

static bool look_up_each(mp_walk *walk, size_t domain, mp_time since)
{
    static const char sql[] = "SELECT timestamp, seq FROM memory WHERE domain_id = $1 AND seq = $2";
    const mp_seq_set *set = set_at(walk, domain);
    mp_value id = mp_int(walk->scope.ids[domain]);
    mp_position before = start_of(walk);
    for (int64_t seq = -1; (seq = mp_seq_set_first(set, seq + 1, INT64_MAX)) >= 0;)
        mp_db_expect(walk->txn->db, MP_SQL(sql, id, mp_int(seq)));
    for (int64_t seq = -1; (seq = mp_seq_set_first(set, seq + 1, INT64_MAX)) >= 0;) {
        progress made = {.last.key.domain_id = id.number};
        size_t size = walk->places.size;
        if (!collect(walk, MP_SQL(sql, id, mp_int(seq)), NULL, &made))
            return false;
        if (made.last.time < since || newest_first(&before, &made.last) >= 0)
            mp_buf_truncate(&walk->places, size);
    }
    return true;
}

/* A scan passes about `all / count` rows for each that it keeps, and far more where the candidates
 * are old. A look-up costs as much as passing several. */
static bool is_sparse(const mp_walk *walk, const mp_seq_set *set)
{
    enum { MOST_LOOK_UPS = 2048 };
    size_t count = set ? mp_seq_set_count(set) : SIZE_MAX;
    return count <= MOST_LOOK_UPS && count * count <= set->size * 64 * walk->width;
}

static void drop_scope(mp_walk *walk)
{
    mp_candidates_free(&walk->candidates);
    free(walk->scope.ids);
    walk->candidates = (mp_candidates){0};
    walk->scope = (mp_scope){0};
}

/* Keeps the newest of what the batch has and what the scope has. Once the batch is full, `since`
 * rises to its oldest. */
static bool add_newest(mp_walk *walk, mp_time *since)
{
    const mp_scope *scope = &walk->scope;
    mp_value params[7];
    for (size_t i = 0; i < scope->count; i++) {
        if (!is_sparse(walk, set_at(walk, i)))
            mp_db_expect(walk->txn->db,
                         newest_in(walk, scope->ids[i], *since, start_of(walk), params));
    }
    for (size_t i = 0; i < scope->count; i++) {
        if (!(is_sparse(walk, set_at(walk, i)) ? look_up_each : scan_by_time)(walk, i, *since))
            return false;
    }
    if (place_count(walk) > 1)
        qsort(places_of(walk), place_count(walk), sizeof(mp_position), newest_first);
    if (place_count(walk) >= walk->width) {
        mp_buf_truncate(&walk->places, walk->width * sizeof(mp_position));
        *since = places_of(walk)[walk->width - 1].time;
    }
    return true;
}

/* A few domains at a time, the latest first, until the rest have nothing as new as the batch. */
static bool add_newest_of_all(mp_walk *walk, mp_time *since)
{
    mp_txn *txn = walk->txn;
    mp_scope *scope = &walk->scope;
    const mp_dated_domain *all = MP_ITEMS(mp_dated_domain, walk->domains);
    size_t count = MP_LENGTH(mp_dated_domain, walk->domains);
    for (size_t next = 0; next < count && all[next].newest >= *since;) {
        drop_scope(walk);
        if (!(scope->ids = malloc(MP_MAX_STRIDE * sizeof *scope->ids)))
            return mp_no_memory(txn->err);
        while (next < count && scope->count < MP_MAX_STRIDE)
            scope->ids[scope->count++] = all[next++].id;
        if (!mp_db_may_continue(txn->db, txn->err) ||
            !mp_candidates_find(txn, scope, &walk->candidates) || !add_newest(walk, since))
            return false;
    }
    return true;
}

static bool collect_newest(mp_walk *walk, bool is_first)
{
    mp_txn *txn = walk->txn;
    mp_time since = widened(txn->task, "since", MP_TIME_MIN, -MP_OFFSET_LIMIT);
    if (!txn->task->domain)
        return (!is_first || mp_scope_load_by_time(txn, start_of(walk).time, &walk->domains)) &&
               add_newest_of_all(walk, &since);
    return (!is_first || (mp_scope_load(txn, &walk->scope) &&
                          mp_candidates_find(txn, &walk->scope, &walk->candidates))) &&
           add_newest(walk, &since);
}

static bool scan_by_seq(mp_walk *walk, size_t domain)
{
    static const char sql[] = "SELECT timestamp, seq FROM memory"
                              " WHERE domain_id = $1 AND seq > $2 ORDER BY seq LIMIT $3";
    mp_txn *txn = walk->txn;
    const mp_seq_set *set = set_at(walk, domain);
    int64_t id = walk->scope.ids[domain];
    bool goes_on = walk->has_begun && (id == walk->after.key.domain_id || txn->task->domain);
    for (int64_t after = goes_on ? walk->after.key.seq : -1; place_count(walk) < walk->width;) {
        size_t room = walk->width - place_count(walk);
        size_t most = set && room < MP_MAX_STRIDE ? MP_MAX_STRIDE : room;
        progress made = {.last.key.domain_id = id};
        if (set && (after = mp_seq_set_first(set, after + 1, INT64_MAX) - 1) < -1)
            return true;
        if (!mp_db_may_continue(txn->db, txn->err) ||
            !collect(walk, MP_SQL(sql, mp_int(id), mp_int(after), mp_int((int64_t)most)), set,
                     &made))
            return false;
        if (made.rows < most)
            break;
        if (made.last.key.seq <= after || made.last.key.seq == INT64_MAX)
            return mp_fail_as_damage(txn->err);
        after = made.last.key.seq;
    }
    if (place_count(walk) > walk->width)
        mp_buf_truncate(&walk->places, walk->width * sizeof(mp_position));
    return true;
}

/* A few domains at a time, so that a page costs the same however many there are. */
static bool collect_as_written(mp_walk *walk)
{
    mp_txn *txn = walk->txn;
    const mp_scope *scope = &walk->scope;
    for (int64_t from = walk->after.key.domain_id; place_count(walk) < walk->width;) {
        if (!txn->task->domain)
            drop_scope(walk);
        if (!scope->ids && !(mp_scope_load_some(txn, from, &walk->scope) &&
                             mp_candidates_find(txn, scope, &walk->candidates)))
            return false;
        walk->is_rated |= scope->is_rated;
        for (size_t i = 0; i < scope->count && place_count(walk) < walk->width; i++) {
            if (!scan_by_seq(walk, i))
                return false;
        }
        if (!scope->count || txn->task->domain)
            break;
        from = scope->ids[scope->count - 1] + 1;
    }
    return true;
}

bool mp_walk_on(mp_walk *walk, size_t width)
{
    bool is_first = !walk->width;
    if (place_count(walk)) {
        walk->after = places_of(walk)[place_count(walk) - 1];
        walk->has_begun = true;
    }
    mp_buf_truncate(&walk->places, 0);
    walk->width = width;
    return walk->is_newest_first ? collect_newest(walk, is_first) : collect_as_written(walk);
}

size_t mp_walk_expect_rows(const mp_walk *walk, size_t at)
{
    size_t stride = mp_db_stride(walk->txn->db);
    size_t end = at;
    for (; at % stride == 0 && end < place_count(walk) && end < at + stride; end++)
        mp_row_expect(walk->txn, places_of(walk)[end].key);
    return end;
}

void mp_walk_free(mp_walk *walk)
{
    drop_scope(walk);
    mp_buf_free(&walk->domains);
    mp_buf_free(&walk->places);
}

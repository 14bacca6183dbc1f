/* Paging through memories: `recent` newest first, `export` in order of writing. */
#include <inttypes.h>
#include <stdlib.h>

#include "backends/own/learning/rating.h"
#include "backends/own/rows/domain.h"
#include "backends/own/transaction/table.h"
#include "base/array.h"

/* A memory's place in either order. A cursor is the place of the last one sent, so that writes
 * and forgets between pages neither repeat nor skip any other. */
typedef struct {
    mp_time time;
    mp_row_key key;
} place;

typedef struct {
    mp_txn *txn;
    bool shows_feedback;
    place after;
    size_t limit;
    mp_buf places; /* Up to one more than `limit`, which shows that another page follows. */
} listing;

static size_t place_count(const listing *list)
{
    return MP_LENGTH(place, list->places);
}

static place *places_of(const listing *list)
{
    return MP_ITEMS(place, list->places);
}

static json_t *write_cursor(const mp_task *task, place last)
{
    /* A domain's id would tell a pinned reader how many others there are. */
    return json_sprintf("%" PRIx64 "_%" PRIx64 "_%" PRIx64, (uint64_t)(last.time - MP_TIME_MIN),
                        (uint64_t)last.key.seq, task->domain ? 0 : (uint64_t)last.key.domain_id);
}

static bool read_cursor(mp_txn *txn, place *after)
{
    const char *text = mp_json_text(txn->task->args, "cursor");
    int64_t parts[3];
    if (!text)
        return true;
    for (size_t i = 0; i < MP_COUNT(parts); i++) {
        size_t digits = strspn(text, "0123456789abcdef");
        if (digits < 1 || digits > 15 || text[digits] != (i + 1 < MP_COUNT(parts) ? '_' : '\0'))
            return mp_fail(txn->err, MP_INVALID_ARGUMENT,
                           "`cursor` is not one that an earlier page gave; leave it out to start "
                           "from the beginning");
        parts[i] = strtoll(text, NULL, 16);
        text += digits + 1;
    }
    *after = (place){parts[0] + MP_TIME_MIN, {txn->task->domain ? 0 : parts[2], parts[1]}};
    return true;
}

static bool collect(listing *list, int64_t domain_id, mp_sql query)
{
    mp_rows rows = mp_db_query(list->txn->db, query, list->txn->err);
    while (mp_rows_next(&rows)) {
        place found = {rows.column[0].number, {domain_id, rows.column[1].number}};
        if (found.time < MP_TIME_MIN || found.time > MP_TIME_MAX)
            found.time = MP_TIME_MIN;
        mp_buf_add(&list->places, &found, sizeof found);
    }
    return mp_rows_end(&rows) && (!list->places.failed || mp_no_memory(list->txn->err));
}

static int newest_first(const void *left, const void *right)
{
    const place *a = left;
    const place *b = right;
    if (a->time != b->time)
        return a->time < b->time ? 1 : -1;
    if (a->key.seq != b->key.seq)
        return a->key.seq < b->key.seq ? 1 : -1;
    return (a->key.domain_id < b->key.domain_id) - (a->key.domain_id > b->key.domain_id);
}

/* The newest of one domain, from `since` on. */
static mp_sql newest_in(const listing *list, int64_t id, mp_time since, mp_value params[8])
{
    static const char sql[] =
        "SELECT timestamp, seq FROM memory"
        " WHERE domain_id = $1 AND timestamp >= $2 AND (timestamp, seq) < ($3, $4)"
        " AND ($5 = '' OR (coalesce(author, '') <> $5 AND writer <> $5))"
        " AND ($7 = 1 OR superseded_by IS NULL) AND ($8 = '' OR speaker = $8)"
        " ORDER BY timestamp DESC, seq DESC LIMIT $6";
    const json_t *args = list->txn->task->args;
    const char *unwanted = mp_json_text(args, "exclude_author");
    const char *speaker = mp_json_text(args, "speaker");
    place before = {mp_json_time(args, "until", MP_TIME_MAX), {0, INT64_MAX}};
    if (mp_json_text(args, "cursor") && list->after.time <= before.time)
        before = list->after;
    params[0] = mp_int(id);
    params[1] = mp_int(since);
    params[2] = mp_int(before.time);
    params[3] = mp_int(before.key.seq + (id < before.key.domain_id));
    params[4] = mp_text(unwanted ? unwanted : "");
    params[5] = mp_int((int64_t)list->limit + 1);
    params[6] = mp_int(mp_json_flag(args, "include_superseded"));
    params[7] = mp_text(speaker ? speaker : "");
    return (mp_sql){sql, params, 8};
}

static bool collect_newest_in(listing *list, const mp_scope *scope)
{
    mp_db *db = list->txn->db;
    mp_time since = mp_json_time(list->txn->task->args, "since", MP_TIME_MIN);
    mp_value params[8];
    for (size_t first = 0, end = 0; first < scope->count; first = end) {
        for (; end < scope->count && end - first < mp_db_stride(db); end++)
            mp_db_expect(db, newest_in(list, scope->ids[end], since, params));
        for (const int64_t *id = scope->ids + first; id < scope->ids + end; id++) {
            if (!collect(list, *id, newest_in(list, *id, since, params)))
                return false;
        }
        /* Not after each domain, which may have added only one. */
        if (end < scope->count && place_count(list) <= 2 * list->limit)
            continue;
        if (place_count(list) > 1)
            qsort(places_of(list), place_count(list), sizeof(place), newest_first);
        if (place_count(list) > list->limit) {
            mp_buf_truncate(&list->places, (list->limit + 1) * sizeof(place));
            since = places_of(list)[list->limit].time;
        }
    }
    return true;
}

static bool collect_newest(listing *list)
{
    mp_scope scope;
    bool ok = mp_scope_load(list->txn, &scope) && collect_newest_in(list, &scope);
    free(scope.ids);
    return ok;
}

static bool collect_as_written_in(listing *list, const mp_scope *scope)
{
    static const char sql[] = "SELECT timestamp, seq FROM memory"
                              " WHERE domain_id = $1 AND seq > $2 ORDER BY seq LIMIT $3";
    mp_row_key after = list->after.key;
    list->shows_feedback |= scope->is_rated;
    for (size_t i = 0; i < scope->count && place_count(list) <= list->limit; i++) {
        int64_t id = scope->ids[i];
        int64_t seq = id == after.domain_id || list->txn->task->domain ? after.seq : -1;
        int64_t room = (int64_t)(list->limit + 1 - place_count(list));
        if (!collect(list, id, MP_SQL(sql, mp_int(id), mp_int(seq), mp_int(room))))
            return false;
    }
    return true;
}

/* A few domains at a time, so that a page costs the same however many there are. */
static bool collect_as_written(listing *list)
{
    bool ok = true;
    bool has_more = true;
    for (int64_t from = list->after.key.domain_id; has_more && place_count(list) <= list->limit;) {
        mp_scope scope;
        ok = mp_scope_load_some(list->txn, from, &scope) && collect_as_written_in(list, &scope);
        has_more = ok && scope.count && !list->txn->task->domain;
        from = has_more ? scope.ids[scope.count - 1] + 1 : from;
        free(scope.ids);
    }
    return ok;
}

static void expect_rows(const listing *list, size_t first)
{
    size_t end = first + mp_db_stride(list->txn->db);
    for (size_t i = first; i < end && i < place_count(list) && i < list->limit; i++) {
        mp_row_expect(list->txn, places_of(list)[i].key);
        if (list->shows_feedback)
            mp_ratings_expect_export(list->txn, places_of(list)[i].key);
    }
}

static json_t *load_page(const listing *list)
{
    mp_txn *txn = list->txn;
    size_t most = (size_t)mp_json_int(txn->task->args, "max_chars");
    size_t sent = 0;
    size_t weight = 0;
    json_t *items = json_array();
    bool ok = true;
    for (; ok && sent < place_count(list) && sent < list->limit && weight < most; sent++) {
        if (sent % mp_db_stride(txn->db) == 0)
            expect_rows(list, sent);
        json_t *memory = mp_row_load(txn, places_of(list)[sent].key);
        ok = memory && (mp_json_push(items, memory) || mp_no_memory(txn->err)) &&
             (!list->shows_feedback || mp_ratings_export(txn, places_of(list)[sent].key, memory));
        weight += ok ? mp_row_weigh(txn, memory) : 0;
    }
    json_t *page = NULL;
    if (ok) {
        bool is_last = sent == place_count(list);
        json_t *cursor = is_last ? json_null() : write_cursor(txn->task, places_of(list)[sent - 1]);
        page = mp_own_made(txn, json_pack("{s:O,s:o}", "items", items, "next_cursor", cursor));
    }
    json_decref(items);
    return page;
}

/* An account's export has neither rooms, nor other accounts, nor the vault. A room that it is not
 * in counts among its owner's memories. */
static bool note_left_out(mp_txn *txn, json_t *page)
{
#define ME "coalesce((SELECT id FROM account WHERE name = $1), -1)"
    static const char sql[] =
        "SELECT count(room), CAST(coalesce(sum(CASE WHEN room IS NOT NULL THEN memories END), 0) "
        "AS BIGINT),"
        " count(DISTINCT CASE WHEN room IS NULL THEN owner END),"
        " CAST(coalesce(sum(CASE WHEN room IS NULL THEN memories END), 0) AS BIGINT),"
        " (SELECT count(*) FROM secret WHERE account_id = " ME ")"
        " FROM (SELECT d.memories, m.room_id AS room, coalesce(r.owner_id, d.account_id) AS owner"
        " FROM domain d LEFT JOIN room r ON d.account_id = 0"
        " AND r.id = substr(d.name, length('" MP_ROOM_PREFIX "') + 1)"
        " LEFT JOIN member m ON m.room_id = r.id AND m.is_active = 1 AND m.account_id = " ME
        " WHERE d.name IS NOT NULL AND d.memories > 0 AND d.account_id <> " ME ") rest";
#undef ME
    static const mp_column columns[] = {
        {"rooms", .form = MP_AS_INTEGER},    {"room_memories", .form = MP_AS_INTEGER},
        {"accounts", .form = MP_AS_INTEGER}, {"account_memories", .form = MP_AS_INTEGER},
        {"secrets", .form = MP_AS_INTEGER},  {0},
    };
    json_t *found =
        mp_table_list(txn, "rows", MP_SQL(sql, mp_text(txn->task->target->account)), columns);
    json_t *counts = json_array_get(json_object_get(found, "rows"), 0);
    bool is_whole = !mp_json_int(counts, "rooms") && !mp_json_int(counts, "accounts") &&
                    !mp_json_int(counts, "secrets");
    static const char warning[] = "`export` left out the store's rooms, secrets or other accounts; "
                                  "`mempin backup` and `mempin copy` cover them";
    bool ok = found && (is_whole ||
                        (json_object_set(page, "left_out", counts) == 0 &&
                         mp_json_put_text(page, "warning", warning)) ||
                        mp_no_memory(txn->err));
    json_decref(found);
    return ok;
}

static json_t *list_page(mp_txn *txn)
{
    listing list = {
        .txn = txn,
        .after.key.seq = -1,
        .limit = (size_t)mp_json_int(txn->task->args, "limit"),
    };
    bool ok = read_cursor(txn, &list.after) &&
              (txn->task->op == MP_OP_EXPORT ? collect_as_written(&list) : collect_newest(&list));
    json_t *page = ok ? load_page(&list) : NULL;
    mp_buf_free(&list.places);
    bool ends_account = page && txn->task->op == MP_OP_EXPORT && !txn->task->domain &&
                        !mp_json_text(page, "next_cursor");
    if (!ends_account || note_left_out(txn, page))
        return page;
    json_decref(page);
    return NULL;
}

mp_step mp_own_list(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list_page);
}

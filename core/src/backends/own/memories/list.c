/* Paging through memories: `export` in order of writing, and otherwise newest first. */
#include <inttypes.h>
#include <stdlib.h>

#include "backends/own/filtering/match.h"
#include "backends/own/filtering/walk.h"
#include "backends/own/learning/rating.h"
#include "backends/own/transaction/table.h"
#include "base/array.h"
#include "base/ascii.h"

typedef struct {
    mp_txn *txn;
    mp_walk walk;
    size_t limit;
    size_t to_skip;
    json_t *items;
    size_t weight;
    mp_position last; /* Of those in `items`. */
    bool has_more;
} listing;

/* A cursor is the place of the last memory sent, so that writes and forgets between pages neither
 * repeat nor skip any other. */
static json_t *write_cursor(const mp_task *task, mp_position last)
{
    /* A domain's id would tell a pinned reader how many others there are. */
    return json_sprintf("%" PRIx64 "_%" PRIx64 "_%" PRIx64, (uint64_t)(last.time - MP_TIME_MIN),
                        (uint64_t)last.key.seq, task->domain ? 0 : (uint64_t)last.key.domain_id);
}

static bool read_cursor(mp_txn *txn, mp_walk *walk)
{
    const char *text = mp_json_text(txn->task->args, "cursor");
    int64_t parts[3];
    if (!text)
        return true;
    for (size_t i = 0; i < MP_COUNT(parts); i++) {
        size_t digits = strspn(text, MP_DIGITS "abcdef");
        if (digits < 1 || digits > 15 || text[digits] != (i + 1 < MP_COUNT(parts) ? '_' : '\0'))
            return mp_fail(txn->err, MP_INVALID_ARGUMENT,
                           "`cursor` is not one that an earlier page gave; leave it out to start "
                           "from the beginning");
        parts[i] = strtoll(text, NULL, 16);
        text += digits + 1;
    }
    walk->after =
        (mp_position){parts[0] + MP_TIME_MIN, {txn->task->domain ? 0 : parts[2], parts[1]}};
    walk->has_begun = true;
    return true;
}

static bool is_listed(const mp_txn *txn, const json_t *memory)
{
    const mp_task *task = txn->task;
    return (task->op == MP_OP_EXPORT ? !mp_row_is_expired(task, memory)
                                     : mp_row_is_admitted(task, memory)) &&
           !(mp_memory_is_hidden(memory) && mp_task_skips_hidden(task)) &&
           mp_filters_match(task->args, memory);
}

static bool add_item(listing *list, mp_position place, json_t *memory)
{
    mp_txn *txn = list->txn;
    bool ok = (json_array_append(list->items, memory) == 0 || mp_no_memory(txn->err)) &&
              (!list->walk.is_rated || mp_ratings_export(txn, place.key, memory)) &&
              mp_rating_describe(txn, place.key, memory);
    list->weight += mp_row_weigh(txn, memory);
    list->last = place;
    return ok;
}

static bool consider(listing *list, mp_position place)
{
    mp_txn *txn = list->txn;
    json_t *memory = mp_row_load(txn, place.key);
    bool ok = memory && mp_db_may_continue(txn->db, txn->err);
    if (ok && is_listed(txn, memory)) {
        if (list->to_skip)
            list->to_skip--;
        else if (json_array_size(list->items) < list->limit &&
                 list->weight < (size_t)mp_json_int(txn->task->args, "max_chars"))
            ok = add_item(list, place, memory);
        else
            list->has_more = true;
    }
    json_decref(memory);
    return ok;
}

static bool read_batch(listing *list)
{
    const mp_position *places = MP_ITEMS(mp_position, list->walk.places);
    size_t count = MP_LENGTH(mp_position, list->walk.places);
    for (size_t i = 0; i < count && !list->has_more; i++) {
        size_t end = mp_walk_expect_rows(&list->walk, i);
        for (size_t k = i; list->walk.is_rated && k < end; k++)
            mp_ratings_expect_export(list->txn, places[k].key);
        if (!consider(list, places[i]))
            return false;
    }
    return true;
}

/* The first batch has one more than the page, which shows that another follows. Any other is needed
 * because memories were left out. */
static bool fill(listing *list)
{
    enum { WIDEST = 4096 };
    for (size_t width = list->limit + 1 + list->to_skip;; width *= 4) {
        width = width < WIDEST ? width : WIDEST;
        if (!mp_walk_on(&list->walk, width) || !read_batch(list))
            return false;
        if (list->has_more || MP_LENGTH(mp_position, list->walk.places) < width)
            return true;
    }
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
    const mp_task *task = txn->task;
    listing list = {
        .txn = txn,
        .walk = {txn, .is_newest_first = task->op != MP_OP_EXPORT},
        .limit = (size_t)mp_json_int(task->args, "limit"),
        .items = mp_own_made(txn, json_array()),
    };
    json_t *page = NULL;
    bool ok = list.items && read_cursor(txn, &list.walk);
    list.to_skip = list.walk.has_begun ? 0 : (size_t)mp_json_int(task->args, "offset");
    if (ok && fill(&list))
        page = mp_own_made(txn,
                           json_pack("{s:O,s:o}", "items", list.items, "next_cursor",
                                     list.has_more ? write_cursor(task, list.last) : json_null()));
    json_decref(list.items);
    mp_walk_free(&list.walk);
    bool ends_account = page && task->op == MP_OP_EXPORT && !task->domain && !list.has_more;
    return mp_json_keep_if(!ends_account || note_left_out(txn, page), page);
}

mp_step mp_own_list(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list_page);
}

/* `copy_out`: first the tables of keys, rooms and the vault, and then each domain's memories. Its
 * cursor is `{table, after?}` among the former, and `{table, domain, seq}` among the latter. */
#include "backends/own/copying/prune.h"
#include "backends/own/facts/source.h"
#include "backends/own/learning/rating.h"
#include "backends/own/transaction/table.h"

/* In characters. Even if each needs an escape, a part stays within a request's limit. */
enum { PART_WEIGHT = 2 << 20 };

/* The rows that are asked for at once, any of which may be large. */
enum { STRIDE = 25 };

/* The domains in reach as `d`, with their owners as `a`. Rooms are among them if $3 is 1. */
#define DOMAINS                                                                                    \
    "domain d LEFT JOIN room r ON $3 = 1 AND d.account_id = 0"                                     \
    " AND r.id = substr(d.name, length('" MP_ROOM_PREFIX "') + 1)"                                 \
    " JOIN account a ON a.id = coalesce(r.owner_id, d.account_id)"                                 \
    " WHERE d.name IS NOT NULL AND " MP_COVERS("a.name")
#define REACH_OF(task) MP_COVERAGE(task), mp_int(!mp_json_flag((task)->args, "memories_only"))

typedef struct {
    mp_domain domain;
    int64_t seq; /* The last that has been sent, or -1. */
    json_t *part;
    bool has_sources;
} reading;

static bool lists_ids(const mp_task *task)
{
    return mp_json_flag(task->args, "ids_only");
}

static json_t *page_of(mp_txn *txn, json_t *part, json_t *cursor)
{
    return mp_own_made(txn, json_pack("{s:[O*],s:o}", "parts", part, "next_cursor", cursor));
}

static bool find_named(mp_txn *txn, reading *at)
{
    const mp_task *task = txn->task;
    if (!mp_domain_find(txn, task->domain, MP_TO_READ, &at->domain))
        return false;
    if (!at->domain.id && lists_ids(task))
        return true;
    at->part = json_pack("{s:s,s:s}", "account", task->target->account, "domain", task->domain);
    return at->part || mp_no_memory(txn->err);
}

/* The first whose id is at least `from`. There is no part if none is left. */
static bool find_next(mp_txn *txn, int64_t from, reading *at)
{
    static const char sql[] =
        "SELECT a.name, d.name, d.id, d.memories, d.is_rated, d.is_private FROM " DOMAINS
        " AND d.id >= $4 AND d.memories >= $5 ORDER BY d.id LIMIT 1";
    static const mp_column columns[] = {{.key = "account"}, {.key = "domain"}, {0}};
    /* An empty domain has nothing to copy, but it has a name to erase. */
    mp_sql query = MP_SQL(sql, REACH_OF(txn->task), mp_int(from), mp_int(!lists_ids(txn->task)));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool is_found = mp_rows_next(&rows);
    if (is_found) {
        at->part = mp_table_row(&rows, columns);
        at->domain =
            (mp_domain){rows.column[2].number, rows.column[3].number,
                        .is_rated = rows.column[4].number, .is_private = rows.column[5].number};
        at->seq = at->domain.id == from ? at->seq : -1;
    }
    return mp_rows_end(&rows) && (!is_found || at->part);
}

/* All of a fact's sources, since the memory itself shows only the first. */
static bool add_sources(mp_txn *txn, mp_row_key key, json_t *item)
{
    json_t *found = mp_sources_of_fact(txn, key);
    bool ok = found && (!json_array_size(json_object_get(found, "items")) ||
                        mp_json_carry(item, "sources", found, "items") || mp_no_memory(txn->err));
    json_decref(found);
    return ok;
}

static bool add_memory(mp_txn *txn, reading *at, size_t *weight)
{
    mp_row_key key = {at->domain.id, at->seq};
    json_t *memory = mp_row_load(txn, key);
    if (mp_row_is_expired(txn->task, memory)) {
        json_decref(memory);
        return true;
    }
    json_t *item =
        memory
            ? mp_own_made(txn, json_pack("{s:I,s:O}", "seq", (json_int_t)key.seq, "memory", memory))
            : NULL;
    bool ok = item &&
              (mp_json_push(json_object_get(at->part, "items"), item) || mp_no_memory(txn->err)) &&
              (!at->domain.is_rated || mp_ratings_export(txn, key, memory)) &&
              (!at->has_sources || !mp_memory_is_fact(memory) || add_sources(txn, key, item));
    /* Numbers weigh nothing as text, and metadata may hold little else. */
    if (ok)
        *weight += mp_row_weigh(txn, memory) + mp_json_size(json_object_get(memory, "metadata"));
    json_decref(memory);
    return ok;
}

static size_t weigh_vectors(const json_t *spaces)
{
    size_t weight = 0;
    for (size_t i = 0; i < json_array_size(spaces); i++)
        weight += (size_t)mp_json_int(json_array_get(spaces, i), "dimensions");
    return weight;
}

/* One more than a part may hold, if another part follows. */
static bool list_seqs(mp_txn *txn, const reading *at, int64_t *seqs, size_t *count)
{
    static const char sql[] =
        "SELECT seq FROM memory WHERE domain_id = $1 AND seq > $2 ORDER BY seq LIMIT $3";
    mp_sql query = MP_SQL(sql, mp_int(at->domain.id), mp_int(at->seq),
                          mp_int(mp_json_int(txn->task->args, "limit") + 1));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    while (mp_rows_next(&rows))
        seqs[(*count)++] = rows.column[0].number;
    return mp_rows_end(&rows);
}

static bool fill_part(mp_txn *txn, reading *at, bool *is_last)
{
    size_t limit = (size_t)mp_json_int(txn->task->args, "limit");
    int64_t seqs[MP_PART_ITEMS + 1];
    size_t count = 0;
    bool is_open = !at->domain.is_private;
    if (json_object_update_new(at->part, json_pack("{s:s,s:b,s:[]}", "kind", "memories", "is_open",
                                                   is_open, "items")) != 0)
        return mp_no_memory(txn->err);
    bool ok = mp_sources_exist(txn, at->domain.id, &at->has_sources) &&
              mp_copy_list_spaces(txn, at->domain.id, at->part) && list_seqs(txn, at, seqs, &count);
    size_t vectors_weight = weigh_vectors(json_object_get(at->part, "spaces"));
    size_t sent = 0;
    for (size_t weight = 0; ok && sent < count && sent < limit && weight < PART_WEIGHT; sent++) {
        for (size_t i = sent; sent % STRIDE == 0 && i < count && i < sent + STRIDE; i++)
            mp_row_expect(txn, (mp_row_key){at->domain.id, seqs[i]});
        at->seq = seqs[sent];
        weight += vectors_weight;
        ok = add_memory(txn, at, &weight);
    }
    *is_last = sent == count;
    return ok && mp_copy_read_vectors(txn, at->domain.id, at->part) &&
           (!*is_last || mp_json_put(at->part, "total", json_integer(at->domain.memories)) ||
            mp_no_memory(txn->err));
}

static bool fill_with_ids(mp_txn *txn, reading *at, bool *is_last)
{
    static const char sql[] =
        "SELECT seq, id FROM memory WHERE domain_id = $1 AND seq > $2 ORDER BY seq LIMIT $3";
    static const mp_column columns[] = {
        {"seq", .form = MP_AS_INTEGER}, {"id", .form = MP_AS_ID}, {0}};
    int64_t limit = mp_json_int(txn->task->args, "limit");
    json_t *found = mp_table_list(
        txn, "rows", MP_SQL(sql, mp_int(at->domain.id), mp_int(at->seq), mp_int(limit)), columns);
    if (!found)
        return false;
    const json_t *rows = json_object_get(found, "rows");
    int64_t first = at->seq + 1;
    json_t *ids = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(rows); i++) {
        at->seq = mp_json_int(json_array_get(rows, i), "seq");
        ok = json_array_append(ids, json_object_get(json_array_get(rows, i), "id")) == 0;
    }
    *is_last = (int64_t)json_array_size(rows) < limit;
    ok = ok &&
         json_object_update_new(at->part, json_pack("{s:s,s:O,s:I,s:I}", "kind", "memories",
                                                    "items", ids, "first", (json_int_t)first,
                                                    "last", (json_int_t)at->seq)) == 0 &&
         (!*is_last || mp_json_put(at->part, "total", json_integer(at->domain.memories)));
    json_decref(ids);
    json_decref(found);
    return ok || mp_no_memory(txn->err);
}

static json_t *cursor_after(const mp_task *task, const reading *at, bool is_last)
{
    if (!at->part || (is_last && task->domain))
        return json_null();
    return json_pack("{s:I,s:I,s:I}", "table", (json_int_t)mp_copy_table_count(), "domain",
                     (json_int_t)at->domain.id + is_last, "seq",
                     (json_int_t)(is_last ? -1 : at->seq));
}

static json_t *read_memories(mp_txn *txn, const json_t *cursor)
{
    reading at = {.seq = json_object_get(cursor, "seq") ? mp_json_int(cursor, "seq") : -1};
    bool is_last = true;
    bool ok = txn->task->domain ? find_named(txn, &at)
                                : find_next(txn, mp_json_int(cursor, "domain"), &at);
    ok = ok && (!at.part || (lists_ids(txn->task) ? fill_with_ids : fill_part)(txn, &at, &is_last));
    json_t *page = ok ? page_of(txn, at.part, cursor_after(txn->task, &at, is_last)) : NULL;
    json_decref(at.part);
    return page;
}

static json_t *read_on(mp_txn *txn, const json_t *cursor)
{
    bool has_tables = !txn->task->domain && !mp_json_flag(txn->task->args, "memories_only");
    const json_t *after = json_object_get(cursor, "after");
    for (size_t table = (size_t)mp_json_int(cursor, "table");
         has_tables && table < mp_copy_table_count(); table++, after = NULL) {
        if (lists_ids(txn->task) && !mp_prune_covers(mp_copy_table_kind(table)))
            continue;
        json_t *part = mp_copy_read_table(txn, table, after);
        json_t *page = NULL;
        bool is_spent = part && !json_array_size(json_object_get(part, "items"));
        if (part && !is_spent)
            page = page_of(txn, part,
                           json_pack("{s:I,s:o}", "table", (json_int_t)table, "after",
                                     mp_copy_table_place(part)));
        json_decref(part);
        if (!is_spent)
            return page;
    }
    return read_memories(txn, cursor);
}

static bool put_total(mp_txn *txn, json_t *page)
{
    static const char sql[] = "SELECT CAST(sum(d.memories) AS BIGINT) FROM " DOMAINS;
    mp_domain counted = {0};
    bool ok = txn->task->domain ? mp_domain_find(txn, txn->task->domain, MP_TO_READ, &counted)
                                : mp_db_int(txn->db, MP_SQL(sql, REACH_OF(txn->task)),
                                            &counted.memories, txn->err);
    return ok &&
           (mp_json_put(page, "total", json_integer(counted.memories)) || mp_no_memory(txn->err));
}

static bool add_leftovers(mp_txn *txn, json_t *page)
{
    return !json_is_null(json_object_get(page, "next_cursor")) ||
           mp_json_push(json_object_get(page, "parts"),
                        json_pack("{s:s,s:s,s:[]}", "kind", "leftovers", "account",
                                  txn->task->target->account, "items")) ||
           mp_no_memory(txn->err);
}

static json_t *read_page(mp_txn *txn)
{
    const json_t *cursor = json_object_get(txn->task->args, "cursor");
    json_t *page = read_on(txn, cursor);
    return mp_json_keep_if(page && (cursor || put_total(txn, page)) &&
                               (!lists_ids(txn->task) || add_leftovers(txn, page)),
                           page);
}

mp_step mp_own_copy_out(mp_task *task)
{
    if (json_object_get(task->args, "compare"))
        return mp_prune_compare(task);
    mp_step step = mp_copy_read(task, read_page);
    /* A target that is not there yet holds nothing. */
    if (step == MP_STEP_FAILED && task->err->code == MP_NOT_FOUND && lists_ids(task))
        return mp_task_finish(task, json_pack("{s:[],s:n}", "parts", "next_cursor"));
    return step;
}

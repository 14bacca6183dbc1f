/* A thread's opaque items: its hidden rows that have no `ref`. Their order is that of writing,
 * whatever the clock did. In a room, each writer has a list of its own. */
#include "backends/own/memories/removal.h"
#include "base/array.h"

/* Far more than any model's context, and far less than a JavaScript string can hold. */
enum { MAX_CHARS = 64000000 };

#define ITEMS                                                                                      \
    "SELECT seq FROM memory m WHERE domain_id = $1 AND thread = $2 AND writer = $3"                \
    " AND is_hidden = 1 AND ref IS NULL"

static json_t *reversed(json_t *items)
{
    json_t *copy = json_array();
    for (size_t i = json_array_size(items); copy && i-- > 0;) {
        if (json_array_append(copy, json_array_get(items, i)) != 0) {
            json_decref(copy);
            copy = NULL;
        }
    }
    return copy;
}

/* Leaves in `seqs` those of the items that it gives. */
static json_t *read_last(mp_txn *txn, const mp_domain *domain, mp_buf *seqs)
{
    static const char sql[] =
        ITEMS " AND " MP_UNEXPIRED("m", "$4", "$5") " ORDER BY seq DESC LIMIT $6";
    const json_t *args = txn->task->args;
    int64_t limit = json_object_get(args, "limit") ? mp_json_int(args, "limit") : INT32_MAX;
    bool ok =
        mp_row_list_seqs(txn,
                         MP_SQL(sql, mp_int(domain->id), mp_text(mp_json_text(args, "thread")),
                                mp_text(domain->writer), MP_EXPIRY(txn), mp_int(limit + 1)),
                         seqs);
    size_t found = MP_LENGTH(int64_t, *seqs);
    size_t wanted = found < (size_t)limit ? found : (size_t)limit;
    size_t sent = 0;
    json_t *items = json_array();
    for (size_t chars = 0; ok && sent < wanted && chars < MAX_CHARS; sent++) {
        mp_row_expect_some(txn, domain->id, MP_ITEMS(int64_t, *seqs), wanted, sent);
        json_t *item = mp_row_load(txn, (mp_row_key){domain->id, MP_ITEMS(int64_t, *seqs)[sent]});
        ok = item && (mp_json_push(items, item) || mp_no_memory(txn->err)) &&
             mp_db_may_continue(txn->db, txn->err);
        chars += ok ? mp_row_weigh(txn, item) : 0;
    }
    mp_buf_truncate(seqs, sent * sizeof(int64_t));
    json_t *result = ok ? mp_own_made(txn, json_pack("{s:o,s:b}", "items", reversed(items), "more",
                                                     sent < found))
                        : NULL;
    json_decref(items);
    return result;
}

/* Returns `result`, which it takes over, once they are gone. */
static json_t *after_removing(mp_txn *txn, mp_domain *domain, const mp_buf *seqs, json_t *result)
{
    bool ok = result && (!seqs->size || (mp_domain_lock(txn, txn->task->domain, domain) &&
                                         mp_remove_rows(txn, domain, MP_ITEMS(int64_t, *seqs),
                                                        MP_LENGTH(int64_t, *seqs))));
    return mp_json_keep_if(ok, result);
}

static json_t *list(mp_txn *txn)
{
    mp_domain domain;
    mp_buf seqs = {0};
    json_t *result = mp_domain_find(txn, txn->task->domain, MP_TO_READ, &domain)
                         ? read_last(txn, &domain, &seqs)
                         : NULL;
    mp_buf_free(&seqs);
    return result;
}

static json_t *pop(mp_txn *txn)
{
    mp_domain domain;
    mp_buf seqs = {0};
    if (!mp_domain_find(txn, txn->task->domain, MP_TO_WRITE, &domain))
        return NULL;
    json_t *result = after_removing(txn, &domain, &seqs, read_last(txn, &domain, &seqs));
    mp_buf_free(&seqs);
    return result;
}

/* The expired go too, but are not counted. */
static json_t *clear(mp_txn *txn)
{
    static const char all[] = ITEMS;
    static const char count[] =
        "SELECT count(*) FROM (" ITEMS " AND " MP_UNEXPIRED("m", "$4", "$5") ") item";
    mp_domain domain;
    if (!mp_domain_find(txn, txn->task->domain, MP_TO_WRITE, &domain))
        return NULL;
    mp_value params[] = {mp_int(domain.id), mp_text(mp_json_text(txn->task->args, "thread")),
                         mp_text(domain.writer), MP_EXPIRY(txn)};
    mp_buf seqs = {0};
    int64_t erased = 0;
    json_t *result = NULL;
    if (mp_db_int(txn->db, (mp_sql){count, params, 5}, &erased, txn->err) &&
        mp_row_list_seqs(txn, (mp_sql){all, params, 3}, &seqs))
        result = after_removing(txn, &domain, &seqs,
                                mp_own_made(txn, json_pack("{s:I}", "erased", (json_int_t)erased)));
    mp_buf_free(&seqs);
    return result;
}

mp_step mp_own_list_items(mp_task *task)
{
    return mp_own_transact(task, MP_READING, list);
}

mp_step mp_own_pop_items(mp_task *task)
{
    return mp_own_transact_and_scrub(task, pop);
}

mp_step mp_own_clear_items(mp_task *task)
{
    return mp_own_transact_and_scrub(task, clear);
}

/* Storing memories, and recognising those that are stored already. */
#include <inttypes.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "backends/own/domain.h"
#include "backends/own/row.h"
#include "base/text.h"

typedef struct {
    const json_t *memory;
    const char *domain;
    size_t index;
    mp_id id;
    bool is_new;
} item;

static bool is_ascii(const char *text, size_t size)
{
    unsigned char seen = 0;
    for (size_t i = 0; i < size; i++)
        seen |= (unsigned char)text[i];
    return seen < 0x80;
}

/* utf8proc orders a run of marks in quadratic time, and cannot be interrupted. No language needs
 * more than 30 in a row: see "stream-safe" in Unicode's annex 15. */
static bool is_stream_safe(const char *text, size_t size)
{
    enum { LONGEST_RUN = 30 };
    size_t run = 0;
    for (const char *end = text + size; text < end && run <= LONGEST_RUN;) {
        utf8proc_category_t kind = utf8proc_category(mp_text_next(&text, end));
        run = kind == UTF8PROC_CATEGORY_MN || kind == UTF8PROC_CATEGORY_MC ? run + 1 : 0;
    }
    return run <= LONGEST_RUN;
}

static bool take_fingerprint(const char *content, mp_id *fingerprint, mp_error *err)
{
    size_t size = strlen(content);
    const char *text = mp_text_trim(content, &size);
    utf8proc_uint8_t *composed = NULL;
    if (!is_ascii(text, size) && is_stream_safe(text, size)) {
        utf8proc_ssize_t composed_size =
            utf8proc_map((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, &composed,
                         UTF8PROC_STABLE | UTF8PROC_COMPOSE);
        if (composed_size < 0)
            return mp_no_memory(err);
        text = (const char *)composed;
        size = (size_t)composed_size;
    }
    *fingerprint = mp_id_derive((mp_id){{0}}, text, size);
    free(composed);
    return true;
}

/* `query` selects an id and a content. If it finds a row, the item is that memory. `key` names
 * what they share when their contents must agree as well, and is NULL otherwise. */
static bool match(mp_txn *txn, mp_sql query, const char *key, item *it)
{
    bool ok = true;
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    if (mp_rows_next(&rows) && rows.column[0].size == sizeof it->id) {
        memcpy(&it->id, rows.column[0].data, sizeof it->id);
        it->is_new = false;
        if (key && (rows.column[1].type != MP_TEXT ||
                    !mp_json_is(json_object_get(it->memory, "content"), rows.column[1].data)))
            ok = mp_fail(txn->err, MP_CONFLICT,
                         "this `%s` already names other content; forget that memory, or use "
                         "another `%s`",
                         key, key);
    }
    return mp_rows_end(&rows) && ok;
}

/* An imported memory keeps its id, unless another of the account's domains has that one. Its
 * stand-in is derived, so that importing the same file again finds it. */
static bool match_by_id(mp_txn *txn, const mp_domain *domain, mp_id wanted, item *it)
{
    static const char sql[] =
        "SELECT id, content FROM memory WHERE id IN ($2, $3) AND domain_id + 0 = $1";
    mp_id stand_in = mp_id_derive(wanted, it->domain, strlen(it->domain));
    mp_sql query = MP_SQL(sql, mp_int(domain->id), mp_blob(&wanted, sizeof wanted),
                          mp_blob(&stand_in, sizeof stand_in));
    mp_row_key taken = {0};
    if (!match(txn, query, "id", it))
        return false;
    if (!it->is_new)
        return true;
    if (!mp_row_find(txn, NULL, wanted, &taken))
        return false;
    it->id = taken.domain_id ? stand_in : wanted;
    return true;
}

/* Sets the item's id, and whether it is new. */
static bool recognise(mp_txn *txn, const mp_domain *domain, const mp_id *fingerprint, item *it)
{
    static const char by_ref[] =
        "SELECT id, content FROM memory WHERE domain_id = $1 AND ref = $2 AND writer = $3";
    static const char by_text[] = "SELECT id FROM memory WHERE domain_id = $1 AND fingerprint = $2";
    const char *ref = mp_json_text(it->memory, "ref");
    mp_id wanted;
    it->is_new = true;
    if (!mp_id_parse(mp_json_text(it->memory, "id"), &wanted))
        it->id = mp_id_new();
    else if (!match_by_id(txn, domain, wanted, it))
        return false;
    if (it->is_new && ref)
        return match(txn, MP_SQL(by_ref, mp_int(domain->id), mp_text(ref), mp_text(domain->writer)),
                     "ref", it);
    if (it->is_new && fingerprint)
        return match(txn,
                     MP_SQL(by_text, mp_int(domain->id), mp_blob(fingerprint, sizeof *fingerprint)),
                     NULL, it);
    return true;
}

static bool store(mp_txn *txn, mp_domain *domain, mp_indexer *indexer, item *it)
{
    mp_id print;
    bool is_fact = !json_object_get(it->memory, "speaker") && !json_object_get(it->memory, "ref");
    const mp_id *fingerprint = is_fact ? &print : NULL;
    if ((is_fact && !take_fingerprint(mp_json_text(it->memory, "content"), &print, txn->err)) ||
        !recognise(txn, domain, fingerprint, it))
        return false;
    if (!it->is_new)
        return true;
    int64_t most = txn->task->target->max_memories;
    if (most && domain->memories >= most)
        return mp_fail(txn->err, MP_LIMIT_REACHED,
                       "this domain is at its limit of %" PRId64
                       " memories; forget some, or raise `max_memories`",
                       most);
    mp_document document = mp_row_document(domain->next_seq, it->memory);
    document.timestamp = mp_json_time(it->memory, "timestamp", txn->task->now);
    if (!mp_row_insert(txn, domain, it->id, fingerprint, it->memory))
        return false;
    domain->next_seq++;
    domain->memories++;
    return mp_indexer_add(indexer, &document, txn->err);
}

static bool blame(mp_txn *txn, const item *it)
{
    if (txn->err->code == MP_CONFLICT || txn->err->code == MP_LIMIT_REACHED ||
        txn->err->code == MP_NOT_FOUND || txn->err->code == MP_FORBIDDEN)
        txn->task->failed_item = it->index + 1;
    return false;
}

/* These two take the items of one domain. */
static bool store_run(mp_txn *txn, item *items, size_t count)
{
    mp_domain domain;
    if (!mp_domain_lock(txn, items->domain, &domain))
        return blame(txn, items);
    mp_indexer *indexer = mp_indexer_new(txn->db, domain.id, txn->err);
    bool ok = indexer != NULL;
    for (item *it = items; ok && it < items + count; it++)
        ok = (mp_db_may_continue(txn->db, txn->err) && store(txn, &domain, indexer, it)) ||
             blame(txn, it);
    ok = ok && mp_indexer_flush(indexer, txn->err) && mp_domain_save(txn, &domain);
    mp_indexer_free(indexer);
    return ok;
}

static bool rehearse_run(mp_txn *txn, item *items, size_t count)
{
    mp_domain domain;
    bool ok = mp_domain_find(txn, items->domain, MP_TO_WRITE, &domain) || blame(txn, items);
    for (item *it = items; ok && domain.id && it < items + count; it++)
        ok = recognise(txn, &domain, NULL, it) || blame(txn, it);
    return ok;
}

static int by_index(const void *left, const void *right)
{
    size_t a = ((const item *)left)->index;
    size_t b = ((const item *)right)->index;
    return (a > b) - (a < b);
}

static int by_domain(const void *left, const void *right)
{
    int order = strcmp(((const item *)left)->domain, ((const item *)right)->domain);
    return order ? order : by_index(left, right);
}

static json_t *describe(mp_txn *txn, const item *items, size_t count)
{
    json_t *outcomes = json_array();
    bool ok = true;
    for (const item *it = items; ok && it < items + count; it++)
        ok = mp_json_push(outcomes, json_pack("{s:b,s:s}", "stored", it->is_new, "id",
                                              mp_id_format(it->id).text));
    json_t *result = ok ? json_pack("{s:O}", "items", outcomes) : NULL;
    json_decref(outcomes);
    return mp_own_made(txn, result);
}

/* Domain by domain, so that each one's index is written once, and locks are taken in one order. */
static json_t *for_each_run(mp_txn *txn, bool (*handle)(mp_txn *, item *, size_t))
{
    const json_t *memories = json_object_get(txn->task->args, "items");
    size_t count = json_array_size(memories);
    item *items = calloc(count + 1, sizeof *items);
    if (!items)
        return mp_own_made(txn, NULL);
    for (size_t i = 0; i < count; i++) {
        const json_t *memory = json_array_get(memories, i);
        items[i] = (item){.memory = memory, .domain = mp_json_text(memory, "domain"), .index = i};
    }
    qsort(items, count, sizeof *items, by_domain);
    bool ok = true;
    for (size_t start = 0, end = 0; ok && start < count; start = end) {
        while (end < count && strcmp(items[end].domain, items[start].domain) == 0)
            end++;
        ok = handle(txn, items + start, end - start);
    }
    qsort(items, count, sizeof *items, by_index);
    json_t *result = ok ? describe(txn, items, count) : NULL;
    free(items);
    return result;
}

static json_t *store_all(mp_txn *txn)
{
    return for_each_run(txn, store_run);
}

static json_t *rehearse_all(mp_txn *txn)
{
    return for_each_run(txn, rehearse_run);
}

mp_step mp_own_write(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, store_all);
}

mp_step mp_own_import(mp_task *task)
{
    if (mp_json_flag(task->args, "rehearse"))
        return mp_own_transact(task, MP_READING, rehearse_all);
    return mp_own_write(task);
}

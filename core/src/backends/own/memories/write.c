/* Storing memories, and recognising those that are stored already. */
#include <stdlib.h>

#include "backends/own/facts/source.h"
#include "backends/own/learning/rating.h"
#include "backends/own/memories/intake.h"
#include "backends/own/memories/memories.h"
#include "backends/own/rows/domain.h"
#include "backends/own/rows/history.h"
#include "backends/own/transaction/nonce.h"
#include "backends/own/transaction/table.h"

typedef struct {
    const json_t *memory;
    const char *domain;
    size_t index;
    size_t group; /* The index of the first item of its domain. */
    mp_id id;
    bool is_new;
    bool is_updated;
    json_t *replaced; /* The ids that it supersedes, if it was to supersede any. */
} item;

static const char by_id[] = "SELECT content FROM memory WHERE domain_id = $1 AND id = $2";

static bool fail_as_other_content(mp_txn *txn, const char *key)
{
    return mp_fail(txn->err, MP_CONFLICT,
                   "this `%s` already names other content; forget that memory, or use another `%s`",
                   key, key);
}

/* Gives an item that names its id the one that it has here, and sets whether it is new. */
static bool match_by_id(const mp_intake *intake, item *it)
{
    mp_txn *txn = intake->txn;
    it->is_new = true;
    if (!mp_id_parse(mp_json_text(it->memory, "id"), &it->id))
        return true;
    if (!mp_row_translate_id(txn, it->domain, &it->id))
        return false;
    mp_sql query = MP_SQL(by_id, mp_int(intake->domain.id), mp_blob(&it->id, sizeof it->id));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    it->is_new = !mp_rows_next(&rows);
    bool agrees =
        it->is_new || (rows.column[0].type == MP_TEXT &&
                       mp_json_is(json_object_get(it->memory, "content"), rows.column[0].data));
    return mp_rows_end(&rows) && (agrees || fail_as_other_content(txn, "id"));
}

/* Importing an undated file again says nothing anew. */
static mp_time said_at(const mp_task *task, const json_t *memory)
{
    return mp_json_time(memory, mp_memory_date_key(memory),
                        task->op == MP_OP_IMPORT ? MP_TIME_MIN : task->now);
}

static bool replace_if_changed(mp_intake *intake, const mp_repeat *repeat, item *it)
{
    mp_txn *txn = intake->txn;
    if (repeat->key.seq >= intake->first_seq) /* The same entry twice, and not yet indexed. */
        return true;
    json_t *stored = mp_row_load(txn, repeat->key);
    mp_time time = mp_json_time(stored, "timestamp", 0);
    it->is_updated =
        stored && (repeat->has_other_content || !mp_json_agree_on(it->memory, stored, "label") ||
                   !mp_json_agree_on(it->memory, stored, "concepts") ||
                   mp_json_time(it->memory, "timestamp", time) != time);
    if (it->is_updated)
        mp_db_forget_expected(txn->db);
    bool ok = stored && (!it->is_updated ||
                         mp_own_replace(txn, &intake->domain, repeat->key, stored, it->memory));
    json_decref(stored);
    return ok;
}

/* An item that repeats a stored memory is that memory. */
static bool match_repeat(mp_intake *intake, mp_incoming *incoming, item *it)
{
    mp_repeat repeat;
    if (!mp_intake_find_repeat(intake, incoming, &repeat))
        return false;
    it->is_new = !repeat.key.domain_id;
    if (it->is_new)
        return true;
    it->id = repeat.id;
    if (mp_row_is_fact(it->memory))
        return mp_intake_say_again(intake, repeat.key, it->memory,
                                   said_at(intake->txn->task, it->memory)) &&
               (!intake->indexer || json_object_get(it->memory, "source") ||
                mp_source_release(intake->txn, repeat.key));
    const json_t *if_taken = json_object_get(it->memory, "if_taken");
    if (intake->indexer && mp_json_is(if_taken, "replace"))
        return replace_if_changed(intake, &repeat, it);
    /* An earlier export may have had this turn's branch as one that was left. */
    if (intake->indexer && mp_json_is(if_taken, "keep"))
        return mp_history_unmark(intake->txn, repeat.key);
    return if_taken || !repeat.has_other_content || fail_as_other_content(intake->txn, "ref");
}

static void expect_item(const mp_intake *intake, const item *it)
{
    mp_txn *txn = intake->txn;
    const char *key = mp_json_text(it->memory, "idempotency_key");
    mp_id id;
    if (key)
        mp_nonce_expect(txn, mp_nonce_hash(txn->task, it->domain, key));
    if (mp_id_parse(mp_json_text(it->memory, "id"), &id)) {
        mp_row_expect_translation(txn, it->domain, intake->domain.id, id);
        mp_db_expect(txn->db, MP_SQL(by_id, mp_int(intake->domain.id), mp_blob(&id, sizeof id)));
    }
    mp_intake_expect_repeat(intake, it->memory, intake->domain.writer);
}

/* An item is stored only after asking each question whose answer it changes, so no answer that is
 * still waiting goes stale. Superseding does change others. */
static void expect_group(const mp_intake *intake, const item *items, size_t count)
{
    bool is_worth_it = count > 1 && intake->txn->db->driver->remote;
    for (const item *it = items; is_worth_it && it < items + count; it++)
        is_worth_it = !json_array_size(json_object_get(it->memory, "supersedes"));
    for (const item *it = items; is_worth_it && it < items + count; it++)
        expect_item(intake, it);
}

/* An imported record that is stored under another id is still the successor that others name. */
static bool adopt_predecessors(mp_txn *txn, const mp_domain *domain, const item *it)
{
    mp_id named;
    return !mp_id_parse(mp_json_text(it->memory, "id"), &named) ||
           memcmp(&named, &it->id, sizeof named) == 0 ||
           (mp_row_translate_id(txn, it->domain, &named) &&
            mp_history_redirect(txn, domain->id, domain->writer, named, it->id));
}

/* Restores what an export says of a new row's past. */
static bool restore_past(mp_txn *txn, mp_row_key key, const item *it)
{
    const json_t *source = json_object_get(it->memory, "source");
    mp_id turn = mp_row_id(source);
    mp_id successor;
    return mp_ratings_import(txn, it->domain, key, json_object_get(it->memory, "feedback")) &&
           (!source || (mp_row_translate_id(txn, it->domain, &turn) &&
                        mp_source_set(txn, key, turn, mp_json_text(source, "quote")))) &&
           (!mp_id_parse(mp_json_text(it->memory, "superseded_by"), &successor) ||
            (mp_row_translate_id(txn, it->domain, &successor) &&
             mp_history_mark(txn, key, successor)));
}

static bool supersede(mp_txn *txn, const mp_domain *domain, item *it)
{
    const json_t *ids = json_object_get(it->memory, "supersedes");
    if (!json_array_size(ids))
        return true;
    it->replaced = mp_own_made(txn, json_array());
    return it->replaced &&
           mp_history_supersede(txn, domain, it->domain, it->id, ids, it->replaced) &&
           (json_object_get(it->memory, "standing") || !mp_memory_is_fact(it->memory) ||
            mp_history_inherit_standing(txn, domain->id, it->id));
}

/* For a turn that its chat has left behind since an earlier import. */
static bool abandon(const mp_intake *intake, const item *it)
{
    mp_txn *txn = intake->txn;
    mp_row_key key;
    mp_row_key heir;
    mp_id id;
    if (!mp_row_find_ref(txn, &intake->domain, mp_json_text(it->memory, "ref"), &key) ||
        (key.domain_id &&
         !mp_row_find_ref(txn, &intake->domain, mp_json_text(it->memory, "gave_way_to"), &heir)))
        return false;
    if (!key.domain_id || !heir.domain_id || heir.seq == key.seq)
        return true;
    json_t *successor = mp_row_load(txn, heir);
    bool ok = successor && mp_id_parse(mp_json_text(successor, "id"), &id) &&
              mp_history_mark(txn, key, id);
    json_decref(successor);
    return ok;
}

/* Unless it is stored already. Sets whether it is new. */
static bool store(mp_intake *intake, item *it)
{
    if (json_object_get(it->memory, "gave_way_to"))
        return abandon(intake, it);
    if (!match_by_id(intake, it))
        return false;
    mp_incoming incoming = {it->memory, intake->domain.writer, .id = it->id};
    if (!json_object_get(it->memory, "id") && !mp_intake_try_add(intake, &incoming))
        return false;
    if (it->is_new && !incoming.key.domain_id &&
        (!match_repeat(intake, &incoming, it) ||
         (it->is_new &&
          !(mp_intake_check_room(intake, it->memory) && mp_intake_add(intake, &incoming)))))
        return false;
    return it->is_new ? restore_past(intake->txn, incoming.key, it)
                      : adopt_predecessors(intake->txn, &intake->domain, it);
}

/* Tells a retry from another write under the same key. The store does not hold the key, so a guess
 * at a forgotten text cannot be tested against this. */
static mp_id_text digest_of(const item *it, const char *key)
{
    const char *content = mp_json_text(it->memory, "content");
    return mp_id_format(mp_id_derive_text(mp_id_derive_text((mp_id){{0}}, key), content));
}

static bool replay(mp_txn *txn, const json_t *outcome, const char *digest, item *it)
{
    if (!mp_json_is(json_object_get(outcome, "digest"), digest))
        return mp_fail(txn->err, MP_CONFLICT,
                       "this idempotency key was used for another write; choose a new one");
    it->replaced = json_incref(json_object_get(outcome, "superseded"));
    return mp_id_parse(mp_json_text(outcome, "id"), &it->id) || mp_fail_as_damage(txn->err);
}

/* A retry under an `idempotency_key` stores nothing, even if the memory has been forgotten. */
static bool write_item(mp_intake *intake, item *it)
{
    mp_txn *txn = intake->txn;
    const char *key = mp_json_text(it->memory, "idempotency_key");
    if (!key)
        return store(intake, it) && supersede(txn, &intake->domain, it);
    mp_id hash = mp_nonce_hash(txn->task, it->domain, key);
    mp_id_text digest = digest_of(it, key);
    json_t *outcome = NULL;
    bool ok = mp_nonce_find(txn, hash, &outcome);
    if (ok && outcome) {
        ok = replay(txn, outcome, digest.text, it);
    } else if (ok && (ok = store(intake, it) && supersede(txn, &intake->domain, it))) {
        outcome =
            mp_own_made(txn, json_pack("{s:s,s:s,s:O*}", "digest", digest.text, "id",
                                       mp_id_format(it->id).text, "superseded", it->replaced));
        ok = outcome && mp_nonce_save(txn, hash, outcome);
    }
    json_decref(outcome);
    return ok;
}

static bool blame(mp_txn *txn, const item *it)
{
    if (txn->err->code == MP_CONFLICT || txn->err->code == MP_LIMIT_REACHED ||
        txn->err->code == MP_NOT_FOUND || txn->err->code == MP_FORBIDDEN)
        txn->task->failed_item = it->index + 1;
    return false;
}

static void give_ids(item *items, size_t count)
{
    mp_id fresh[MP_IDS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        if (i % MP_IDS_AT_ONCE == 0)
            mp_ids_new(fresh, count - i < MP_IDS_AT_ONCE ? count - i : MP_IDS_AT_ONCE);
        items[i].id = fresh[i % MP_IDS_AT_ONCE];
    }
}

/* These two take the items of one domain. */
static bool store_group(mp_txn *txn, item *items, size_t count)
{
    mp_intake intake;
    bool ok = mp_intake_open(&intake, txn, items->domain, false) || blame(txn, items);
    give_ids(items, count);
    for (item *it = items; ok && intake.domain.has_expired && it < items + count; it++)
        ok = mp_intake_make_way(&intake, it->memory, intake.domain.writer);
    if (ok)
        expect_group(&intake, items, count);
    for (item *it = items; ok && it < items + count; it++)
        ok = (mp_db_may_continue(txn->db, txn->err) && write_item(&intake, it)) || blame(txn, it);
    return mp_intake_close(&intake, ok);
}

/* Looks only for conflicts, which a repeated text never is. */
static bool dry_run_group(mp_txn *txn, item *items, size_t count)
{
    mp_intake intake;
    bool ok = mp_intake_open(&intake, txn, items->domain, true) || blame(txn, items);
    if (ok && intake.domain.id)
        expect_group(&intake, items, count);
    for (item *it = items; ok && intake.domain.id && it < items + count; it++) {
        mp_incoming incoming = {it->memory, .writer = intake.domain.writer};
        bool has_ref = json_object_get(it->memory, "ref") != NULL;
        ok = (match_by_id(&intake, it) &&
              (!it->is_new || !has_ref || match_repeat(&intake, &incoming, it))) ||
             blame(txn, it);
    }
    return mp_intake_close(&intake, ok);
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

static int by_group(const void *left, const void *right)
{
    size_t a = ((const item *)left)->group;
    size_t b = ((const item *)right)->group;
    return a != b ? (a > b) - (a < b) : by_index(left, right);
}

/* Domains come in the order of their first items, which is the order that an export then has. */
static void sort_into_groups(item *items, size_t count)
{
    size_t same = 0;
    while (same < count && strcmp(items[same].domain, items->domain) == 0)
        same++;
    if (same == count)
        return;
    qsort(items, count, sizeof *items, by_domain);
    for (item *it = items; it < items + count; it++)
        it->group = it > items && strcmp(it->domain, it[-1].domain) == 0 ? it[-1].group : it->index;
    qsort(items, count, sizeof *items, by_group);
}

static json_t *describe(mp_txn *txn, const item *items, size_t count)
{
    if (txn->task->op == MP_OP_IMPORT) {
        json_int_t stored = 0;
        json_int_t updated = 0;
        json_int_t others = 0;
        for (const item *it = items; it < items + count; it++) {
            stored += it->is_new;
            updated += it->is_updated;
            others += !json_object_get(it->memory, "gave_way_to");
        }
        return mp_own_made(txn, json_pack("{s:I,s:I,s:I}", "stored", stored, "updated", updated,
                                          "duplicates", others - stored - updated));
    }
    json_t *outcomes = json_array();
    bool ok = true;
    for (const item *it = items; ok && it < items + count; it++)
        ok = mp_json_push(outcomes,
                          json_pack("{s:b,s:s,s:O*}", "stored", it->is_new, "id",
                                    mp_id_format(it->id).text, "superseded", it->replaced));
    json_t *result = ok ? json_pack("{s:O}", "items", outcomes) : NULL;
    json_decref(outcomes);
    return mp_own_made(txn, result);
}

/* Domain by domain, so that each one's index is written once. */
static json_t *for_each_group(mp_txn *txn, bool (*handle)(mp_txn *, item *, size_t))
{
    const json_t *memories = json_object_get(txn->task->args, "items");
    size_t count = json_array_size(memories);
    item *items = calloc(count + 1, sizeof *items);
    if (!items)
        return mp_own_made(txn, NULL);
    for (size_t i = 0; i < count; i++) {
        const json_t *memory = json_array_get(memories, i);
        items[i] = (item){memory, mp_json_text(memory, "domain"), .index = i};
    }
    sort_into_groups(items, count);
    bool ok = true;
    for (size_t start = 0, end = 0; ok && start < count; start = end) {
        while (end < count && items[end].group == items[start].group)
            end++;
        ok = handle(txn, items + start, end - start);
        mp_db_forget_expected(txn->db);
    }
    if (count && items[count - 1].group)
        qsort(items, count, sizeof *items, by_index);
    json_t *result = ok ? describe(txn, items, count) : NULL;
    for (size_t i = 0; i < count; i++)
        json_decref(items[i].replaced);
    free(items);
    return result;
}

static json_t *store_all(mp_txn *txn)
{
    return for_each_group(txn, store_group);
}

static json_t *dry_run_all(mp_txn *txn)
{
    return for_each_group(txn, dry_run_group);
}

mp_step mp_own_write(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, store_all);
}

mp_step mp_own_import(mp_task *task)
{
    if (task->is_dry_run)
        return mp_own_transact(task, MP_READING, dry_run_all);
    return mp_own_transact_and_scrub_if_overwritten(task, store_all);
}

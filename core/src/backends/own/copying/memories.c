/* Storing a copy's memories. One that is there already gains any later feedback or successor, and
 * is never overwritten. */
#include "backends/own/copying/copy.h"
#include "backends/own/learning/rating.h"
#include "backends/own/rows/history.h"
#include "base/tally.h"

typedef struct {
    mp_txn *txn;
    mp_domain domain;
    mp_indexer *indexer; /* NULL in a dry run. */
    json_t *tally;
    int64_t merged; /* Those that the target has under an id of its own. */
} intake;

/* As mp_row_translate_id() and then mp_row_find(), in one query. A room has no account of its own,
 * so its ids stay as they are. With a join, a new database's planner would walk the domains. */
static const char by_id[] =
    "SELECT m.domain_id, m.seq, CASE WHEN m.id = $2 THEN 1 ELSE 0 END AS is_stand_in"
    " FROM memory m WHERE m.id IN ($1, $2) AND (m.domain_id = $3 OR"
    " (SELECT CASE WHEN name IS NOT NULL THEN account_id END FROM domain WHERE id = m.domain_id) ="
    " (SELECT nullif(account_id, 0) FROM domain WHERE id = $3))"
    " ORDER BY m.domain_id <> $3, is_stand_in LIMIT 1";
static const char by_ref[] = "SELECT seq" MP_WITH_SAME_REF;
static const char by_text[] = "SELECT seq" MP_WITH_SAME_TEXT;

#define BY_ID(in, given, stand_in)                                                                 \
    MP_SQL(by_id, mp_blob(&(given), sizeof(given)), mp_blob(&(stand_in), sizeof(stand_in)),        \
           mp_int((in)->domain.id))
#define BY_REF(in, memory)                                                                         \
    MP_SQL(by_ref, mp_int((in)->domain.id), mp_text(mp_json_text(memory, "ref")),                  \
           mp_text(writer_of(in, memory)))
#define BY_TEXT(in, fingerprint)                                                                   \
    MP_SQL(by_text, mp_int((in)->domain.id), mp_blob(fingerprint, sizeof(mp_id)))

static bool locate(const intake *in, mp_id *id, mp_row_key *key)
{
    mp_id given = *id;
    mp_id stand_in = mp_row_stand_in(given, in->txn->task->domain);
    mp_sql query = BY_ID(in, given, stand_in);
    mp_rows rows = mp_db_query(in->txn->db, query, in->txn->err);
    *key = (mp_row_key){0};
    if (mp_rows_next(&rows)) {
        if (rows.column[0].number == in->domain.id)
            *key = (mp_row_key){in->domain.id, rows.column[1].number};
        if (!key->domain_id || rows.column[2].number)
            *id = stand_in;
    }
    return mp_rows_end(&rows);
}

/* Only a room's owner may say that another member wrote something. */
static const char *writer_of(const intake *in, const json_t *memory)
{
    const char *writer = mp_json_text(memory, "writer");
    return writer && *in->domain.writer && in->domain.is_own
               ? mp_copy_account(in->txn->task, writer)
               : in->domain.writer;
}

/* The row that a write of `memory` would be a repeat of. */
static bool find_twin(const intake *in, const json_t *memory, const mp_id *fingerprint,
                      mp_row_key *key)
{
    int64_t seq = -1;
    bool ok = true;
    if (json_object_get(memory, "ref"))
        ok = mp_db_int(in->txn->db, BY_REF(in, memory), &seq, in->txn->err);
    else if (fingerprint && !mp_memory_is_superseded(memory))
        ok = mp_db_int(in->txn->db, BY_TEXT(in, fingerprint), &seq, in->txn->err);
    *key = (mp_row_key){seq < 0 ? 0 : in->domain.id, seq};
    return ok;
}

static bool catch_up_rating(const intake *in, mp_row_key key, const json_t *entry, bool *is_behind)
{
    mp_rating given = mp_rating_of(entry, 0);
    mp_rating held;
    mp_row_key partner = key;
    mp_id id;
    if (mp_id_parse(mp_json_text(entry, "with"), &id) && !locate(in, &id, &partner))
        return false;
    if (!partner.domain_id)
        return true;
    mp_row_key later = partner.seq > key.seq ? partner : key;
    int64_t earlier = partner.seq > key.seq ? key.seq : partner.seq;
    if (!mp_rating_load(in->txn, later, earlier, &held))
        return false;
    if (held.count && held.rated_at >= given.rated_at)
        return true;
    *is_behind = true;
    return !in->indexer || mp_rating_save(in->txn, later, earlier, given, NULL);
}

/* `stored` is NULL for a row that is new. */
static bool catch_up(const intake *in, mp_row_key key, const json_t *memory, const json_t *stored,
                     bool *is_behind)
{
    const json_t *feedback = json_object_get(memory, "feedback");
    mp_row_key unused;
    mp_id successor;
    for (size_t i = 0; i < json_array_size(feedback); i++) {
        if (!catch_up_rating(in, key, json_array_get(feedback, i), is_behind))
            return false;
    }
    if (mp_memory_is_superseded(stored) ||
        !mp_id_parse(mp_json_text(memory, "superseded_by"), &successor))
        return true;
    *is_behind = true;
    if (stored && in->indexer)
        mp_db_forget_expected(in->txn->db); /* Its text is no longer a live fact's. */
    return !in->indexer ||
           (locate(in, &successor, &unused) && mp_history_mark(in->txn, key, successor));
}

/* Ranking reads a turn's neighbours, so the gaps that forgotten memories left are kept too. */
static bool insert(intake *in, const json_t *item, mp_id id, const mp_id *fingerprint)
{
    mp_txn *txn = in->txn;
    const json_t *memory = json_object_get(item, "memory");
    mp_domain as_writer = in->domain;
    as_writer.writer = writer_of(in, memory);
    if (as_writer.next_seq < mp_json_int(item, "seq"))
        as_writer.next_seq = mp_json_int(item, "seq");
    mp_row_key key = {in->domain.id, as_writer.next_seq};
    mp_document document;
    in->domain.next_seq = key.seq + 1;
    in->domain.memories++;
    bool unused = false;
    /* A vector's space keeps its counts by the domain's. */
    return mp_row_insert(txn, &as_writer, id, fingerprint, memory, &document) &&
           mp_links_add(txn, key, document.concepts) &&
           mp_indexer_add(in->indexer, &document, txn->err) &&
           catch_up(in, key, memory, NULL, &unused) &&
           (!json_object_get(item, "vectors") ||
            (mp_domain_save(txn, &in->domain) &&
             mp_copy_store_vectors(txn, key.domain_id, key.seq, item)));
}

static bool refuse(const intake *in, const json_t *memory, const char *why)
{
    return mp_tally_refuse(in->tally, "memory", mp_json_text(memory, "id"), why, in->txn->err);
}

static bool add(intake *in, const json_t *item, mp_id id, const mp_id *fingerprint)
{
    int64_t most = in->txn->task->target->max_memories;
    if (most && in->domain.memories >= most)
        return refuse(in, json_object_get(item, "memory"), "its domain is at `max_memories`");
    mp_tally_add(in->tally, MP_COPIED, 1);
    if (in->indexer)
        return insert(in, item, id, fingerprint);
    in->domain.memories++;
    return true;
}

static bool agree_on(const json_t *memory, const json_t *stored, const char *field)
{
    const json_t *given = json_object_get(memory, field);
    const json_t *held = json_object_get(stored, field);
    return held ? json_equal(given, held)
                : !json_is_string(given) && !json_array_size(given) && !json_object_size(given);
}

static bool is_same(const json_t *memory, const json_t *stored)
{
    static const char *const fields[] = {"content", "speaker",  "author", "concepts",
                                         "label",   "metadata", "ref"};
    bool agree = !json_object_get(memory, "timestamp") || agree_on(memory, stored, "timestamp");
    for (size_t i = 0; i < MP_COUNT(fields); i++)
        agree = agree && agree_on(memory, stored, fields[i]);
    return agree;
}

/* `id` is what the source's other memories call this one, which for a twin is not the row's. */
static bool compare(intake *in, const json_t *memory, mp_id id, mp_row_key key, bool is_twin)
{
    json_t *stored = mp_row_load(in->txn, key);
    mp_id own = id;
    bool is_behind = false;
    if (!stored)
        return false;
    bool agrees = is_twin ? mp_row_is_fact(memory) || agree_on(memory, stored, "content")
                          : is_same(memory, stored);
    bool ok = agrees
                  ? catch_up(in, key, memory, stored, &is_behind)
                  : refuse(in, memory,
                           is_twin ? "the target has other content under its `ref`; forget one"
                                   : "it differs in the target; forget it there to copy it anew");
    if (ok && agrees && is_twin && in->indexer && mp_id_parse(mp_json_text(stored, "id"), &own))
        ok = mp_history_redirect(in->txn, key.domain_id, NULL, id, own);
    if (agrees)
        mp_tally_add(in->tally, is_behind ? MP_COPIED : MP_DUPLICATE, 1);
    in->merged += agrees && is_twin;
    json_decref(stored);
    return ok;
}

static bool take(intake *in, const json_t *item)
{
    const json_t *memory = json_object_get(item, "memory");
    mp_id id;
    mp_id print;
    mp_row_key key;
    if (!mp_id_parse(mp_json_text(memory, "id"), &id))
        return mp_fail_as_altered_part(in->txn->err);
    if (!locate(in, &id, &key))
        return false;
    if (key.domain_id)
        return compare(in, memory, id, key, false);
    const mp_id *fingerprint = mp_row_is_fact(memory) ? &print : NULL;
    if ((fingerprint && !mp_row_fingerprint(memory, &print, in->txn->err)) ||
        !find_twin(in, memory, fingerprint, &key))
        return false;
    return key.domain_id ? compare(in, memory, id, key, true) : add(in, item, id, fingerprint);
}

/* An item whose place is taken is most likely there from an earlier run. */
static void expect(const intake *in, const json_t *item)
{
    mp_db *db = in->txn->db;
    const json_t *memory = json_object_get(item, "memory");
    mp_error ignored;
    mp_id id;
    if (!db->driver->remote || !mp_id_parse(mp_json_text(memory, "id"), &id))
        return;
    mp_id stand_in = mp_row_stand_in(id, in->txn->task->domain);
    mp_db_expect(db, BY_ID(in, id, stand_in));
    if (json_object_get(item, "seq") && mp_json_int(item, "seq") < in->domain.next_seq)
        mp_row_expect(in->txn, (mp_row_key){in->domain.id, mp_json_int(item, "seq")});
    else if (json_object_get(memory, "ref"))
        mp_db_expect(db, BY_REF(in, memory));
    else if (mp_row_is_fact(memory) && mp_row_fingerprint(memory, &id, &ignored))
        mp_db_expect(db, BY_TEXT(in, &id));
}

static bool open_domain(intake *in, bool has_items)
{
    mp_txn *txn = in->txn;
    const mp_task *task = txn->task;
    if (!has_items || task->is_dry_run)
        return mp_domain_find(txn, task->domain, MP_TO_WRITE, &in->domain);
    if (mp_domain_lock(txn, task->domain, &in->domain))
        in->indexer = mp_indexer_new(txn->db, in->domain.id, txn->err);
    return in->indexer != NULL;
}

static bool put_count(const intake *in, const char *key, int64_t count)
{
    return count <= 0 || mp_json_put(in->tally, key, json_integer(count)) ||
           mp_no_memory(in->txn->err);
}

bool mp_copy_store_memories(mp_txn *txn, json_t *tally)
{
    const json_t *items = json_object_get(txn->task->args, "items");
    const json_t *total = json_object_get(txn->task->args, "total");
    intake in = {.txn = txn, .tally = tally};
    bool ok = open_domain(&in, json_array_size(items) > 0);
    int64_t extra = in.domain.memories - json_integer_value(total);
    for (size_t i = 0; ok && i < json_array_size(items); i++)
        expect(&in, json_array_get(items, i));
    for (size_t i = 0; ok && i < json_array_size(items); i++)
        ok = mp_db_may_continue(txn->db, txn->err) && take(&in, json_array_get(items, i));
    ok = ok && (!in.indexer ||
                (mp_indexer_flush(in.indexer, txn->err) && mp_domain_save(txn, &in.domain)));
    mp_indexer_free(in.indexer);
    return ok && put_count(&in, "extra", total ? extra : 0) && put_count(&in, "merged", in.merged);
}

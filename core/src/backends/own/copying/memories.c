/* Storing a copy's memories. One that is there already gains any later feedback, successor or date,
 * and is never overwritten. */
#include "backends/own/copying/copy.h"
#include "backends/own/facts/source.h"
#include "backends/own/learning/rating.h"
#include "backends/own/memories/intake.h"
#include "backends/own/rows/history.h"
#include "base/tally.h"

typedef struct {
    mp_intake intake;
    json_t *tally;
    int64_t merged; /* Those that the target has under an id of its own. */
} receiver;

/* As mp_row_translate_id() and then mp_row_find(), in one query. A room has no account of its own,
 * so its ids stay as they are. With a join, a new database's planner would walk the domains. */
static const char by_id[] =
    "SELECT m.domain_id, m.seq, CASE WHEN m.id = $2 THEN 1 ELSE 0 END AS is_stand_in"
    " FROM memory m WHERE m.id IN ($1, $2) AND (m.domain_id = $3 OR"
    " (SELECT CASE WHEN name IS NOT NULL THEN account_id END FROM domain WHERE id = m.domain_id) ="
    " (SELECT nullif(account_id, 0) FROM domain WHERE id = $3))"
    " ORDER BY m.domain_id <> $3, is_stand_in LIMIT 1";

#define BY_ID(in, given, stand_in)                                                                 \
    MP_SQL(by_id, mp_blob(&(given), sizeof(given)), mp_blob(&(stand_in), sizeof(stand_in)),        \
           mp_int((in)->intake.domain.id))

static bool locate(const receiver *in, mp_id *id, mp_row_key *key)
{
    mp_id given = *id;
    mp_id stand_in = mp_row_stand_in(given, in->intake.txn->task->domain);
    mp_sql query = BY_ID(in, given, stand_in);
    mp_rows rows = mp_db_query(in->intake.txn->db, query, in->intake.txn->err);
    *key = (mp_row_key){0};
    if (mp_rows_next(&rows)) {
        if (rows.column[0].number == in->intake.domain.id)
            *key = (mp_row_key){in->intake.domain.id, rows.column[1].number};
        if (!key->domain_id || rows.column[2].number)
            *id = stand_in;
    }
    return mp_rows_end(&rows);
}

/* Only a room's owner may say that another member wrote something. */
static const char *writer_of(const receiver *in, const json_t *memory)
{
    const char *writer = mp_json_text(memory, "writer");
    return writer && *in->intake.domain.writer && in->intake.domain.is_own
               ? mp_copy_account(in->intake.txn->task, writer)
               : in->intake.domain.writer;
}

static bool catch_up_rating(const receiver *in, mp_row_key key, const json_t *entry,
                            bool *is_behind)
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
    if (!mp_rating_load(in->intake.txn, later, earlier, &held))
        return false;
    if (held.count && held.rated_at >= given.rated_at)
        return true;
    *is_behind = true;
    return !in->intake.indexer || mp_rating_save(in->intake.txn, later, earlier, given, NULL);
}

/* `stored` is NULL for a row that is new. */
static bool catch_up(const receiver *in, mp_row_key key, const json_t *memory, const json_t *stored,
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
    if (stored && in->intake.indexer)
        mp_db_forget_expected(in->intake.txn->db); /* Its text is no longer a live fact's. */
    return !in->intake.indexer ||
           (locate(in, &successor, &unused) && mp_history_mark(in->intake.txn, key, successor));
}

static bool refuse(const receiver *in, const json_t *memory, const char *why)
{
    return mp_tally_refuse(in->tally, "memory", mp_json_text(memory, "id"), why,
                           in->intake.txn->err);
}

static bool copy_sources(const receiver *in, const json_t *item, const mp_incoming *incoming)
{
    mp_txn *txn = in->intake.txn;
    const json_t *sources = json_object_get(item, "sources");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i);
        const char *quote = mp_json_text(source, "quote");
        mp_id turn = mp_row_id(source);
        ok = (quote && mp_memory_is_fact(incoming->memory)) || mp_fail_as_altered_part(txn->err);
        ok = ok && locate(in, &turn, &(mp_row_key){0}) &&
             (i || mp_json_int(source, "place") ? mp_source_add : mp_source_set)(txn, incoming->key,
                                                                                 turn, quote);
    }
    return ok;
}

static bool add(receiver *in, const json_t *item, mp_incoming *incoming)
{
    mp_intake *intake = &in->intake;
    bool unused = false;
    if (!mp_intake_has_room(intake, incoming->memory))
        return refuse(in, incoming->memory, "its domain is at `max_memories` or `max_bytes`");
    mp_tally_add(in->tally, MP_COPIED, 1);
    if (!intake->indexer)
        return mp_intake_add(intake, incoming);
    /* Ranking reads a turn's neighbours, so the gaps that forgotten memories left are kept too. */
    if (intake->domain.next_seq < mp_json_int(item, "seq"))
        intake->domain.next_seq = mp_json_int(item, "seq");
    /* A vector's space keeps its counts by the domain's. */
    return mp_intake_add(intake, incoming) && copy_sources(in, item, incoming) &&
           catch_up(in, incoming->key, incoming->memory, NULL, &unused) &&
           (!json_object_get(item, "vectors") ||
            (mp_domain_save(intake->txn, &intake->domain) &&
             mp_copy_store_vectors(intake->txn, intake->domain.id, incoming->key.seq, item)));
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
                                         "label",   "metadata", "ref",    "thread"};
    bool agree = mp_memory_is_document(memory) == mp_memory_is_document(stored) &&
                 mp_memory_is_hidden(memory) == mp_memory_is_hidden(stored) &&
                 (!json_object_get(memory, "timestamp") || agree_on(memory, stored, "timestamp"));
    for (size_t i = 0; i < MP_COUNT(fields); i++)
        agree = agree && agree_on(memory, stored, fields[i]);
    return agree;
}

static bool update(const receiver *in, mp_row_key key, const json_t *memory, const json_t *stored)
{
    mp_time said = mp_json_time(memory, "updated_at", MP_TIME_MIN);
    bool is_behind =
        said > mp_json_time(stored, "updated_at", MP_TIME_MIN) ||
        (mp_json_flag(memory, "standing") && !mp_json_flag(stored, "standing")) ||
        mp_expiry_of(in->intake.txn->task, memory) > mp_json_time(stored, "expires_at", MP_NEVER);
    bool ok = (!is_behind || mp_intake_say_again(&in->intake, key, memory, said)) &&
              catch_up(in, key, memory, stored, &is_behind);
    mp_tally_add(in->tally, is_behind ? MP_COPIED : MP_DUPLICATE, 1);
    return ok;
}

/* For a memory that the target has under the same id. */
static bool compare(receiver *in, const json_t *memory, mp_row_key key)
{
    json_t *stored = mp_row_load(in->intake.txn, key);
    bool ok = stored && (is_same(memory, stored)
                             ? update(in, key, memory, stored)
                             : refuse(in, memory,
                                      "it differs in the target; forget it there to copy it anew"));
    json_decref(stored);
    return ok;
}

/* For one that it has under another, which the source's other memories must then name. */
static bool merge(receiver *in, const mp_incoming *incoming, const mp_repeat *repeat)
{
    mp_txn *txn = in->intake.txn;
    if (repeat->has_other_content)
        return refuse(in, incoming->memory,
                      "the target has other content under its `ref`; forget one");
    json_t *stored = mp_row_load(txn, repeat->key);
    bool ok = stored && update(in, repeat->key, incoming->memory, stored) &&
              (!in->intake.indexer ||
               mp_history_redirect(txn, repeat->key.domain_id, NULL, incoming->id, repeat->id));
    in->merged++;
    json_decref(stored);
    return ok;
}

static bool take(receiver *in, const json_t *item)
{
    const json_t *memory = json_object_get(item, "memory");
    mp_incoming incoming = {memory, .writer = writer_of(in, memory)};
    mp_repeat repeat;
    mp_row_key key;
    if (!mp_id_parse(mp_json_text(memory, "id"), &incoming.id))
        return mp_fail_as_altered_part(in->intake.txn->err);
    if (!locate(in, &incoming.id, &key))
        return false;
    if (key.domain_id)
        return compare(in, memory, key);
    return mp_intake_find_repeat(&in->intake, &incoming, &repeat) &&
           (repeat.key.domain_id ? merge(in, &incoming, &repeat) : add(in, item, &incoming));
}

/* An item whose place is taken is most likely there from an earlier run. */
static void expect(const receiver *in, const json_t *item)
{
    mp_db *db = in->intake.txn->db;
    const json_t *memory = json_object_get(item, "memory");
    mp_id id;
    if (!db->driver->remote || !mp_id_parse(mp_json_text(memory, "id"), &id))
        return;
    mp_id stand_in = mp_row_stand_in(id, in->intake.txn->task->domain);
    mp_db_expect(db, BY_ID(in, id, stand_in));
    if (json_object_get(item, "seq") && mp_json_int(item, "seq") < in->intake.domain.next_seq)
        mp_row_expect(in->intake.txn, (mp_row_key){in->intake.domain.id, mp_json_int(item, "seq")});
    else
        mp_intake_expect_repeat(&in->intake, memory, writer_of(in, memory));
}

static bool put_count(const receiver *in, const char *key, int64_t count)
{
    return count <= 0 || mp_json_put(in->tally, key, json_integer(count)) ||
           mp_no_memory(in->intake.txn->err);
}

bool mp_copy_store_memories(mp_txn *txn, json_t *tally)
{
    const json_t *items = json_object_get(txn->task->args, "items");
    const json_t *total = json_object_get(txn->task->args, "total");
    receiver in = {.tally = tally};
    /* A part with no items creates no domain. */
    bool is_dry_run = txn->task->is_dry_run || !json_array_size(items);
    bool ok = mp_intake_open(&in.intake, txn, txn->task->domain, is_dry_run);
    for (size_t i = 0; ok && in.intake.domain.has_expired && i < json_array_size(items); i++) {
        const json_t *memory = json_object_get(json_array_get(items, i), "memory");
        ok = mp_intake_make_way(&in.intake, memory, writer_of(&in, memory));
    }
    int64_t extra = in.intake.domain.memories - json_integer_value(total);
    for (size_t i = 0; ok && i < json_array_size(items); i++)
        expect(&in, json_array_get(items, i));
    for (size_t i = 0; ok && i < json_array_size(items); i++)
        ok = mp_db_may_continue(txn->db, txn->err) && take(&in, json_array_get(items, i));
    return mp_intake_close(&in.intake, ok) && put_count(&in, "extra", total ? extra : 0) &&
           put_count(&in, "merged", in.merged);
}

#include "backends/own/memories/intake.h"

#include <inttypes.h>

#include "backends/own/learning/links.h"
#include "backends/own/memories/removal.h"
#include "backends/own/rows/find.h"
#include "base/array.h"

static const char by_ref[] =
    "SELECT seq, id, content FROM memory WHERE domain_id = $1 AND ref = $2 AND writer = $3";
static const char by_text[] = "SELECT seq, id" MP_WITH_SAME_TEXT;

#define BY_REF(intake, ref, writer)                                                                \
    MP_SQL(by_ref, mp_int((intake)->domain.id), mp_text(ref), mp_text(writer))
#define BY_TEXT(intake, fingerprint)                                                               \
    MP_SQL(by_text, mp_int((intake)->domain.id), mp_blob(fingerprint, sizeof(mp_id)))

/* More than the write adds, so that what has expired never piles up, nor fills the quota. */
static bool sweep_a_little(mp_intake *intake)
{
    enum { LEAST = 16 };
    mp_txn *txn = intake->txn;
    txn->wants_scrub |= intake->domain.has_expired;
    return !intake->domain.has_expired ||
           mp_remove_expired(txn, &intake->domain,
                             LEAST + json_array_size(json_object_get(txn->task->args, "items")));
}

bool mp_intake_open(mp_intake *intake, mp_txn *txn, const char *domain, bool is_dry_run)
{
    *intake = (mp_intake){.txn = txn};
    if (is_dry_run)
        return mp_domain_find(txn, domain, MP_TO_WRITE, &intake->domain);
    if (mp_domain_lock(txn, domain, &intake->domain) && sweep_a_little(intake))
        intake->indexer = mp_indexer_new(txn->db, intake->domain.id, txn->err);
    intake->first_seq = intake->domain.next_seq;
    return intake->indexer != NULL;
}

bool mp_intake_close(mp_intake *intake, bool ok)
{
    mp_txn *txn = intake->txn;
    if (ok && intake->indexer)
        ok = mp_indexer_flush(intake->indexer, txn->err) && mp_domain_save(txn, &intake->domain);
    mp_indexer_free(intake->indexer);
    return ok;
}

bool mp_intake_make_way(mp_intake *intake, const json_t *memory, const char *writer)
{
    /* clang-format off */
    static const char sql[] =
        "SELECT seq FROM memory m WHERE domain_id = $1 AND seq IN ("
        " SELECT seq FROM memory WHERE id IN ($2, $3) AND domain_id = $1"
        " UNION ALL SELECT seq FROM memory WHERE domain_id = $1 AND ref = $4 AND writer = $5"
        " UNION ALL SELECT seq FROM memory"
        "  WHERE domain_id = $1 AND fingerprint = $6 AND superseded_by IS NULL)"
        " AND NOT " MP_UNEXPIRED("m", "$7", "$8");
    /* clang-format on */
    mp_txn *txn = intake->txn;
    const char *name = mp_json_text(memory, "domain");
    mp_id id = mp_row_id(memory);
    mp_id fingerprint = {{0}};
    if (!intake->domain.has_expired)
        return true;
    if (mp_row_is_fact(memory) && !mp_row_fingerprint(memory, &fingerprint, txn->err))
        return false;
    mp_id stand_in = mp_row_stand_in(id, name ? name : "");
    mp_buf seqs = {0};
    bool ok =
        mp_row_list_seqs(txn,
                         MP_SQL(sql, mp_int(intake->domain.id), mp_blob(&id, sizeof id),
                                mp_blob(&stand_in, sizeof id), mp_text(mp_json_text(memory, "ref")),
                                mp_text(writer), mp_blob(&fingerprint, sizeof fingerprint),
                                MP_EXPIRY(txn)),
                         &seqs) &&
        mp_remove_rows(txn, &intake->domain, MP_ITEMS(int64_t, seqs), MP_LENGTH(int64_t, seqs));
    mp_buf_free(&seqs);
    return ok;
}

/* `content` is NULL if the query does not select one to compare with it. */
static bool find(const mp_intake *intake, mp_sql query, const json_t *content, mp_repeat *repeat)
{
    mp_rows rows = mp_db_query(intake->txn->db, query, intake->txn->err);
    const mp_value *row = rows.column;
    if (mp_rows_next(&rows) && row[1].size == sizeof repeat->id) {
        repeat->key = (mp_row_key){intake->domain.id, row[0].number};
        memcpy(&repeat->id, row[1].data, sizeof repeat->id);
        repeat->has_other_content =
            content && (row[2].type != MP_TEXT || !mp_json_is(content, row[2].data));
    }
    return mp_rows_end(&rows);
}

bool mp_intake_find_repeat(const mp_intake *intake, mp_incoming *incoming, mp_repeat *repeat)
{
    const json_t *memory = incoming->memory;
    const char *ref = mp_json_text(memory, "ref");
    *repeat = (mp_repeat){0};
    if (ref)
        return find(intake, BY_REF(intake, ref, incoming->writer),
                    json_object_get(memory, "content"), repeat);
    if (!mp_row_is_fact(memory))
        return true;
    return mp_row_fingerprint(memory, &incoming->fingerprint, intake->txn->err) &&
           (mp_memory_is_superseded(memory) ||
            find(intake, BY_TEXT(intake, &incoming->fingerprint), NULL, repeat));
}

void mp_intake_expect_repeat(const mp_intake *intake, const json_t *memory, const char *writer)
{
    const char *ref = mp_json_text(memory, "ref");
    mp_error ignored;
    mp_id fingerprint;
    if (ref)
        mp_db_expect(intake->txn->db, BY_REF(intake, ref, writer));
    else if (mp_row_is_fact(memory) && mp_row_fingerprint(memory, &fingerprint, &ignored))
        mp_db_expect(intake->txn->db, BY_TEXT(intake, &fingerprint));
}

bool mp_intake_say_again(const mp_intake *intake, mp_row_key key, const json_t *memory,
                         mp_time when)
{
    static const char redate[] = "UPDATE memory SET updated_at = $3 WHERE domain_id = $1"
                                 " AND seq = $2 AND coalesce(updated_at, timestamp) < $3";
    static const char prolong[] = "UPDATE memory SET expires_at = nullif($3, $4)"
                                  " WHERE domain_id = $1 AND seq = $2 AND expires_at + 0 < $3";
    static const char promote[] =
        "UPDATE memory SET is_standing = 1 WHERE domain_id = $1 AND seq = $2";
    mp_txn *txn = intake->txn;
    mp_value domain = mp_int(key.domain_id);
    mp_value expiry = mp_int(mp_expiry_of(txn->task, memory));
    return !intake->indexer ||
           (mp_db_run(txn->db, MP_SQL(redate, domain, mp_int(key.seq), mp_int(when)), txn->err) &&
            mp_db_run(txn->db, MP_SQL(prolong, domain, mp_int(key.seq), expiry, mp_int(MP_NEVER)),
                      txn->err) &&
            (!mp_json_flag(memory, "standing") ||
             mp_db_run(txn->db, MP_SQL(promote, domain, mp_int(key.seq)), txn->err)));
}

static bool has_most_memories(const mp_intake *intake)
{
    int64_t most = intake->txn->task->target->max_memories;
    return most && intake->domain.memories >= most;
}

bool mp_intake_has_room(const mp_intake *intake, const json_t *memory)
{
    return !has_most_memories(intake) &&
           mp_domain_can_grow(intake->txn, &intake->domain, mp_row_size(memory));
}

bool mp_intake_check_room(const mp_intake *intake, const json_t *memory)
{
    if (has_most_memories(intake))
        return mp_fail(intake->txn->err, MP_LIMIT_REACHED,
                       "this domain is at its limit of %" PRId64
                       " memories; forget some, or raise `max_memories`",
                       intake->txn->task->target->max_memories);
    return mp_domain_check_growth(intake->txn, &intake->domain, mp_row_size(memory));
}

static void count_in(mp_intake *intake, const json_t *memory)
{
    intake->domain.memories++;
    intake->domain.unsaved_bytes += mp_row_size(memory);
}

static mp_domain domain_for(const mp_intake *intake, const mp_incoming *incoming)
{
    mp_domain as_writer = intake->domain;
    as_writer.writer = incoming->writer;
    return as_writer;
}

/* For a row that has just been inserted. */
static bool index_row(mp_intake *intake, mp_incoming *incoming, const mp_document *document)
{
    incoming->key = (mp_row_key){intake->domain.id, intake->domain.next_seq++};
    count_in(intake, incoming->memory);
    return mp_links_add(intake->txn, incoming->key, document->concepts) &&
           mp_indexer_add(intake->indexer, document, intake->txn->err);
}

bool mp_intake_add(mp_intake *intake, mp_incoming *incoming)
{
    if (!intake->indexer) {
        count_in(intake, incoming->memory);
        return true;
    }
    const mp_id *fingerprint = mp_row_is_fact(incoming->memory) ? &incoming->fingerprint : NULL;
    mp_domain domain = domain_for(intake, incoming);
    mp_document document;
    return mp_row_insert(intake->txn, &domain, incoming->id, fingerprint, incoming->memory,
                         &document) &&
           index_row(intake, incoming, &document);
}

bool mp_intake_try_add(mp_intake *intake, mp_incoming *incoming)
{
    if (!json_object_get(incoming->memory, "ref") || !mp_intake_has_room(intake, incoming->memory))
        return true;
    mp_domain domain = domain_for(intake, incoming);
    mp_document document;
    bool is_stored = false;
    return mp_row_insert_if_new(intake->txn, &domain, incoming->id, incoming->memory, &document,
                                &is_stored) &&
           (!is_stored || index_row(intake, incoming, &document));
}

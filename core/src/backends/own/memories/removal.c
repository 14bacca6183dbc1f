#include "backends/own/memories/removal.h"

#include "backends/own/facts/source.h"
#include "backends/own/learning/rating.h"
#include "backends/own/memories/traces.h"
#include "backends/own/rows/history.h"
#include "base/array.h"
#include "search/vectors/vector_table.h"

static bool delete_row(mp_removal *removal, mp_row_key key, const json_t *memory)
{
    static const char sql[] = "DELETE FROM memory WHERE domain_id = $1 AND seq = $2";
    mp_txn *txn = removal->txn;
    mp_document document = mp_row_document(key.seq, memory);
    if (!removal->indexer)
        removal->indexer = mp_indexer_new(txn->db, key.domain_id, txn->err);
    removal->domain->memories--;
    removal->domain->unsaved_bytes -= mp_row_size(memory);
    removal->chars += strlen(document.content);
    return removal->indexer && mp_db_may_continue(txn->db, txn->err) &&
           mp_indexer_remove(removal->indexer, &document, txn->err) &&
           (!document.concepts || mp_links_remove(txn, key)) &&
           mp_vectors_remove(txn->db, key.domain_id, key.seq, txn->err) &&
           (!removal->domain->is_rated || mp_ratings_drop(txn, key)) &&
           mp_db_run(txn->db, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq)), txn->err);
}

/* For mp_removal_end() to follow. */
static bool note_gone(mp_removal *removal, mp_row_key key, const json_t *memory)
{
    if (mp_memory_is_document(memory) || mp_memory_is_hidden(memory))
        return true;
    if (!removal->gone)
        removal->gone = json_array();
    return mp_json_push(removal->gone, json_pack("{s:I,s:O}", "seq", (json_int_t)key.seq, "memory",
                                                 (json_t *)memory)) ||
           mp_no_memory(removal->txn->err);
}

static bool forget(mp_removal *removal, mp_row_key key, const json_t *memory)
{
    return delete_row(removal, key, memory) && note_gone(removal, key, memory) &&
           mp_history_list_replaced(removal->txn, removal->domain, memory, &removal->versions);
}

/* A fact that goes with its chat leaves its earlier versions, which rest on other chats. */
static bool drop_with_chat(mp_removal *removal, mp_row_key key, const json_t *fact)
{
    return delete_row(removal, key, fact) && note_gone(removal, key, fact) &&
           mp_history_step_aside(removal->txn, key.domain_id, fact);
}

bool mp_removal_add(mp_removal *removal, mp_row_key key, const json_t *memory)
{
    mp_txn *txn = removal->txn;
    if (mp_row_is_expired(txn->task, memory) && mp_memory_is_turn(memory) &&
        !mp_memory_is_assistants(memory)) {
        mp_id id = mp_row_id(memory);
        mp_buf_add(&removal->expired, &id, sizeof id);
    }
    if (mp_row_is_expired(txn->task, memory))
        return delete_row(removal, key, memory) &&
               (!mp_memory_is_fact(memory) || mp_sources_drop(txn, key)) &&
               mp_history_step_aside(txn, key.domain_id, memory);
    bool goes_with_chat =
        json_object_get(memory, "source") && json_object_get(txn->task->args, "thread");
    if (!goes_with_chat)
        return forget(removal, key, memory);
    /* Its successor may have gone in this removal, which an expected row does not show. */
    mp_db_forget_expected(txn->db);
    json_t *fact = mp_row_load(txn, key);
    bool ok = fact && drop_with_chat(removal, key, fact);
    json_decref(fact);
    return ok;
}

/* One that was also named has gone already. */
static bool remove_if_there(mp_removal *removal, mp_row_key key,
                            bool (*how)(mp_removal *, mp_row_key, const json_t *))
{
    bool ok = true;
    json_t *memory = mp_row_load_if_there(removal->txn, key, &ok);
    ok = ok && (!memory || how(removal, key, memory));
    json_decref(memory);
    return ok;
}

static bool drop_orphans(mp_removal *removal)
{
    mp_buf orphans = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(removal->gone); i++) {
        const json_t *memory = json_object_get(json_array_get(removal->gone, i), "memory");
        ok = !mp_memory_is_turn(memory) || mp_memory_is_assistants(memory) ||
             mp_sources_unlink(removal->txn, removal->domain->id, mp_row_id(memory), &orphans);
    }
    for (size_t i = 0; ok && i < MP_LENGTH(int64_t, orphans); i++)
        ok = remove_if_there(removal,
                             (mp_row_key){removal->domain->id, MP_ITEMS(int64_t, orphans)[i]},
                             drop_with_chat);
    mp_buf_free(&orphans);
    return ok;
}

static bool erase_traces(const mp_removal *removal, bool has_sources)
{
    static const char sql[] = "SELECT 1 FROM memory WHERE domain_id = $1 AND speaker IS NOT NULL"
                              " AND is_document = 0 ORDER BY timestamp LIMIT 1";
    mp_txn *txn = removal->txn;
    const mp_domain *domain = removal->domain;
    int64_t has_turns = 0;
    bool ok = mp_db_int(txn->db, MP_SQL(sql, mp_int(domain->id)), &has_turns, txn->err);
    for (size_t i = 0; ok && i < json_array_size(removal->gone); i++) {
        const json_t *fact = json_object_get(json_array_get(removal->gone, i), "memory");
        mp_row_key key = {domain->id, mp_json_int(json_array_get(removal->gone, i), "seq")};
        if (mp_memory_is_fact(fact))
            ok = (!has_sources || (mp_traces_erase_quotes(txn, domain, key.seq, fact) &&
                                   mp_sources_drop(txn, key))) &&
                 (!has_turns || mp_traces_erase_echoes(txn, domain, fact));
    }
    return ok;
}

bool mp_removal_end(mp_removal *removal, bool ok)
{
    mp_txn *txn = removal->txn;
    bool has_sources = false;
    mp_db_forget_expected(txn->db);
    for (size_t i = 0; ok && i < MP_LENGTH(mp_row_key, removal->versions); i++)
        ok = remove_if_there(removal, MP_ITEMS(mp_row_key, removal->versions)[i], forget);
    ok = ok && (!removal->expired.failed || mp_no_memory(txn->err));
    if (ok && (removal->gone || removal->expired.size))
        ok = mp_sources_exist(txn, removal->domain->id, &has_sources) &&
             (!has_sources || drop_orphans(removal));
    for (size_t i = 0; ok && has_sources && i < MP_LENGTH(mp_id, removal->expired); i++)
        ok = mp_sources_prune(txn, removal->domain->id, MP_ITEMS(mp_id, removal->expired)[i], "");
    if (ok && removal->indexer)
        ok = mp_indexer_flush(removal->indexer, txn->err) && mp_domain_save(txn, removal->domain);
    ok = ok && (!removal->gone || erase_traces(removal, has_sources));
    mp_indexer_free(removal->indexer);
    mp_buf_free(&removal->versions);
    mp_buf_free(&removal->expired);
    json_decref(removal->gone);
    return ok;
}

/* Stops early past `most_chars`, and sets `*done` to how many went. */
static bool remove_some(mp_txn *txn, mp_domain *domain, const int64_t *seqs, size_t count,
                        size_t most_chars, size_t *done)
{
    mp_removal removal = {txn, .domain = domain};
    bool ok = true;
    for (*done = 0; ok && *done < count && removal.chars < most_chars; ++*done) {
        mp_row_key key = {domain->id, seqs[*done]};
        mp_row_expect_some(txn, domain->id, seqs, count, *done);
        json_t *memory = mp_row_load(txn, key);
        ok = memory && mp_removal_add(&removal, key, memory);
        json_decref(memory);
    }
    return mp_removal_end(&removal, ok);
}

bool mp_remove_rows(mp_txn *txn, mp_domain *domain, const int64_t *seqs, size_t count)
{
    size_t done = 0;
    return remove_some(txn, domain, seqs, count, SIZE_MAX, &done);
}

bool mp_remove_expired(mp_txn *txn, mp_domain *domain, size_t most)
{
    static const char sql[] = MP_EXPIRED_IN("$1", "$2", "$3") " LIMIT $4";
    mp_buf seqs = {0};
    size_t done = 0;
    bool ok = mp_row_list_seqs(
        txn, MP_SQL(sql, mp_int(domain->id), MP_EXPIRY(txn), mp_int((int64_t)most + 1)), &seqs);
    size_t count = MP_LENGTH(int64_t, seqs);
    ok = ok && remove_some(txn, domain, MP_ITEMS(int64_t, seqs), count < most ? count : most,
                           MP_REMOVAL_CHARS, &done);
    domain->has_expired = done < count;
    mp_buf_free(&seqs);
    return ok;
}

/* `reindex`: brings what is derived from the memories back in line with them. Every step commits
 * what it did, and does only what is still needed, so a second run goes on from the first. */
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "backends/own/learning/links.h"
#include "backends/own/memories/memories.h"
#include "backends/own/transaction/locks.h"

static int64_t current_domain(const mp_embedding *embedding)
{
    return embedding->scope.ids[embedding->position];
}

static bool has_domain(const mp_embedding *embedding)
{
    return embedding->position < embedding->scope.count;
}

static json_t *flag_if(bool ok, bool value)
{
    return ok ? json_boolean(value) : NULL;
}

static mp_step finish(mp_task *task)
{
    const mp_embedding *embedding = task->embedding;
    return mp_task_finish(task,
                          json_pack("{s:I,s:I,s:I}", "rebuilt", (json_int_t)embedding->rebuilt,
                                    "embedded", (json_int_t)embedding->embedded, "refused",
                                    (json_int_t)embedding->refused));
}

static json_t *drop_some(mp_txn *txn)
{
    int64_t id = current_domain(txn->task->embedding);
    mp_space space;
    int64_t missing = 0;
    bool done = false;
    mp_domain named = {.is_own = true};
    if (txn->task->domain && !mp_domain_find(txn, txn->task->domain, MP_TO_READ, &named))
        return NULL;
    /* In a room, the other models are the other members'. */
    if (!named.is_own)
        return json_true();
    bool ok = mp_lock_for_upkeep(txn, &id, 1) &&
              mp_embed_count_missing(txn, id, &space, &missing) &&
              mp_vectors_purge(txn->db, space.domain_id, space.id, &done, txn->err);
    return flag_if(ok, done);
}

/* Last of all, so that a run that fails leaves the old model's vectors usable. A client that only
 * took up the store's model has not chosen it over the others. */
static mp_step drop_other_models(mp_task *task)
{
    if (!has_domain(task->embedding) || !task->target->embedder)
        return finish(task);
    mp_step step = mp_own_transact(task, MP_WRITING, drop_some);
    if (step != MP_STEP_DONE)
        return step;
    task->embedding->position += json_is_true(task->result);
    return MP_STEP_MORE;
}

static mp_step after_fill(mp_task *task, bool succeeded)
{
    task->embedding->position = 0;
    task->resume = drop_other_models;
    return succeeded ? MP_STEP_MORE : MP_STEP_FAILED;
}

/* A name has one space in a domain, so the vectors of the model that had it must go first. */
static bool drop_swapped(mp_txn *txn, mp_space *space)
{
    mp_domain named = {.is_own = true};
    if (txn->task->domain && !mp_domain_find(txn, txn->task->domain, MP_TO_READ, &named))
        return false;
    if (!named.is_own)
        return mp_fail(txn->err, MP_FORBIDDEN,
                       "the room's vectors are from another model of the same name; give `model` "
                       "another name, or have the room's owner run `reindex`");
    return mp_space_purge(txn->db, space, txn->err);
}

/* Gives the number of vectors that the domain then lacks, or false if it must be run again. */
static json_t *review(mp_txn *txn)
{
    int64_t id = current_domain(txn->task->embedding);
    mp_space space;
    int64_t missing = 0;
    if (!mp_lock_for_upkeep(txn, &id, 1) || !mp_embed_count_missing(txn, id, &space, &missing))
        return NULL;
    if (space.maker == MP_OTHER_MODEL)
        return txn->task->target->embedder ? flag_if(drop_swapped(txn, &space), false)
                                           : mp_own_made(txn, json_integer(0));
    int64_t *reviewed = &txn->task->embedding->reviewed;
    if (!mp_embed_review_sentences(txn, &space, reviewed))
        return NULL;
    if (*reviewed != INT64_MAX)
        return json_false();
    bool ok = (!space.id || (mp_space_review(txn->db, &space, txn->err) &&
                             mp_embed_enqueue_passages(txn, &space))) &&
              mp_embed_count_missing(txn, id, &space, &missing);
    return ok ? mp_own_made(txn, json_integer(missing)) : NULL;
}

static mp_step review_vectors(mp_task *task)
{
    if (!has_domain(task->embedding))
        return mp_embed_fill(task, MP_FILL_ALL, 0, after_fill);
    mp_step step = mp_own_transact(task, MP_WRITING, review);
    if (step != MP_STEP_DONE)
        return step;
    task->embedding->missing += json_integer_value(task->result);
    task->embedding->position += json_is_integer(task->result);
    if (json_is_integer(task->result))
        task->embedding->reviewed = -1;
    return MP_STEP_MORE;
}

static mp_step after_verifying(mp_task *task, bool succeeded)
{
    task->embedding->position = 0;
    task->embedding->reviewed = -1;
    task->resume = review_vectors;
    return succeeded ? MP_STEP_MORE : MP_STEP_FAILED;
}

static mp_step after_probe(mp_task *task, bool succeeded)
{
    return succeeded ? mp_embed_fill(task, MP_FILL_NONE, 0, after_verifying) : MP_STEP_FAILED;
}

static json_t *load_with(mp_txn *txn, bool (*load)(mp_txn *, mp_scope *))
{
    mp_embedding *embedding = txn->task->embedding;
    free(embedding->scope.ids);
    embedding->scope = (mp_scope){0};
    embedding->position = 0;
    return flag_if(load(txn, &embedding->scope), true);
}

/* Never the scope for upkeep: another account's text is not this embedder's to see. */
static json_t *load_own_scope(mp_txn *txn)
{
    return load_with(txn, mp_scope_load);
}

static json_t *load_whole_scope(mp_txn *txn)
{
    return load_with(txn, mp_scope_load_for_upkeep);
}

static mp_step probe(mp_task *task, bool has_model)
{
    return has_model ? mp_embed_probe(task, task->time_left_ms * 3 / 4, after_probe)
                     : MP_STEP_FAILED;
}

static mp_step start_on_vectors(mp_task *task)
{
    mp_step step = mp_embed_choose(task);
    if (step == MP_STEP_DONE && !mp_embedder_of(task))
        return finish(task);
    if (step == MP_STEP_DONE)
        step = mp_own_transact(task, MP_READING, load_own_scope);
    return step == MP_STEP_DONE ? mp_embed_prepare(task, probe) : step;
}

static bool index_page(mp_txn *txn, mp_indexer *indexer, const mp_row_page *page)
{
    int64_t bytes = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < page->count; i++) {
        mp_row_key key = {page->domain_id, page->seqs[i]};
        json_t *memory = mp_row_load(txn, key);
        mp_document document = mp_row_document(key.seq, memory);
        ok = memory && mp_indexer_add(indexer, &document, txn->err) &&
             mp_links_add(txn, key, document.concepts);
        bytes += mp_row_size(memory);
        json_decref(memory);
    }
    return ok && mp_domain_add_bytes(txn, page->domain_id, bytes);
}

static bool index_batch(mp_txn *txn, mp_row_page *page, bool *done)
{
    enum { PAGES = 16 };
    mp_indexer *indexer = mp_indexer_new(txn->db, page->domain_id, txn->err);
    bool ok = indexer != NULL;
    for (int i = 0; ok && !*done && i < PAGES; i++) {
        ok = mp_row_next_page(txn, page) && index_page(txn, indexer, page);
        *done = !page->count;
    }
    ok = ok && mp_indexer_flush(indexer, txn->err);
    mp_indexer_free(indexer);
    return ok;
}

/* Ratings are not derived from anything, so they stay while their memories do. */
static bool clear_links(mp_txn *txn, int64_t domain_id)
{
    static const char *const statements[] = {
        "DELETE FROM concept WHERE domain_id = $1",
        "DELETE FROM edge WHERE domain_id = $1",
        "DELETE FROM edge_moment WHERE domain_id = $1",
        ("DELETE FROM rating WHERE domain_id = $1"
         " AND (seq NOT IN (SELECT seq FROM memory WHERE domain_id = $1)"
         " OR partner NOT IN (SELECT seq FROM memory WHERE domain_id = $1))"),
    };
    bool ok = true;
    for (size_t i = 0; ok && i < MP_COUNT(statements); i++)
        ok = mp_db_run(txn->db, MP_SQL(statements[i], mp_int(domain_id)), txn->err);
    return ok;
}

/* In one transaction, so that no search and no write meets half an index. */
static json_t *rebuild(mp_txn *txn)
{
    static const char sql[] = "UPDATE domain SET generation = generation + 1, bytes = 0,"
                              " memories = (SELECT count(*) FROM memory WHERE domain_id = $1)"
                              " WHERE id = $1 AND name IS NOT NULL RETURNING 1";
    int64_t id = current_domain(txn->task->embedding);
    int64_t exists = 0;
    mp_row_page page = {.domain_id = id};
    bool ok = mp_lock_for_upkeep(txn, &id, 1) &&
              mp_db_int(txn->db, MP_SQL(sql, mp_int(id)), &exists, txn->err) &&
              (!exists || clear_links(txn, id));
    for (bool done = !exists; ok && !done;)
        ok = mp_index_purge(txn->db, id, &done, txn->err);
    for (bool done = !exists; ok && !done;)
        ok = index_batch(txn, &page, &done);
    return flag_if(ok, exists);
}

static json_t *audit(mp_txn *txn)
{
    bool agrees = false;
    bool ok = mp_own_audit_domain(txn, current_domain(txn->task->embedding), &agrees);
    return flag_if(ok, agrees);
}

static mp_step audit_words(mp_task *task);

static mp_step next_domain(mp_task *task)
{
    mp_embedding *embedding = task->embedding;
    embedding->position++;
    mp_task_report(task, "indexing", (int64_t)embedding->position, (int64_t)embedding->scope.count);
    task->resume = audit_words;
    return MP_STEP_MORE;
}

static mp_step rebuild_words(mp_task *task)
{
    mp_step step = mp_own_transact(task, MP_WRITING, rebuild);
    if (step != MP_STEP_DONE)
        return step;
    task->embedding->rebuilt += json_is_true(task->result);
    return next_domain(task);
}

static mp_step audit_words(mp_task *task)
{
    if (!has_domain(task->embedding)) {
        task->resume = start_on_vectors;
        return MP_STEP_MORE;
    }
    mp_step step = mp_own_transact(task, MP_READING, audit);
    if (step != MP_STEP_DONE)
        return step;
    if (json_is_true(task->result))
        return next_domain(task);
    task->resume = rebuild_words;
    return MP_STEP_MORE;
}

/* Damage is not for `reindex` to mend, and it must not seem to have done so. One domain's meets
 * only its own. */
static mp_step verify_file(mp_task *task)
{
    mp_db *db = task->domain || !task->link->driver->verify ? NULL : task->link->db;
    if (db && !db->driver->verify(db, task->err))
        return task->err->code == MP_STORE_BUSY ? MP_STEP_RETRY : MP_STEP_FAILED;
    return MP_STEP_DONE;
}

mp_step mp_own_reindex(mp_task *task)
{
    if (!mp_embed_begin(task))
        return MP_STEP_FAILED;
    mp_step step = mp_own_transact(task, MP_READING, load_whole_scope);
    step = step == MP_STEP_DONE ? verify_file(task) : step;
    if (step != MP_STEP_DONE)
        return step;
    task->resume = audit_words;
    return MP_STEP_MORE;
}

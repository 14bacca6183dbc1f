/* Gives vectors to memories that lack them: gather a batch, ask, store, and again. Each batch is
 * read afresh, so a memory that is forgotten meanwhile is not sent. */
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "backends/own/rows/find.h"
#include "backends/own/transaction/locks.h"
#include "base/array.h"

/* With the probe, a request holds 32 texts at most, which is some servers' limit. */
enum { WIDEST = 31, MOST_SAMPLES = WIDEST / 2, BACKLOG_WIDTH = 16, STRIKES_TO_REFUSE = 2 };

/* A local model's threads stand idle between batches. */
enum { WIDEST_LOCAL = 128 };

/* The result of an update or a put is the memory, which tells both its id and its domain. */
static const json_t *written(const mp_task *task, const json_t *source, size_t index)
{
    if (task->op == MP_OP_UPDATE || task->op == MP_OP_PUT)
        return index ? NULL : task->result;
    return json_array_get(json_object_get(source, "items"), index);
}

json_t *mp_embed_keep_result(const mp_txn *txn)
{
    return txn->task->result ? json_incref(txn->task->result) : json_null();
}

bool mp_embed_count_missing(mp_txn *txn, int64_t domain_id, mp_space *space, int64_t *missing)
{
    static const char sql[] = "SELECT c.memories FROM collection c JOIN domain d ON d.id = $1"
                              " WHERE c.domain_id = $1 AND d.name IS NOT NULL";
    mp_model model = mp_embed_model(txn->task);
    int64_t memories = 0;
    bool ok = mp_db_may_continue(txn->db, txn->err) &&
              mp_db_int(txn->db, MP_SQL(sql, mp_int(domain_id)), &memories, txn->err) &&
              mp_space_look_up(txn->db, domain_id, &model, space, txn->err);
    int64_t covered = ok && space->maker == MP_SAME_MODEL ? space->covered : 0;
    *missing = ok && memories > covered ? memories - covered : 0;
    return ok;
}

json_t *mp_embed_memory_text(const mp_task *task, const json_t *memory)
{
    return mp_embed_text(task->embedding->embedder->document_prefix,
                         mp_json_text(memory, "speaker"), mp_json_text(memory, "content"),
                         task->embedding->failures);
}

static size_t batch_size(const mp_embedding *embedding)
{
    return MP_LENGTH(mp_batch_member, embedding->batch) + MP_LENGTH(mp_sample, embedding->samples);
}

static bool add_to_batch(mp_txn *txn, mp_row_key key, json_t *texts)
{
    mp_embedding *embedding = txn->task->embedding;
    json_t *memory = mp_row_load(txn, key);
    if (!memory)
        return false;
    mp_batch_member added = {key, mp_embed_digest(memory), MP_WHOLE_MEMORY,
                             mp_memory_is_long(memory), 0};
    bool ok = mp_json_push(texts, mp_embed_memory_text(txn->task, memory)) &&
              mp_embed_add_sentences(txn->task, memory, texts, &added.sentences);
    mp_buf_add(&embedding->batch, &added, sizeof added);
    json_decref(memory);
    return (ok && !embedding->batch.failed) || mp_no_memory(txn->err);
}

static bool gather_written(mp_txn *txn, json_t *texts)
{
    mp_task *task = txn->task;
    mp_embedding *embedding = task->embedding;
    mp_model model = mp_embed_model(task);
    for (size_t i = embedding->position;
         written(task, task->result, i) && batch_size(embedding) < embedding->width; i++) {
        mp_id id = mp_row_id(written(task, task->result, i));
        mp_row_key key = {0};
        mp_space space = {0};
        bool is_done = true;
        const json_t *given = written(task, task->args, i);
        if (!mp_memory_is_hidden(given) &&
            !mp_row_find(txn, mp_json_text(given, "domain"), id, &key))
            return false;
        if (key.domain_id && !mp_space_look_up(txn->db, key.domain_id, &model, &space, txn->err))
            return false;
        if (space.maker == MP_UNVERIFIED)
            return batch_size(embedding) || mp_embed_sample(txn, &space, texts);
        if (key.domain_id && space.maker == MP_SAME_MODEL &&
            !mp_space_covers(txn->db, &space, key.seq, &is_done, txn->err))
            return false;
        if (is_done ? space.id && mp_memory_is_long(given) &&
                          !mp_embed_gather_passages(txn, &space, key.seq, key.seq, texts)
                    : !add_to_batch(txn, key, texts))
            return false;
        embedding->position += !batch_size(embedding);
    }
    return true;
}

/* A write's scope is the domain of its first memory. */
static bool load_scope(mp_txn *txn)
{
    mp_embedding *embedding = txn->task->embedding;
    mp_task scoped = *txn->task;
    if (mp_task_adds_text(&scoped))
        scoped.domain = mp_json_text(written(&scoped, scoped.args, 0), "domain");
    /* A named one is looked up each time, since a room's member may have been removed. */
    if (embedding->scope.ids && !scoped.domain)
        return true;
    free(embedding->scope.ids);
    return mp_scope_load(&(mp_txn){.task = &scoped, .db = txn->db, .err = txn->err},
                         &embedding->scope);
}

static bool gather_scope(mp_txn *txn, json_t *texts)
{
    mp_embedding *embedding = txn->task->embedding;
    mp_buf seqs = {0};
    bool ok = load_scope(txn);
    for (size_t i = embedding->position;
         ok && i < embedding->scope.count && batch_size(embedding) < embedding->width; i++) {
        mp_space space = {0};
        int64_t missing = 0;
        mp_buf_truncate(&seqs, 0);
        ok = mp_embed_count_missing(txn, embedding->scope.ids[i], &space, &missing);
        if (ok && space.maker == MP_UNVERIFIED && missing) {
            if (embedding->batch.size || batch_size(embedding) == MOST_SAMPLES)
                break;
            ok = mp_embed_sample(txn, &space, texts);
        }
        bool takes_memories = embedding->fill != MP_FILL_NONE && !embedding->samples.size &&
                              space.maker == MP_SAME_MODEL;
        size_t most = takes_memories ? embedding->width - batch_size(embedding) : 0;
        most = missing < (int64_t)most ? (size_t)missing : most;
        ok = ok && (!most || mp_space_find_gaps(txn->db, &space, most, &seqs, txn->err));
        for (size_t k = 0; ok && k < MP_LENGTH(int64_t, seqs); k++)
            ok =
                add_to_batch(txn, (mp_row_key){space.domain_id, MP_ITEMS(int64_t, seqs)[k]}, texts);
        if (ok && takes_memories && space.id)
            ok = mp_embed_gather_passages(txn, &space, 0, INT64_MAX, texts);
        embedding->position += ok && !batch_size(embedding);
    }
    mp_buf_free(&seqs);
    return ok;
}

/* Leaves the batch's texts as the task's `state`. */
static json_t *gather(mp_txn *txn)
{
    mp_task *task = txn->task;
    mp_buf_truncate(&task->embedding->batch, 0);
    mp_buf_truncate(&task->embedding->samples, 0);
    mp_buf_truncate(&task->embedding->sampled_vectors, 0);
    json_decref(task->state);
    task->state = mp_own_made(txn, json_array());
    bool ok =
        task->state && (task->embedding->fill == MP_FILL_WRITTEN ? gather_written
                                                                 : gather_scope)(txn, task->state);
    return ok ? mp_embed_keep_result(txn) : NULL;
}

static bool is_unchanged(mp_txn *txn, const mp_batch_member *it, bool *unchanged)
{
    /* The update is a lock, as in mp_domain_lock(). It finds nothing once the memory is gone. */
    static const char sql[] =
        "UPDATE domain SET generation = generation + 1 WHERE id = $1 AND name IS NOT NULL AND"
        " EXISTS (SELECT 1 FROM memory m WHERE m.domain_id = $1 AND m.seq = $2) RETURNING 1";
    int64_t exists = 0;
    if (!mp_db_int(txn->db, MP_SQL(sql, mp_int(it->key.domain_id), mp_int(it->key.seq)), &exists,
                   txn->err))
        return false;
    json_t *memory = exists ? mp_row_load(txn, it->key) : NULL;
    bool ok = memory || !exists;
    mp_id digest = mp_embed_digest(memory);
    *unchanged = memcmp(&digest, &it->digest, sizeof digest) == 0;
    json_decref(memory);
    return ok;
}

static bool lock_batch(mp_txn *txn)
{
    const mp_embedding *embedding = txn->task->embedding;
    const mp_batch_member *members = MP_ITEMS(mp_batch_member, embedding->batch);
    mp_buf ids = {0};
    for (size_t i = 0; i < batch_size(embedding); i++) {
        if (!i || members[i].key.domain_id != members[i - 1].key.domain_id)
            mp_buf_add(&ids, &members[i].key.domain_id, sizeof(int64_t));
    }
    bool ok = (!ids.failed || mp_no_memory(txn->err)) &&
              mp_lock_for_upkeep(txn, MP_ITEMS(int64_t, ids), MP_LENGTH(int64_t, ids));
    mp_buf_free(&ids);
    return ok;
}

static json_t *store(mp_txn *txn)
{
    const mp_embedding *embedding = txn->task->embedding;
    mp_model model = mp_embed_model(txn->task);
    if (!lock_batch(txn))
        return NULL;
    for (size_t i = 0, text = 0; i < batch_size(embedding); i++) {
        const mp_batch_member *it = &MP_ITEMS(mp_batch_member, embedding->batch)[i];
        const int8_t *vector = embedding->failures == STRIKES_TO_REFUSE
                                   ? NULL
                                   : MP_ITEMS(int8_t, embedding->vectors) + text * model.dimensions;
        text += 1 + it->sentences;
        bool unchanged = false;
        if (!is_unchanged(txn, it, &unchanged) ||
            (unchanged && !mp_embed_store(txn, &model, it, vector)))
            return NULL;
    }
    return mp_embed_remember(txn) ? mp_embed_keep_result(txn) : NULL;
}

static int64_t time_left_ms(const mp_task *task)
{
    if (mp_embed_is_thorough(task))
        return task->time_left_ms * 3 / 4;
    return (task->embedding->until - mp_time_monotonic()) / MP_MILLISECOND;
}

static mp_step end(mp_task *task, bool succeeded)
{
    if (task->embedding->fill == MP_FILL_BACKLOG && succeeded)
        mp_embed_health(task)->backlog_rests_until = 0;
    return task->embedding->after_fill(task, succeeded);
}

/* A transaction that did not commit. A backlog is not worth waiting for. */
static mp_step held_up(mp_task *task, mp_step step)
{
    bool runs_again = step != MP_STEP_FAILED && task->embedding->fill != MP_FILL_BACKLOG;
    return runs_again || task->err->code == MP_CANCELLED ? step : end(task, false);
}

/* What a local model has left undone is for the host's follow-up. */
static mp_step run_out_of_time(mp_task *task, bool succeeded)
{
    mp_embedding *embedding = task->embedding;
    embedding->is_loading = embedding->embedder->local != NULL;
    task->wants_catch_up = embedding->is_loading && !mp_embed_is_thorough(task);
    return embedding->is_loading && embedding->fill == MP_FILL_BACKLOG
               ? embedding->after_fill(task, succeeded)
               : end(task, succeeded);
}

static mp_step embedder_failed(mp_task *task)
{
    mp_embedder_health *health = mp_embed_health(task);
    if (task->embedding->embedder->local && task->err->code == MP_TIMEOUT)
        return run_out_of_time(task, false);
    mp_embed_warn(task);
    if (task->embedding->fill != MP_FILL_BACKLOG || task->embedding->samples.size) {
        health->rests_until = mp_embed_rest_until(task);
    } else {
        health->backlog_rests_until = mp_embed_rest_until(task);
        unsigned halvings = health->backlog_halvings;
        if (task->err->code == MP_TIMEOUT && BACKLOG_WIDTH >> halvings > 1)
            health->backlog_halvings = halvings + 1;
    }
    return end(task, false);
}

static mp_step next_batch(mp_task *task);

static void widen(mp_embedding *embedding)
{
    size_t widest = embedding->fill == MP_FILL_BACKLOG ? BACKLOG_WIDTH : WIDEST;
    widest = embedding->fill == MP_FILL_ALL && embedding->embedder->local ? WIDEST_LOCAL : widest;
    embedding->failures = 0;
    embedding->width = 2 * embedding->width < widest ? 2 * embedding->width : widest;
}

/* A store that is locked, or only for reading, leaves the verdicts with the task. */
static mp_step store_verdicts(mp_task *task)
{
    mp_embedding *embedding = task->embedding;
    if (!mp_embed_judge_samples(task, embedding->failures == STRIKES_TO_REFUSE))
        return MP_STEP_FAILED;
    widen(embedding);
    mp_step step = mp_own_transact(task, MP_WRITING, mp_embed_save_verdicts);
    task->embedder_notes->has_no_model_until = 0;
    if (step == MP_STEP_DONE)
        mp_buf_truncate(&embedding->verdicts, 0);
    else if (task->err->code == MP_CANCELLED)
        return MP_STEP_FAILED;
    task->resume = next_batch;
    return mp_embed_is_thorough(task) ? MP_STEP_MORE : next_batch(task);
}

static mp_step store_batch(mp_task *task)
{
    mp_embedding *embedding = task->embedding;
    if (embedding->samples.size)
        return store_verdicts(task);
    task->resume = store_batch;
    mp_step step = mp_own_transact(task, MP_WRITING, store);
    if (step != MP_STEP_DONE)
        return held_up(task, step);
    task->embedder_notes->has_no_model_until = 0;
    bool was_refused = embedding->failures == STRIKES_TO_REFUSE;
    for (size_t i = 0; i < batch_size(embedding); i++)
        *(was_refused ? &embedding->refused : &embedding->embedded) +=
            MP_ITEMS(mp_batch_member, embedding->batch)[i].passage == MP_WHOLE_MEMORY;
    widen(embedding);
    if (embedding->fill == MP_FILL_BACKLOG && !embedding->embedder->local)
        return end(task, true);
    if (embedding->fill != MP_FILL_ALL)
        return next_batch(task);
    int64_t done = embedding->embedded + embedding->refused;
    mp_task_report(task, "embedding", done, done > embedding->missing ? done : embedding->missing);
    task->resume = next_batch;
    return MP_STEP_MORE;
}

/* The embedder works, so the fault is in the batch. Halving finds the text, which is tried once
 * more in a short form, and then marked so that it holds up no other. */
static mp_step after_probe(mp_task *task, bool succeeded)
{
    mp_embedding *embedding = task->embedding;
    if (!succeeded)
        return embedder_failed(task);
    embedding->width = (batch_size(embedding) + 1) / 2;
    if (batch_size(embedding) == 1 && ++embedding->failures == STRIKES_TO_REFUSE)
        return store_batch(task);
    if (!mp_embed_is_thorough(task))
        return next_batch(task);
    task->resume = next_batch;
    return MP_STEP_MORE;
}

static bool may_be_the_texts(const mp_task *task)
{
    switch (task->err->code) {
    case MP_INVALID_ARGUMENT:
    case MP_TOO_LARGE:
    case MP_FORBIDDEN:
    case MP_SERVICE_ERROR:
    case MP_UNREADABLE_ANSWER:
    case MP_NETWORK_ERROR: /* Which is also how a host's function fails. */
        return true;
    case MP_TIMEOUT:
        return mp_embed_is_thorough(task) && batch_size(task->embedding) > 1;
    default:
        return false;
    }
}

static mp_step after_batch(mp_task *task, bool succeeded)
{
    if (succeeded)
        return store_batch(task);
    bool is_slow = !mp_embed_is_thorough(task) && mp_embed_rest_until(task);
    if (is_slow || !may_be_the_texts(task))
        return embedder_failed(task);
    return mp_embed_probe(task, time_left_ms(task), after_probe);
}

static mp_step next_batch(mp_task *task)
{
    mp_embedding *embedding = task->embedding;
    task->resume = next_batch;
    mp_step step = mp_own_transact(task, MP_READING, gather);
    if (step != MP_STEP_DONE)
        return held_up(task, step);
    if (!batch_size(embedding))
        return end(task, true);
    if (!mp_embed_is_thorough(task) && time_left_ms(task) <= 0)
        return run_out_of_time(task, true);
    /* A search cannot go by meaning without the answer, so this gets as long as its query did. */
    if (embedding->samples.size && task->op == MP_OP_SEARCH)
        return mp_embed_ask(task, mp_json_shallow_copy(task->state), task->time_left_ms / 2,
                            after_batch);
    /* Only one call works on the backlog, or all would send the same texts. A success lifts this.
     */
    if (embedding->fill == MP_FILL_BACKLOG)
        mp_embed_health(task)->backlog_rests_until = embedding->until;
    return mp_embed_ask(task, mp_json_shallow_copy(task->state), time_left_ms(task), after_batch);
}

mp_step mp_embed_fill(mp_task *task, mp_fill fill, int64_t limit_ms, mp_embed_then *then)
{
    mp_embedding *embedding = task->embedding;
    const mp_embedder_health *health = mp_embed_health(task);
    int64_t now = mp_time_monotonic();
    if (fill == MP_FILL_BACKLOG && now < health->backlog_rests_until) {
        if (task->op != MP_OP_SEARCH)
            return then(task, true);
        fill = MP_FILL_NONE;
    }
    embedding->fill = fill;
    embedding->after_fill = then;
    embedding->until = now + limit_ms * MP_MILLISECOND;
    embedding->position = 0;
    embedding->failures = 0;
    embedding->width =
        fill == MP_FILL_BACKLOG ? (size_t)BACKLOG_WIDTH >> health->backlog_halvings : WIDEST;
    /* A batch that runs out of time is lost, so it starts small. */
    if (fill == MP_FILL_BACKLOG && embedding->embedder->local)
        embedding->width = 2;
    return next_batch(task);
}

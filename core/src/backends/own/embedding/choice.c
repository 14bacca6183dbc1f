/* Which embedder a task has: its client's, or else the local model that the store last used. */
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "base/hash.h"
#include "encoder/hub/download.h"

bool mp_embed_begin(mp_task *task)
{
    if (!task->embedding && (task->embedding = calloc(1, sizeof *task->embedding)))
        task->embedding->embedder = task->target->embedder;
    return task->embedding || mp_no_memory(task->err);
}

void mp_embedding_free(mp_embedding *embedding)
{
    if (!embedding)
        return;
    mp_download_free(embedding->download);
    json_decref(embedding->stored_settings);
    mp_buf_free(&embedding->folder);
    mp_buf_free(&embedding->encoding.vectors);
    mp_buf_free(&embedding->vectors);
    mp_buf_free(&embedding->batch);
    mp_buf_free(&embedding->query);
    mp_buf_free(&embedding->probe);
    mp_buf_free(&embedding->samples);
    mp_buf_free(&embedding->sampled_vectors);
    mp_buf_free(&embedding->verdicts);
    json_decref(embedding->texts);
    free(embedding->scope.ids);
    free(embedding);
}

static uint64_t hash_text(uint64_t seed, const char *text)
{
    return text ? mp_hash(seed, text, strlen(text) + 1) : seed;
}

void mp_embedder_identify(mp_embedder *embedder, const char *place, const char *key)
{
    uint64_t recipe = hash_text((uint64_t)embedder->dimensions, embedder->document_prefix);
    embedder->recipe = (int64_t)(recipe >> 1);
    embedder->identity = hash_text(hash_text(hash_text(recipe, embedder->model), place), key);
}

/* NULL for a value that is no text. */
static const char *prefix_in(const json_t *settings, const char *key, const char *usual)
{
    const json_t *given = json_object_get(settings, key);
    const char *text = json_string_value(given);
    return !given ? usual : text && strlen(text) == json_string_length(given) ? text : NULL;
}

bool mp_embedder_make_local(mp_embedder *embedder, const json_t *settings)
{
    const char *local = mp_json_text(settings, "local");
    if (!local || (*local != '/' && !mp_hub_is_repository(local)))
        return false;
    const char *name = strrchr(local, '/') + 1;
    /* The E5 models need prefixes, and say so only in prose. */
    bool is_e5 = strstr(name, "e5-") == name || strstr(name, "-e5-");
    *embedder = (mp_embedder){
        .model = name,
        .query_prefix = prefix_in(settings, "query_prefix", is_e5 ? "query: " : ""),
        .document_prefix = prefix_in(settings, "document_prefix", is_e5 ? "passage: " : ""),
        .local = local,
        .settings = settings,
    };
    mp_embedder_identify(embedder, local, NULL);
    return embedder->query_prefix && embedder->document_prefix;
}

bool mp_embed_remember(mp_txn *txn)
{
    /* Neither takes a lock unless it changes something, so that other writers do not wait. */
    static const char put[] =
        "INSERT INTO setting (name, value) SELECT 'embedder', CAST($1 AS TEXT) WHERE NOT EXISTS"
        " (SELECT 1 FROM setting WHERE name = 'embedder' AND value = $1)"
        " ON CONFLICT (name) DO UPDATE SET value = $1";
    static const char drop[] = "DELETE FROM setting WHERE name = 'embedder'";
    const mp_embedder *embedder = mp_embedder_of(txn->task);
    mp_buf text = {0};
    if (!embedder->local)
        return mp_db_run(txn->db, MP_SQL_PLAIN(drop), txn->err);
    mp_json_dump(&text, embedder->settings);
    bool ok = (!text.failed || mp_no_memory(txn->err)) &&
              mp_db_run(txn->db, MP_SQL(put, mp_text(text.data)), txn->err);
    mp_buf_free(&text);
    return ok;
}

static json_t *recall(mp_txn *txn)
{
    static const char sql[] = "SELECT value FROM setting WHERE name = 'embedder'";
    mp_task *task = txn->task;
    mp_error unreadable = {0};
    mp_rows rows = mp_db_query(txn->db, MP_SQL_PLAIN(sql), txn->err);
    json_t *settings = mp_rows_next(&rows) && rows.column[0].type == MP_TEXT
                           ? mp_json_parse(rows.column[0].data, rows.column[0].size, NULL,
                                           MP_INVALID_OPTION, &unreadable)
                           : NULL;
    bool ok = mp_rows_end(&rows) &&
              (unreadable.code != MP_OUT_OF_MEMORY || mp_no_memory(txn->err)) &&
              (!settings || mp_embed_begin(task));
    if (ok && settings) {
        json_decref(task->embedding->stored_settings);
        task->embedding->stored_settings = json_incref(settings);
    }
    json_decref(settings);
    return ok ? mp_embed_keep_result(txn) : NULL;
}

mp_step mp_embed_choose(mp_task *task)
{
    if (task->target->embedder)
        return mp_embed_begin(task) ? MP_STEP_DONE : MP_STEP_FAILED;
    int64_t now = mp_time_monotonic();
    if (!task->target->adopts_model || now < task->embedder_notes->has_no_model_until)
        return MP_STEP_DONE;
    mp_step step = mp_own_transact(task, MP_READING, recall);
    mp_embedding *embedding = task->embedding;
    if (step != MP_STEP_DONE)
        return step;
    if (!embedding || !mp_embedder_make_local(&embedding->stored, embedding->stored_settings)) {
        task->embedder_notes->has_no_model_until = now + MP_SECOND;
        return step;
    }
    embedding->embedder = &embedding->stored;
    if (!mp_embed_find_model(task))
        embedding->embedder = NULL;
    return step;
}

/* A model that runs in this process: its download, and its texts' way to the encoder and back. */
#include <unistd.h>

#include "backends/own/embedding/embed.h"
#include "base/array.h"
#include "encoder/hub/download.h"

bool mp_embed_find_model(const mp_task *task)
{
    mp_embedding *embedding = task->embedding;
    const char *local = embedding->embedder->local;
    mp_buf *folder = &embedding->folder;
    mp_buf_truncate(folder, 0);
    if (*local != '/')
        return mp_hub_find(&task->target->hub, local, folder) ||
               mp_encoder_holds(mp_buf_text(folder));
    mp_buf_printf(folder, "%s/config.json", local);
    bool is_there = !folder->failed && access(folder->data, F_OK) == 0;
    mp_buf_truncate(folder, strlen(local));
    return is_there || mp_encoder_holds(local);
}

static void name_model(const mp_task *task)
{
    if (task->err->code != MP_OUT_OF_MEMORY)
        mp_error_prefix(task->err, "the local model %s: ", task->embedding->embedder->local);
}

void mp_embed_warn(mp_task *task)
{
    const mp_embedder *embedder = task->embedding->embedder;
    if (embedder->local && !task->warning && !task->embedding->is_loading)
        task->warning = json_sprintf("search is by words only for now: %s", task->err->message);
}

static bool is_patient(const mp_task *task)
{
    return task->is_patient || mp_embed_is_thorough(task);
}

static mp_step end_download(mp_task *task, bool succeeded)
{
    mp_embedding *embedding = task->embedding;
    mp_download_free(embedding->download);
    embedding->download = NULL;
    task->download = NULL;
    if (!succeeded && !embedding->is_loading) {
        name_model(task);
        mp_embed_health(task)->is_downloading = false;
    }
    /* Or each call would ask a hub that refuses, or wait for a download that has stalled. */
    if (!succeeded && task->target->hub.endpoint && (is_patient(task) || !embedding->is_loading))
        mp_embed_health(task)->rests_until = mp_time_monotonic() + MP_MINUTE;
    return embedding->after_download(task, succeeded);
}

/* The host's follow-up takes it from here. */
static mp_step stop_waiting(mp_task *task)
{
    mp_error_set(task->err, MP_TIMEOUT,
                 "the local model %s is still loading; search is by words only until it has been "
                 "downloaded, which `mempin model pull` does ahead of time",
                 task->embedding->embedder->local);
    json_decref(task->warning);
    task->warning = json_string(task->err->message);
    task->embedding->is_loading = task->wants_catch_up = true;
    return end_download(task, false);
}

static mp_step download_more(mp_task *task)
{
    enum { PAUSE_MS = 100 };
    mp_embedding *embedding = task->embedding;
    mp_download *download = embedding->download;
    int64_t left_ms = (embedding->until - mp_time_monotonic()) / MP_MILLISECOND;
    if (left_ms <= 0) {
        mp_embed_health(task)->is_downloading = true;
        return stop_waiting(task);
    }
    mp_download_step step = mp_download_advance(download, task->err);
    task->download = &download->fetch;
    task->resume = download_more;
    if (step == MP_DOWNLOAD_DONE || step == MP_DOWNLOAD_FAILED)
        return end_download(task, step == MP_DOWNLOAD_DONE &&
                                      (mp_embed_find_model(task) || mp_no_memory(task->err)));
    if (step == MP_DOWNLOAD_ASKS) {
        int64_t *timeout_ms = &download->fetch.request.timeout_ms;
        *timeout_ms = *timeout_ms <= left_ms ? *timeout_ms : left_ms + 1;
        return MP_STEP_HTTP;
    }
    task->wait_ms = step == MP_DOWNLOAD_WAITS ? PAUSE_MS : 0;
    if (step == MP_DOWNLOAD_WAITS || !is_patient(task))
        return MP_STEP_SLEEP;
    embedding->asked_at = mp_time_monotonic();
    embedding->until = embedding->asked_at + embedding->limit_ms * MP_MILLISECOND;
    if (download->file->name && !download->file[1].name && download->blob.present)
        mp_task_report(task, "downloading", download->blob.present, download->blob.size);
    return MP_STEP_MORE;
}

static const char *why_no_download(const mp_task *task)
{
    const mp_hub *hub = &task->target->hub;
    if (*task->embedding->embedder->local == '/')
        return "its folder has no config.json; give the folder that holds that and "
               "model.safetensors";
    if (!hub->cache)
        return "there is no folder to keep it in; set HF_HOME";
    return hub->is_offline ? "it is not in the cache, and HF_HUB_OFFLINE is set; unset that, or "
                             "run `mempin model pull` beforehand"
                           : "it has gone from the cache; run `mempin model pull`";
}

mp_step mp_embed_prepare(mp_task *task, mp_embed_then *then)
{
    /* With less, the hub would hardly have answered. */
    enum { LEAST_WAIT_MS = 5000 };
    mp_embedding *embedding = task->embedding;
    const mp_embedder *embedder = embedding->embedder;
    const mp_hub *hub = &task->target->hub;
    bool verifies = hub->endpoint && mp_json_flag(embedder->settings, "verify");
    if (embedder != task->target->embedder || !embedder->local ||
        (mp_embed_find_model(task) && !verifies))
        return then(task, true);
    embedding->after_download = then;
    embedding->asked_at = mp_time_monotonic();
    embedding->limit_ms = is_patient(task) ? task->time_left_ms * 7 / 8 : task->time_left_ms / 2;
    embedding->until = embedding->asked_at + embedding->limit_ms * MP_MILLISECOND;
    if (!hub->endpoint)
        return end_download(task, mp_fail(task->err, MP_NOT_FOUND, "%s", why_no_download(task)));
    if (!is_patient(task) &&
        (embedding->limit_ms < LEAST_WAIT_MS || mp_embed_health(task)->is_downloading))
        return stop_waiting(task);
    embedding->download = mp_download_new(hub, embedder->local, verifies);
    return embedding->download ? download_more(task) : end_download(task, mp_no_memory(task->err));
}

mp_step mp_embed_encode(mp_task *task, mp_step (*then)(mp_task *task))
{
    mp_embedding *embedding = task->embedding;
    const mp_embedder *embedder = embedding->embedder;
    mp_buf_free(&embedding->encoding.vectors);
    embedding->encoding = (mp_encoding){
        .folder = mp_buf_text(&embedding->folder),
        .most_tokens = mp_hub_model_named(embedder->local)->most_tokens,
        .has_prefixes = *embedder->query_prefix || *embedder->document_prefix ||
                        json_object_get(embedder->settings, "query_prefix") ||
                        json_object_get(embedder->settings, "document_prefix"),
        .has_query = task->op == MP_OP_SEARCH && !embedding->query.size,
        .texts = embedding->texts,
        .until = embedding->asked_at + embedding->limit_ms * MP_MILLISECOND,
    };
    task->encoding = &embedding->encoding;
    task->resume = then;
    return MP_STEP_ENCODE;
}

bool mp_embed_take_encoded(mp_task *task)
{
    mp_embedding *embedding = task->embedding;
    const mp_encoding *encoding = &embedding->encoding;
    size_t size = MP_LENGTH(float, encoding->vectors);
    if (encoding->err.code) {
        *task->err = encoding->err;
        name_model(task);
        return false;
    }
    int8_t *vectors = mp_buf_grow(&embedding->vectors, size);
    for (size_t at = 0; vectors && at < size; at += encoding->width)
        mp_vector_from_floats(MP_ITEMS(float, encoding->vectors) + at, encoding->width,
                              vectors + at);
    return vectors || mp_no_memory(task->err);
}

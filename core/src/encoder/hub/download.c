/* For each file: learn its hash and size unless it is pinned, take its lock, get the bytes that are
 * lacking a range at a time, and link it into the snapshot. */
#include "encoder/hub/download.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/text.h"
#include "encoder/model/bert.h"

/* A range is held in memory, and hashing it is one step. */
enum {
    FIRST_CHUNK = 256 << 10,
    SMALLEST_CHUNK = 16 << 10,
    LARGEST_CHUNK = 4 << 20,
    MOST_TRIES = 3
};

typedef mp_download_step step;

static step begin_file(mp_download *d, mp_error *err);
static step open_blob(mp_download *d, mp_error *err);
static step continue_blob(mp_download *d, mp_error *err);

static step go_on(mp_download *d, step (*next)(mp_download *, mp_error *), step how)
{
    d->next = next;
    return how;
}

static step next_file(mp_download *d)
{
    d->file++;
    *d->blob.name = '\0';
    d->blob.present = 0;
    d->has_restarted = false;
    return go_on(d, begin_file, MP_DOWNLOAD_ADVANCED);
}

static void aim_at_hub(mp_download *d)
{
    mp_fetch_aim(&d->fetch, d->repository, *d->commit ? d->commit : "main", d->file->name);
}

/* A redirect's address expires, so another try starts from the hub. */
static step retry_or_fail(mp_download *d, step (*again)(mp_download *, mp_error *), mp_error *err)
{
    const mp_response *response = &d->fetch.response;
    bool may_pass = response->delivery == MP_ANSWERED
                        ? response->status >= 500 || (response->status >= 400 && d->fetch.redirects)
                        : d->was_answered || response->delivery == MP_CUT_OFF;
    mp_fetch_fail(&d->fetch, d->file->name, err);
    d->chunk = d->chunk / 4 > SMALLEST_CHUNK ? d->chunk / 4 : SMALLEST_CHUNK;
    aim_at_hub(d);
    return may_pass && ++d->failures < MOST_TRIES ? go_on(d, again, MP_DOWNLOAD_WAITS)
                                                  : MP_DOWNLOAD_FAILED;
}

static step link_file(mp_download *d, mp_error *err)
{
    char target[sizeof d->blob.name + 32];
    mp_buf path = {0};
    (void)snprintf(target, sizeof target, "%s../../blobs/%s",
                   strchr(d->file->name, '/') ? "../" : "", d->blob.name);
    mp_hub_path(&path, d->fetch.hub, d->repository, "snapshots/%s/%s", d->commit, d->file->name);
    bool ok = mp_hub_publish(&path, target, true, err);
    mp_buf_free(&path);
    return ok ? next_file(d) : MP_DOWNLOAD_FAILED;
}

static step finish_blob(mp_download *d, mp_error *err)
{
    bool is_sound = false;
    if (!mp_blob_finish(&d->blob, &is_sound, err))
        return MP_DOWNLOAD_FAILED;
    if (is_sound)
        return link_file(d, err);
    if (!d->has_restarted) {
        d->has_restarted = true;
        return go_on(d, open_blob, MP_DOWNLOAD_ADVANCED);
    }
    mp_error_set(
        err, MP_UNREADABLE_ANSWER,
        "the hub's %s does not have the hash that it must, and was not kept; check HF_ENDPOINT",
        d->file->name);
    return MP_DOWNLOAD_FAILED;
}

/* A server may ignore the range, and give all of a small file. */
static bool find_new_bytes(const mp_download *d, size_t *skipped)
{
    const mp_response *response = &d->fetch.response;
    int64_t size = (int64_t)response->body.size;
    char range[80];
    *skipped = response->status == 200 ? (size_t)d->blob.present : 0;
    if (response->status == 200)
        return size == d->blob.size;
    return response->status == 206 &&
           mp_fetch_header(&d->fetch, "content-range", range, sizeof range) &&
           mp_text_starts_with(range, "bytes ") &&
           strtoll(range + strlen("bytes "), NULL, 10) == d->blob.present && size > 0 &&
           size <= d->blob.size - d->blob.present;
}

static step take_range(mp_download *d, mp_error *err)
{
    mp_response *response = &d->fetch.response;
    size_t skipped = 0;
    d->was_answered |= response->delivery == MP_ANSWERED;
    if (response->status / 100 == 3)
        return mp_fetch_follow(&d->fetch, err) ? continue_blob(d, err) : MP_DOWNLOAD_FAILED;
    if (!find_new_bytes(d, &skipped))
        return retry_or_fail(d, continue_blob, err);
    if (!mp_blob_append(&d->blob, response->body.data + skipped, response->body.size - skipped,
                        err))
        return MP_DOWNLOAD_FAILED;
    mp_response_clear(response);
    d->failures = 0;
    if (mp_time_monotonic() - d->asked_at < MP_SECOND && 2 * d->chunk <= LARGEST_CHUNK)
        d->chunk *= 2;
    return go_on(d, continue_blob, MP_DOWNLOAD_ADVANCED);
}

static step continue_blob(mp_download *d, mp_error *err)
{
    mp_blob_file *blob = &d->blob;
    int64_t left = blob->size - blob->present;
    if (left >= 0 && blob->hashed < blob->present)
        return mp_blob_hash_more(blob, err) ? go_on(d, continue_blob, MP_DOWNLOAD_ADVANCED)
                                            : MP_DOWNLOAD_FAILED;
    if (left <= 0 || blob->was_whole)
        return finish_blob(d, err);
    d->asked_at = mp_time_monotonic();
    return mp_fetch_ask(&d->fetch, blob->present, left < d->chunk ? left : d->chunk, err)
               ? go_on(d, take_range, MP_DOWNLOAD_ASKS)
               : MP_DOWNLOAD_FAILED;
}

static step open_blob(mp_download *d, mp_error *err)
{
    int64_t before = d->blob.present;
    if (!mp_blob_open(&d->blob, err))
        return MP_DOWNLOAD_FAILED;
    aim_at_hub(d);
    if (d->blob.is_open)
        return continue_blob(d, err);
    return go_on(d, begin_file,
                 d->blob.present > before ? MP_DOWNLOAD_ADVANCED : MP_DOWNLOAD_WAITS);
}

static bool is_hexadecimal(const char *text, size_t size)
{
    return strlen(text) == size && strspn(text, MP_DIGITS "abcdef") == size;
}

/* A large file's are those of what it is linked to. */
static bool read_head(mp_download *d)
{
    int64_t most = d->file[1].name ? MP_JSON_MAX_SIZE : INT64_C(4) << 30;
    mp_blob_file *blob = &d->blob;
    char size[24];
    bool ok = (mp_fetch_header(&d->fetch, "x-linked-etag", blob->name, sizeof blob->name) ||
               mp_fetch_header(&d->fetch, "etag", blob->name, sizeof blob->name)) &&
              (mp_fetch_header(&d->fetch, "x-linked-size", size, sizeof size) ||
               (d->fetch.response.status == 200 &&
                mp_fetch_header(&d->fetch, "content-length", size, sizeof size)));
    blob->size = ok ? strtoll(size, NULL, 10) : -1;
    return blob->size >= 0 && blob->size <= most && *d->commit &&
           (is_hexadecimal(blob->name, MP_SHA256_DIGITS) ||
            is_hexadecimal(blob->name, MP_COMMIT_SIZE - 1));
}

static step mark_as_absent(mp_download *d, mp_error *err)
{
    mp_buf path = {0};
    mp_hub_path(&path, d->fetch.hub, d->repository, ".no_exist/%s/%s", d->commit, d->file->name);
    bool ok = mp_hub_publish(&path, "", false, err);
    mp_buf_free(&path);
    return ok ? next_file(d) : MP_DOWNLOAD_FAILED;
}

/* At once, so that a download which is taken up again stays with this commit. */
static bool note_commit(mp_download *d, mp_error *err)
{
    char commit[MP_COMMIT_SIZE];
    mp_buf path = {0};
    if (*d->commit || !mp_fetch_header(&d->fetch, "x-repo-commit", commit, sizeof commit) ||
        !is_hexadecimal(commit, sizeof commit - 1))
        return true;
    memcpy(d->commit, commit, sizeof commit);
    mp_hub_path(&path, d->fetch.hub, d->repository, "refs/main");
    bool ok = mp_hub_publish(&path, commit, false, err);
    mp_hub_path(&path, d->fetch.hub, d->repository, "refs/mempin");
    ok = ok && mp_hub_publish(&path, commit, false, err);
    mp_buf_free(&path);
    return ok;
}

static step ask_for_head(mp_download *d, mp_error *err);

static step take_head(mp_download *d, mp_error *err)
{
    int status = d->fetch.response.status;
    d->was_answered |= d->fetch.response.delivery == MP_ANSWERED;
    if (status == 404 && d->file->is_optional)
        return mark_as_absent(d, err);
    if (status != 200 && status / 100 != 3)
        return retry_or_fail(d, ask_for_head, err);
    if (!note_commit(d, err))
        return MP_DOWNLOAD_FAILED;
    if (read_head(d))
        return open_blob(d, err);
    *d->blob.name = '\0';
    if (status != 200)
        return mp_fetch_follow(&d->fetch, err) ? ask_for_head(d, err) : MP_DOWNLOAD_FAILED;
    mp_error_set(err, MP_UNREADABLE_ANSWER,
                 "the hub gave no commit, hash and likely size for %s; check HF_ENDPOINT",
                 d->file->name);
    return MP_DOWNLOAD_FAILED;
}

static step ask_for_head(mp_download *d, mp_error *err)
{
    return mp_fetch_ask(&d->fetch, 0, 0, err) ? go_on(d, take_head, MP_DOWNLOAD_ASKS)
                                              : MP_DOWNLOAD_FAILED;
}

/* Before the weights, which may be gigabytes of a model that cannot be run. */
static bool check_settings(const mp_download *d, mp_error *err)
{
    mp_buf folder = {0};
    mp_bert *model = calloc(1, sizeof *model);
    mp_hub_path(&folder, d->fetch.hub, d->repository, "snapshots/%s", d->commit);
    bool ok = ((model && !folder.failed) || mp_no_memory(err)) &&
              mp_bert_read_settings(model, folder.data, err);
    if (model)
        mp_bert_free(model);
    free(model);
    mp_buf_free(&folder);
    return ok;
}

static step begin_file(mp_download *d, mp_error *err)
{
    const mp_hub_file *file = d->file;
    if (!file->name)
        return MP_DOWNLOAD_DONE;
    if (!d->verifies && mp_hub_has_file(d->fetch.hub, d->repository, d->commit, file))
        return next_file(d);
    if (file->sha256) {
        memcpy(d->blob.name, file->sha256, sizeof d->blob.name);
        d->blob.size = file->size;
    }
    if (*d->blob.name)
        return open_blob(d, err);
    aim_at_hub(d);
    return file[1].name || check_settings(d, err) ? ask_for_head(d, err) : MP_DOWNLOAD_FAILED;
}

mp_download *mp_download_new(const mp_hub *hub, const char *repository, bool verifies)
{
    const mp_hub_model *model = mp_hub_model_named(repository);
    mp_download *d = malloc(sizeof *d);
    if (!d)
        return NULL;
    *d = (mp_download){repository,           model->files,
                       .verifies = verifies, .next = begin_file,
                       .fetch.hub = hub,     .blob = {.hub = hub, .repository = repository},
                       .chunk = FIRST_CHUNK};
    if (model->revision)
        memcpy(d->commit, model->revision, sizeof d->commit);
    else
        mp_hub_read_main(hub, repository, d->commit);
    return d;
}

void mp_download_free(mp_download *download)
{
    if (!download)
        return;
    mp_blob_close(&download->blob);
    mp_fetch_free(&download->fetch);
    free(download);
}

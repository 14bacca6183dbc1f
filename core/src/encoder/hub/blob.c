#include "encoder/hub/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void locate(const mp_blob_file *blob, bool is_whole, mp_buf *path)
{
    mp_hub_path(path, blob->hub, blob->repository, "blobs/%s%s", blob->name,
                is_whole ? "" : ".incomplete");
}

static bool fail_to_write(const mp_blob_file *blob, mp_error *err)
{
    return mp_hub_fail_to_write(blob->hub->cache, err);
}

static bool open_data(mp_blob_file *blob, mp_buf *path, mp_error *err)
{
    struct stat found;
    locate(blob, true, path);
    blob->fd = open(mp_buf_text(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    blob->was_whole = blob->fd >= 0;
    locate(blob, false, path);
    if (!blob->was_whole && (blob->fd = mp_hub_create(path, err)) < 0)
        return false;
    blob->hashed = 0;
    crypto_hash_sha256_init(&blob->hash);
    bool ok = fstat(blob->fd, &found) == 0 || fail_to_write(blob, err);
    blob->present = ok ? found.st_size : 0;
    return ok;
}

bool mp_blob_open(mp_blob_file *blob, mp_error *err)
{
    const char *slash = strchr(blob->repository, '/');
    mp_buf path = {0};
    struct stat found;
    mp_buf_printf(&path, "%s/.locks/models--%.*s--%s/%s.lock", blob->hub->cache,
                  (int)(slash - blob->repository), blob->repository, slash + 1, blob->name);
    blob->fd = -1;
    blob->lock = mp_hub_create(&path, err);
    bool ok = blob->is_open = blob->lock >= 0;
    if (ok && flock(blob->lock, LOCK_EX | LOCK_NB) == 0) {
        ok = open_data(blob, &path, err);
    } else if (ok) {
        ok = errno == EWOULDBLOCK || fail_to_write(blob, err);
        mp_blob_close(blob);
        locate(blob, false, &path);
        blob->present = stat(mp_buf_text(&path), &found) == 0 ? found.st_size : 0;
    }
    mp_buf_free(&path);
    return ok;
}

bool mp_blob_hash_more(mp_blob_file *blob, mp_error *err)
{
    enum { BLOCKS = 64 };
    uint8_t block[64 << 10];
    for (int i = 0; i < BLOCKS && blob->hashed < blob->present; i++) {
        ssize_t got = pread(blob->fd, block, sizeof block, blob->hashed);
        if (got < 0)
            return fail_to_write(blob, err);
        crypto_hash_sha256_update(&blob->hash, block, (size_t)got);
        blob->hashed += got;
        blob->present = got && blob->hashed < blob->present ? blob->present : blob->hashed;
    }
    return true;
}

bool mp_blob_append(mp_blob_file *blob, const void *bytes, size_t size, mp_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = pwrite(blob->fd, (const char *)bytes + done, size - done,
                             blob->present + (int64_t)done);
        if (put < 0)
            return fail_to_write(blob, err);
        done += (size_t)put;
    }
    crypto_hash_sha256_update(&blob->hash, bytes, size);
    blob->hashed = blob->present += (int64_t)size;
    return true;
}

bool mp_blob_finish(mp_blob_file *blob, bool *is_sound, mp_error *err)
{
    uint8_t hash[crypto_hash_sha256_BYTES];
    char digits[MP_SHA256_DIGITS + 1];
    mp_buf now = {0};
    mp_buf whole = {0};
    crypto_hash_sha256_final(&blob->hash, hash);
    sodium_bin2hex(digits, sizeof digits, hash, sizeof hash);
    /* One with a hash of Git's is small, and is simply fetched again. */
    *is_sound = blob->present == blob->size &&
                (strlen(blob->name) == MP_SHA256_DIGITS ? strcmp(digits, blob->name) == 0
                                                        : !blob->was_whole);
    locate(blob, blob->was_whole, &now);
    locate(blob, true, &whole);
    bool ok = (!now.failed && !whole.failed) || mp_no_memory(err);
    if (ok && !*is_sound)
        ok = unlink(now.data) == 0 || fail_to_write(blob, err);
    else if (ok && !blob->was_whole)
        ok =
            (fsync(blob->fd) == 0 && rename(now.data, whole.data) == 0) || fail_to_write(blob, err);
    mp_buf_free(&now);
    mp_buf_free(&whole);
    mp_blob_close(blob);
    return ok;
}

/* Unlocking it outright in a fork's child would take the lock from the parent too. */
void mp_blob_close(mp_blob_file *blob)
{
    if (blob->is_open && blob->fd >= 0)
        close(blob->fd);
    if (blob->is_open)
        close(blob->lock);
    blob->is_open = false;
}

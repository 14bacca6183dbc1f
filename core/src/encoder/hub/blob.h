/* One file on its way into the cache. It grows under another name, behind a lock that Hugging
 * Face's own library takes too, and gets its name once its hash is right. */
#ifndef MP_HUB_BLOB_H
#define MP_HUB_BLOB_H

#include <sodium.h>

#include "encoder/hub/hub.h"

enum { MP_SHA256_DIGITS = 64 };

/* Starts as zero, and the first four are set before it is opened. */
typedef struct {
    const mp_hub *hub;
    const char *repository;
    char name[MP_SHA256_DIGITS + 1]; /* Its SHA-256, or for a small file a hash of Git's. */
    int64_t size;

    bool is_open;
    bool was_whole; /* It is in the cache already, and is only being checked. */
    int lock;
    int fd;
    int64_t present; /* Bytes. Without the lock, those that its holder has. */
    int64_t hashed;
    crypto_hash_sha256_state hash;
} mp_blob_file;

/* Leaves `is_open` false while another holds the lock. */
bool mp_blob_open(mp_blob_file *blob, mp_error *err);

/* Hashes some more of what was there when it was opened. */
bool mp_blob_hash_more(mp_blob_file *blob, mp_error *err);

bool mp_blob_append(mp_blob_file *blob, const void *bytes, size_t size, mp_error *err);

/* Once all is hashed, and closes it. Unless `*is_sound`, it has been deleted. */
bool mp_blob_finish(mp_blob_file *blob, bool *is_sound, mp_error *err);

void mp_blob_close(mp_blob_file *blob);

#endif

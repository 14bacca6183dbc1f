/* Brings a model into the cache, in steps that never wait. One that is dropped at any point leaves
 * what it got for the next. */
#ifndef MP_HUB_DOWNLOAD_H
#define MP_HUB_DOWNLOAD_H

#include "encoder/hub/blob.h"
#include "encoder/hub/fetch.h"

typedef enum {
    MP_DOWNLOAD_DONE,
    MP_DOWNLOAD_FAILED,
    MP_DOWNLOAD_ASKS,     /* The request of `fetch` is to be sent. */
    MP_DOWNLOAD_ADVANCED, /* Here, or in whoever holds the lock. */
    MP_DOWNLOAD_WAITS,    /* For the lock, or before another try. */
} mp_download_step;

typedef struct mp_download {
    const char *repository;
    const mp_hub_file *file; /* The one at hand. */
    char commit[MP_COMMIT_SIZE];
    bool verifies; /* Also the files that the cache has. */
    mp_download_step (*next)(struct mp_download *download, mp_error *err);
    mp_fetch fetch;
    mp_blob_file blob;
    int64_t chunk;
    int64_t asked_at;
    int failures; /* In a row. */
    bool was_answered;
    bool has_restarted; /* The file at hand, since what was on the disk was damaged. */
} mp_download;

/* Both must outlive it. */
mp_download *mp_download_new(const mp_hub *hub, const char *repository, bool verifies);
void mp_download_free(mp_download *download);

static inline mp_download_step mp_download_advance(mp_download *download, mp_error *err)
{
    return download->next(download, err);
}

#endif

/* Hugging Face's hub, and its cache, which is laid out as its own library has it:
 *
 *     models--OWNER--NAME/blobs/HASH                the files
 *                        /snapshots/COMMIT/FILE     links to them
 *                        /.no_exist/COMMIT/FILE     marks a file that the model does not have
 *                        /refs/main                 the commit that was downloaded last
 *                        /refs/mempin               the one that mempin stays with
 *     .locks/models--OWNER--NAME/HASH.lock */
#ifndef MP_HUB_H
#define MP_HUB_H

#include "net/exchange.h"

/* From the environment, when the client was made. */
typedef struct {
    const char *cache;    /* NULL if the user has no home. */
    const char *endpoint; /* NULL if this client downloads nothing. */
    const char *token;    /* Or "". */
    const mp_route *route;
    int64_t timeout_ms;
    bool is_offline;
} mp_hub;

typedef struct {
    const char *name;
    int64_t size; /* With `sha256`, in a pinned model only. */
    const char *sha256;
    bool is_optional;
} mp_hub_file;

typedef struct {
    const char *alias; /* Of a pinned model, as are the next two. */
    const char *repository;
    const char *revision;
    const mp_hub_file *files; /* The weights come last, and then one with no name. */
    size_t most_tokens;

    /* The least closeness of a hit by meaning alone. See docs/meaning.md. */
    float floor_for_search;
    float floor_for_recall;
} mp_hub_model;

/* models.c */

/* The pinned one with that alias or repository, or else what holds for any other. */
const mp_hub_model *mp_hub_model_named(const char *name);

/* Whether it has the form OWNER/NAME, and so is safe in a path and a URL. */
bool mp_hub_is_repository(const char *name);

/* cache.c */

/* Sets `path` to that of the repository's folder, followed by "/" and the rest. */
void mp_hub_path(mp_buf *path, const mp_hub *hub, const char *repository, const char *format, ...)
    MP_PRINTF(4, 5);

/* Sets `commit` to the one in refs/mempin or else refs/main, or to "". */
enum { MP_COMMIT_SIZE = 41 };
void mp_hub_read_main(const mp_hub *hub, const char *repository, char commit[MP_COMMIT_SIZE]);

/* Whether the cache has the file, or knows that there is none. */
bool mp_hub_has_file(const mp_hub *hub, const char *repository, const char *commit,
                     const mp_hub_file *file);

/* Whether the cache has the model. Either way it sets `folder` to where that would be. */
bool mp_hub_find(const mp_hub *hub, const char *repository, mp_buf *folder);

/* Opens a file, making it and its folders if need be. Gives -1 on failure. */
int mp_hub_create(mp_buf *path, mp_error *err);

/* Puts a link to `target` at `path`, or with `is_link` false a file that holds it, in one move. */
bool mp_hub_publish(mp_buf *path, const char *target, bool is_link, mp_error *err);

/* Words `errno`, and returns false. */
bool mp_hub_fail_to_write(const char *path, mp_error *err);

#endif

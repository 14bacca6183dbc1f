/* Between our memories and a service's records. */
#ifndef MP_RECORD_H
#define MP_RECORD_H

#include "backends/backend.h"

typedef struct {
    char text[33];
} mp_digest;

/* 128 bits of a hash, in lower-case hex. `first` and `second` (may be NULL) cannot run together. */
mp_digest mp_digest_of(const char *first, const char *second);

/* The memory's metadata with those of `fields` (NULL ends it) that it has, each as
 * `mempin_<field>`, so that what a service has no place for still comes back. NULL when memory has
 * run out. */
json_t *mp_record_metadata(const json_t *memory, const char *const *fields);

/* Starts a memory from a service's record. Unpacks `metadata` (may be NULL), which may hold a
 * better timestamp, and leaves out whatever is absent or ill-formed. `id` and `time` may be NULL.
 * Returns NULL when memory has run out. */
json_t *mp_record_memory(const char *id, json_t *content, const char *domain, const char *time,
                         json_t *metadata);

/* For a service where no request spans domains: a task that names none has the default one. */
static inline const char *mp_record_domain(const mp_task *task)
{
    return task->domain ? task->domain : MP_DEFAULT_DOMAIN;
}

/* The task's `ids`, each once. NULL when memory has run out. */
json_t *mp_record_ids(const mp_task *task);

/* A search's result, from all the hits in order of relevance, which it takes over. Applies the
 * `include_superseded`, `limit` and `order_by` that the service may not have. */
mp_step mp_record_finish_search(mp_task *task, json_t *hits);

#endif

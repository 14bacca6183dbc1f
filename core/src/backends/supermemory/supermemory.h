/* Supermemory, API v5. A domain is a namespace there, and a memory is a document. */
#ifndef MP_SUPERMEMORY_H
#define MP_SUPERMEMORY_H

#include "backends/hosted/http.h"
#include "backends/hosted/record.h"

enum { MP_SUPERMEMORY_PAGE = 100 }; /* The most that it lists, finds or deletes at once. */

mp_step mp_supermemory_write(mp_task *task);
mp_step mp_supermemory_search(mp_task *task);
mp_step mp_supermemory_recent(mp_task *task);
mp_step mp_supermemory_get(mp_task *task);
mp_step mp_supermemory_forget(mp_task *task);
mp_step mp_supermemory_erase(mp_task *task);
mp_step mp_supermemory_stats(mp_task *task);

typedef struct {
    char text[101];
} mp_namespace;

mp_namespace mp_supermemory_namespace(const char *domain);

#define MP_NAMESPACE_OF(task) mp_supermemory_namespace(mp_record_domain(task)).text

static inline bool mp_supermemory_was_missing(const mp_task *task)
{
    return task->err->http.status == 404;
}

/* For a request that failed. A 404 may mean that nothing is there, or that the server has no such
 * routes: only if it turns out to be the first does the task go on with `as_empty`. */
mp_step mp_supermemory_if_missing(mp_task *task, mp_step (*as_empty)(mp_task *task));

/* Asks how many documents a domain has. mp_supermemory_total() reads the answer, or gives -1. */
mp_step mp_supermemory_count(mp_task *task, const char *domain, mp_http http);
int64_t mp_supermemory_total(const json_t *answer);

/* A memory as a document to add, and back. NULL when memory has run out. */
json_t *mp_supermemory_document(const json_t *memory, mp_time now);
json_t *mp_supermemory_memory(const mp_task *task, const char *id, const json_t *text,
                              const json_t *record);

/* Whether the service's `stored` document holds the content that `document` would add. */
bool mp_supermemory_is_same(const json_t *document, const json_t *stored);

#endif

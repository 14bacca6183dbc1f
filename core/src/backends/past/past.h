/* past.dev. A domain is an identity there, and a memory is a data point. */
#ifndef MP_PAST_H
#define MP_PAST_H

#include "backends/hosted/http.h"
#include "backends/hosted/record.h"

mp_step mp_past_ingest(mp_task *task);
mp_step mp_past_recall(mp_task *task);
mp_step mp_past_forget(mp_task *task);
mp_step mp_past_list_audiences(mp_task *task);
mp_step mp_past_list_identities(mp_task *task);

/* These three return NULL when memory has run out. */
json_t *mp_past_identity(const char *domain);
json_t *mp_past_private_audience(const char *domain);
json_t *mp_past_source_id(const mp_task *task, const json_t *memory);

/* Whether mp_past_source_id() made this id for a memory of `domain`. */
bool mp_past_owns(const char *domain, const char *source_id);

static inline bool mp_past_is_verbatim(const mp_task *task)
{
    return mp_json_flag(task->target->options, "verbatim_ids");
}

#endif

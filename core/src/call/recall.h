/* What the parts of `context` share. The call's `first` task has its arguments. */
#ifndef MP_CALL_RECALL_H
#define MP_CALL_RECALL_H

#include "call/flow.h"

static inline const char *mp_recall_domain(const mp_call *call)
{
    return call->first.domain ? call->first.domain : MP_DEFAULT_DOMAIN;
}

/* context.c. Runs the step MP_OP_GIVEN. Takes over `record`, which goes under `key`. */
mp_step mp_recall_ask_store(mp_call *call, const char *key, json_t *record, mp_continuation *then);

/* recall_search.c */

/* Searches for the call's dialogue. `then` finds the block's hits as the task's result. */
mp_step mp_recall_search(mp_call *call, mp_continuation *then);

/* recall_lines.c. Lines are as chat/given.h has them. What a model reads has no secrets. */

json_t *mp_recall_block_lines(const mp_call *call, const json_t *hits);
json_t *mp_recall_profile_lines(const mp_call *call, const json_t *facts);

/* The `item` of each line. */
json_t *mp_recall_items(const mp_call *call, const json_t *lines);

/* The lines as a result has them. */
json_t *mp_recall_explained(const mp_call *call, const json_t *lines, bool is_profile);

/* recall_cache.c */

/* Leaves `*record` NULL if the process has none for the conversation. */
bool mp_recall_find_cached(const mp_call *call, json_t **record);
void mp_recall_cache(const mp_call *call, const json_t *record);
void mp_recall_uncache(const mp_call *call);

/* For a forget or an erase. Nothing else would tell that a service has lost a line's memory. */
void mp_recall_note_removal(const mp_call *call);

#endif

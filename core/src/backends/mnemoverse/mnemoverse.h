/* The Mnemoverse REST API. The service calls a memory an atom. */
#ifndef MP_MNEMOVERSE_H
#define MP_MNEMOVERSE_H

#include "backends/hosted/http.h"

mp_step mp_mnemoverse_write(mp_task *task);
mp_step mp_mnemoverse_search(mp_task *task);
mp_step mp_mnemoverse_feed(mp_task *task);
mp_step mp_mnemoverse_get(mp_task *task);
mp_step mp_mnemoverse_forget(mp_task *task);
mp_step mp_mnemoverse_erase(mp_task *task);
mp_step mp_mnemoverse_stats(mp_task *task);
mp_step mp_mnemoverse_feedback(mp_task *task);
mp_step mp_mnemoverse_graph(mp_task *task);
mp_step mp_mnemoverse_list_secrets(mp_task *task);
mp_step mp_mnemoverse_create_room(mp_task *task);
mp_step mp_mnemoverse_invite(mp_task *task);
mp_step mp_mnemoverse_join_room(mp_task *task);
mp_step mp_mnemoverse_list_rooms(mp_task *task);

void mp_mnemoverse_read_error(int status, const json_t *body, mp_service_error *reported);

/* Ends a search or a feed that has its result. If that is empty and for a model, asks why first. */
mp_step mp_mnemoverse_explain(mp_task *task);

/* The result of `list_rooms` from the service's answer, or NULL with the task's error set. */
json_t *mp_mnemoverse_rooms(mp_task *task, const json_t *answer);

#endif

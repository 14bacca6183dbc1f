/* From a request that went wrong to an error that says whose problem it is and what to do. */
#ifndef MP_FAILURE_H
#define MP_FAILURE_H

#include "backends/hosted/service_error.h"

/* `body` is the response's JSON, already free of the key, or NULL. */
void mp_failure_describe(const mp_target *target, const mp_request *request,
                         const mp_response *response, const json_t *body, mp_error *err);

void mp_failure_unreadable(const mp_target *target, const mp_response *response, const char *what,
                           mp_error *err);

/* For a list that was written in part: sending all of it again would store that part twice. */
void mp_failure_add_progress(mp_error *err, size_t written);

#endif

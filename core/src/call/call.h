/* One request, from its JSON to its reply's. A call does no waiting and knows no threads: whoever
 * drives it runs steps, and does what each one's outcome asks for. */
#ifndef MP_CALL_H
#define MP_CALL_H

#include "policy/config.h"

typedef struct mp_call mp_call;

/* Copies the request and leaves reading it to the first step. `config` must outlive the call. */
mp_call *mp_call_new(const mp_config *config, const char *request, size_t size);

mp_step mp_call_step(mp_call *call, mp_link *link);

/* In place of the first step, once the client is closed: refuses all but a second `close`. */
mp_step mp_call_step_closed(mp_call *call);

/* Ends the call from outside, in place of a further step: MP_CANCELLED, MP_TIMEOUT, MP_CLOSED or
 * MP_OUT_OF_MEMORY. Also after a step that failed because it was told to stop. */
void mp_call_abandon(mp_call *call, mp_code why);

bool mp_call_was_interrupted(const mp_call *call);

/* Append an event's JSON. The first adds nothing unless the last step had progress to report. */
void mp_call_write_progress(mp_call *call, mp_buf *out);
void mp_call_write_reply(mp_call *call, mp_buf *out);

void mp_call_free(mp_call *call);

/* Answers mempin_client_ask(). */
void mp_ask(const mp_config *config, const char *question, size_t size, mp_buf *out);

/* Appends the event for a result, or with NULL for the error. */
void mp_write_outcome(mp_buf *out, const json_t *result, const mp_error *err);

#endif

/* One request, from its JSON to its reply's. A call does no waiting and knows no threads: whoever
 * drives it runs steps, and does what each one's outcome asks for. */
#ifndef MP_CALL_H
#define MP_CALL_H

#include "policy/operations.h"

/* What a step may use. Whoever drives the call sees that no other step has its `link` or its
 * `recalls` meanwhile. */
typedef struct {
    mp_link *link;
    mp_embedder_notes *embedder_notes;
    _Atomic int64_t *removals; /* Counts every forget's and erase's steps at this location. */
    json_t **recalls;          /* The client's recent recall blocks. Starts as NULL. */
    int64_t time_left_ms;
    bool is_closed; /* Which refuses a call that has not started. */
} mp_step_context;

/* Copies the request. `config` must outlive the call. */
mp_call *mp_call_new(const mp_config *config, const char *request, size_t size);

/* Whether its first step only computes, and over little: a short request to a hosted service. */
bool mp_call_is_brief(const mp_call *call);
bool mp_call_is_close(const mp_call *call);

/* Whether it is what an event's `follow_up` asked for, which `close` neither awaits nor refuses. */
bool mp_call_is_follow_up(const mp_call *call);

/* A long request is read by its first step, or by this, which needs no connection. */
bool mp_call_is_read(const mp_call *call);
void mp_call_read(mp_call *call);

/* footprint.c. What a request touches, which decides the calls that it must not overtake. */
typedef struct {
    bool writes;
    bool only_adds;     /* In one short transaction, which others of its kind can share. */
    bool is_in_domain;  /* It touches no other domain, */
    bool may_be_in_one; /* or at least its operation is about memories. */
    uint64_t key;       /* Stands for its account, and its domain or else the default one. */
} mp_footprint;

mp_footprint mp_call_footprint(const mp_call *call);

mp_step mp_call_step(mp_call *call, const mp_step_context *context);

/* After MP_STEP_HTTP: the request, and where its outcome goes. */
const mp_request *mp_call_request(const mp_call *call);
mp_response *mp_call_response(const mp_call *call);

/* After MP_STEP_ENCODE. */
struct mp_encoding *mp_call_encoding(const mp_call *call);

/* deadline.c. Times are the monotonic clock's. The driver starts the clock when the
 * call is submitted, and each MP_STEP_MORE starts it anew. */
void mp_call_start_clock(mp_call *call);

/* How long it may take, and so until when. A step may change both: it renews the clock, or is the
 * first to read a long request. */
int64_t mp_call_deadline_ms(const mp_call *call);
int64_t mp_call_deadline(const mp_call *call);
int64_t mp_call_time_left_ms(const mp_call *call);

/* After MP_STEP_SLEEP. After MP_STEP_LOCKED, how long it will wait for its turn, or 0. */
int64_t mp_call_sleep_time(const mp_call *call);

/* Once the host has the request: how long to wait. Unless it answers, the request has timed out. */
int64_t mp_call_await_host(mp_call *call);

/* Ends the call from outside, in place of a further step: MP_CANCELLED, MP_TIMEOUT, MP_CLOSED or
 * MP_OUT_OF_MEMORY. */
void mp_call_abandon(mp_call *call, mp_code why);

/* Append an event's JSON. The first adds nothing unless the last step had progress to report. */
void mp_call_write_progress(mp_call *call, mp_buf *out);
void mp_call_write_reply(mp_call *call, mp_buf *out);

void mp_call_free(mp_call *call);

/* Answers mempin_client_ask(). */
void mp_ask(const mp_config *config, const char *question, size_t size, mp_buf *out);

/* Appends the event for a result, or with NULL for the error. */
void mp_write_outcome(mp_buf *out, const json_t *result, const mp_error *err);

/* Stands in for an event that there was no memory to write. */
#define MP_NO_MEMORY_EVENT "{\"error\":{\"code\":\"out_of_memory\",\"message\":\"out of memory\"}}"

#endif

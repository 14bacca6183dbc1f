/* Inside a call: a flow runs operations one after another, and makes a result of theirs. */
#ifndef MP_FLOW_H
#define MP_FLOW_H

#include "call/call.h"
#include "policy/tables.gen.h"

/* Runs when the call's task has ended, and either ends the call or starts the next task. */
typedef mp_step mp_continuation(mp_call *call, bool task_succeeded);

struct mp_call {
    const mp_config *config;
    const mp_step_context *context; /* During a step. */
    mp_buf text;                    /* The request, until it is read. */
    json_t *request;                /* And afterwards, unless it was at fault. */
    bool is_read;
    bool repaired;
    bool has_started;
    int64_t clock_start;

    mp_task task;
    bool task_is_running;
    mp_continuation *then;

    const mp_tool *tool;
    mp_task first; /* An earlier task, set aside while a later one runs. */
    int64_t removals_at_start;
    _Atomic int64_t *removals; /* Its pool's, once it has started a forget or an erase. */
    struct mp_import *import;
    json_t *dialogue; /* Of a recall, as are the next two. See chat/dialogue.h and chat/given.h. */
    json_t *given;
    mp_continuation *after_recall;
    bool was_redacted; /* A tool's arguments had a secret. */

    json_t *warning;
    json_t *follow_up; /* A request that the host is to submit afterwards. */
    json_t *progress;
    json_t *result;
    mp_error err;
};

/* Starts an operation. If it is refused, `then` hears of that as of any other failure. */
mp_step mp_call_perform(mp_call *call, const mp_operation *operation, json_t *args,
                        mp_continuation *then);

/* The same by name. Takes over `args`, and NULL means that memory ran out. */
mp_step mp_call_perform_named(mp_call *call, const char *name, json_t *args, mp_continuation *then);

void mp_call_set_task_aside(mp_call *call);

/* Runs the task that the call already holds, again or for the first time. */
mp_step mp_call_run_task(mp_call *call, mp_continuation *then);

/* Borrows the finished task's result, in the shape that `operation` promises. */
json_t *mp_call_task_result(const mp_call *call, const mp_operation *operation);

/* Ends the call with `result`, which it takes over. NULL means that memory ran out. */
mp_step mp_call_finish(mp_call *call, json_t *result);
/* A continuation that ends the call as its task ended. */
mp_step mp_call_finish_as_task(mp_call *call, bool succeeded);

/* A tool's arguments as a new reference, parsed if they came as the model's own JSON text. */
json_t *mp_tool_arguments(const json_t *request, bool *repaired, mp_error *err);
mp_step mp_tool_start(mp_call *call);
json_t *mp_tool_failure(const mp_tool *tool, const mp_error *err);

/* Takes from the task what the final event is to carry beside its result. */
void mp_call_take_notices(mp_call *call);

/* For a call that has ended. NULL if it has none, or memory ran out. */
json_t *mp_call_span(const mp_call *call);

/* Ends the call with what an own store makes of its task as `op`. */
mp_step mp_copy_run_own(mp_call *call, mp_op op);

/* Answers the question `copy`. */
json_t *mp_copy_plan(const mp_config *config, const json_t *question, mp_error *err);

void mp_import_explain(const struct mp_import *import, mp_error *err);
void mp_import_free(struct mp_import *import);

#endif

/* The one gate to a backend: every task, from a tool or from code, is made here. */
#ifndef MP_OPERATIONS_H
#define MP_OPERATIONS_H

#include "policy/config.h"

typedef struct mp_admission mp_admission;

typedef struct {
    const char *name;
    mp_op op;
    const mp_field *fields; /* NULL when the arguments are one memory. */
    bool (*refine)(mp_admission *admission);
    int64_t deadline_ms; /* A default shorter than the client's, or 0. */
} mp_operation;

extern const mp_operation mp_operations[];
extern const size_t mp_operation_count;

const mp_operation *mp_operation_find(const char *name);
/* The same for a request's `op`, which is at fault if it names none. */
const mp_operation *mp_operation_require(const char *name, mp_error *err);

/* Checks and pins `args`, which it may change, and sets `task` up to run the operation.
 * `task` holds an earlier task or zeros, and needs mp_task_clear() whatever the outcome. */
bool mp_operation_admit(const mp_config *config, const mp_operation *operation, json_t *args,
                        bool repaired, mp_task *task, mp_error *err);

#endif

/* The one gate to a backend: every task, from a tool or from code, is made here. */
#ifndef MP_OPERATIONS_H
#define MP_OPERATIONS_H

#include "policy/config.h"

typedef struct mp_call mp_call;

/* What an operation works on. A pin allows only the first. */
typedef enum { MP_SCOPE_DOMAIN, MP_SCOPE_ROOM, MP_SCOPE_ACCOUNT, MP_SCOPE_STORE } mp_reach;

typedef enum {
    MP_EFFECT_READ,
    MP_EFFECT_CREATE,
    MP_EFFECT_CHANGE,
    MP_EFFECT_DESTROY
} mp_operation_effect;

/* A request on its way through the gate. */
typedef struct {
    const mp_config *config;
    const json_t *given;
    json_t *args; /* Checked and pinned. A refinement may replace them. */
    bool repaired;
    mp_error *err;
} mp_admission;

/* A row of tables.gen.c. core/spec/README.md explains the members. */
typedef struct {
    const char *name;
    mp_op op;
    mp_reach scope;
    mp_operation_effect effect;
    const mp_field *fields;
    const char *one_of[2];
    bool refuses_null_domain;
    bool (*refine)(mp_admission *admission);
    mp_step (*flow)(mp_call *call);
    int64_t deadline_ms;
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

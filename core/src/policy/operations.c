#include "policy/operations.h"

#include "policy/pin.h"

const mp_operation *mp_operation_find(const char *name)
{
    for (size_t i = 0; name && i < mp_operation_count; i++) {
        if (strcmp(name, mp_operations[i].name) == 0)
            return &mp_operations[i];
    }
    return NULL;
}

const mp_operation *mp_operation_require(const char *name, mp_error *err)
{
    const mp_operation *operation = mp_operation_find(name);
    if (!operation)
        mp_error_set(err, MP_INVALID_REQUEST, "`op` names no operation");
    return operation;
}

static bool check_available(const mp_config *config, const mp_operation *operation, mp_error *err)
{
    const mp_backend *backend = config->target.backend;
    if (!backend->steps[operation->op])
        return mp_fail(err, MP_UNSUPPORTED, "the %s backend has no %s operation", backend->name,
                       operation->name);
    if (!mp_pin_holds(config, operation))
        return mp_fail(err, MP_UNSUPPORTED,
                       "the %s backend cannot keep %s inside a pin; use a client with no `domain`",
                       backend->name, operation->name);
    return true;
}

static bool check_one_of(const mp_operation *operation, const json_t *args, mp_error *err)
{
    const char *const *names = operation->one_of;
    return !names[0] || !json_object_get(args, names[0]) != !json_object_get(args, names[1]) ||
           mp_fail(err, MP_INVALID_ARGUMENT, "give either `%s` or `%s`", names[0], names[1]);
}

static json_t *check_and_pin(const mp_operation *operation, json_t *given, mp_admission *a)
{
    const mp_config *config = a->config;
    mp_checking how = {MP_FROM_CODE, config->offer.features, a->repaired, config->zone};
    if (!operation->refuses_null_domain && !mp_pin_require(config, given, a->err))
        return NULL;
    json_t *args = mp_fields_check(operation->fields, given, how, a->err);
    return mp_json_keep_if(args && mp_pin_require(config, args, a->err) &&
                               check_one_of(operation, args, a->err) &&
                               (mp_pin_apply(config, args) || mp_no_memory(a->err)),
                           args);
}

bool mp_operation_admit(const mp_config *config, const mp_operation *operation, json_t *args,
                        bool repaired, mp_task *task, mp_error *err)
{
    mp_admission admission = {config, args, NULL, repaired, err};
    mp_task_clear(task);
    if (check_available(config, operation, err))
        admission.args = check_and_pin(operation, args, &admission);
    bool ok = admission.args && (!operation->refine || operation->refine(&admission));
    *task = (mp_task){
        .target = &config->target,
        .op = operation->op,
        .args = admission.args,
        .domain = mp_json_text(admission.args, "domain"),
        .now = mp_time_now(),
        .is_for_user = config->pin != NULL,
        .is_dry_run = mp_json_flag(admission.args, "rehearse"),
        .err = err,
    };
    return ok;
}

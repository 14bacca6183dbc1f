/* A call's deadline and its waits, for the native driver and the WebAssembly one alike. */
#include "call/flow.h"

int64_t mp_call_deadline_ms(const mp_call *call)
{
    const mp_operation *operation = mp_operation_find(mp_json_text(call->request, "op"));
    int64_t asked = mp_json_int(call->request, "deadline_ms");
    int64_t usual = call->config->deadline_ms;
    if (operation && operation->deadline_ms && operation->deadline_ms < usual)
        usual = operation->deadline_ms;
    if (operation && operation->op == MP_OP_EXTRACT && !call->config->has_own_deadline)
        usual += call->config->extractor.target.timeout_ms;
    return asked ? asked : usual;
}

void mp_call_start_clock(mp_call *call)
{
    call->clock_start = mp_time_monotonic();
}

int64_t mp_call_deadline(const mp_call *call)
{
    return call->clock_start + mp_call_deadline_ms(call) * MP_MILLISECOND;
}

int64_t mp_call_time_left_ms(const mp_call *call)
{
    return (mp_call_deadline(call) - mp_time_monotonic()) / MP_MILLISECOND;
}

int64_t mp_call_sleep_time(const mp_call *call)
{
    return call->task.wait_ms * MP_MILLISECOND;
}

int64_t mp_call_await_host(mp_call *call)
{
    mp_call_response(call)->delivery = MP_TIMED_OUT;
    return mp_call_request(call)->timeout_ms * MP_MILLISECOND;
}

#include "net/host.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void mp_host_write_request(const mp_request *request, int64_t number, mp_buf *out)
{
    if (!request->url.size && *request->body.data == '{') {
        mp_buf_printf(out, "{\"extract\":{\"request\":%" PRId64 ",%s}", number,
                      request->body.data + 1);
        return;
    }
    if (!request->url.size) {
        mp_buf_printf(out, "{\"embed\":{\"request\":%" PRId64 ",\"texts\":%s}}", number,
                      request->body.data);
        return;
    }
    json_t *event = json_pack("{s:{s:I,s:s,s:s,s:o,s:i}}", "http", "request", (json_int_t)number,
                              "method", request->method, "url", request->url.data, "headers",
                              json_deep_copy(request->headers), "max_bytes", MP_JSON_MAX_SIZE);
    out->failed |= !mp_json_put_text(json_object_get(event, "http"), "body", request->body.data);
    mp_json_dump(out, event);
    json_decref(event);
}

static mp_delivery delivery_of(const json_t *failure)
{
    if (mp_json_is(failure, "unreachable"))
        return MP_UNREACHABLE;
    return mp_json_is(failure, "too_large") ? MP_OVERSIZED : MP_CUT_OFF;
}

static void read_answer(const json_t *answer, mp_response *response)
{
    const json_t *body = json_object_get(answer, "body");
    const char *problem = mp_json_text(answer, "message");
    int64_t status = mp_json_int(answer, "status");
    const char *name = NULL;
    json_t *value = NULL;
    json_t *vectors = json_object_get(answer, "vectors");
    response->value = json_incref(vectors ? vectors : json_object_get(answer, "answer"));
    if (response->value) {
        response->status = 200;
        return;
    }
    if (status < 100 || status > 999 || (body && !json_is_string(body))) {
        response->delivery = delivery_of(json_object_get(answer, "failure"));
        /* Whole or not at all, so that a key inside it can still be found and removed. */
        bool fits = problem && strlen(problem) < sizeof response->problem;
        (void)snprintf(response->problem, sizeof response->problem, "%s",
                       fits ? problem : "the host's request failed");
        return;
    }
    response->status = (int)status;
    json_object_foreach (json_object_get(answer, "headers"), name, value) {
        if (json_is_string(value))
            mp_response_note_header(response, name, json_string_value(value));
    }
    mp_buf_add(&response->body, json_string_value(body), json_string_length(body));
    response->delivery = response->body.failed ? MP_NO_MEMORY : MP_ANSWERED;
}

int64_t mp_host_read_response(const char *answer, size_t size, mp_response *response)
{
    mp_error err = {0};
    json_t *parsed = mp_json_parse(answer, size, NULL, MP_INVALID_REQUEST, &err);
    int64_t number = mp_json_int(parsed, "request");
    if (err.code == MP_TOO_LARGE || err.code == MP_OUT_OF_MEMORY)
        response->delivery = err.code == MP_TOO_LARGE ? MP_OVERSIZED : MP_NO_MEMORY;
    else
        read_answer(parsed, response);
    json_decref(parsed);
    return number;
}

#include "backends/hosted/http.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "backends/hosted/failure.h"
#include "backends/hosted/secret.h"
#include "base/ascii.h"
#include "base/text.h"
#include "encoder/hub/fetch.h"

enum {
    MAX_RATE_LIMIT_RETRIES = 2,
    MAX_RETRY_AFTER_MS = 10000,
    FIRST_RATE_LIMIT_WAIT_MS = 1000,
    FAULT_WAIT_MS = 200,
    NEVER = -1,
};

/* A task's latest request. */
typedef struct mp_http_state {
    mp_http http;
    mp_request request;
    mp_response response;
    json_t *answer;
    int64_t until; /* By the monotonic clock. */
    int rate_limits;
    int faults;
    bool is_in_flight;
    bool may_have_arrived; /* An earlier try may have been carried out. */
} mp_http_state;

void mp_http_free(mp_http_state *state)
{
    if (!state)
        return;
    mp_request_clear(&state->request);
    mp_response_clear(&state->response);
    json_decref(state->answer);
    free(state);
}

const mp_request *mp_task_request(const mp_task *task)
{
    return task->download ? &task->download->request : &task->http->request;
}

mp_response *mp_task_response(const mp_task *task)
{
    return task->download ? &task->download->response : &task->http->response;
}

json_t *mp_task_answer(const mp_task *task)
{
    const mp_http_state *c = task->http;
    return c && c->http.target == task->target ? c->answer : NULL;
}

bool mp_task_awaits_change(const mp_task *task)
{
    const mp_http_state *c = task->http;
    return c && c->http.safety != MP_READ && (c->is_in_flight || c->may_have_arrived);
}

mp_step mp_http_unreadable(mp_task *task, const char *what)
{
    mp_failure_unreadable(task->http->http.target, &task->http->response, what, task->err);
    if (task->http->http.safety != MP_READ)
        mp_error_add_doubt(task->err);
    return MP_STEP_FAILED;
}

/* Seconds only: a date needs a clock that agrees with the service's, and reads as no header. */
static int64_t asked_wait(const mp_http_state *c, int64_t otherwise)
{
    const char *seconds = c->response.retry_after;
    size_t digits = strspn(seconds, MP_DIGITS);
    if (!digits || (seconds[digits] && seconds[digits] != '.'))
        return otherwise;
    int64_t wait = digits > 6 ? INT32_MAX : 1000 * strtoll(seconds, NULL, 10);
    for (int64_t unit = 100; seconds[digits] && unit; unit /= 10) {
        char digit = seconds[++digits];
        if (digit < '0' || digit > '9')
            break;
        wait += unit * (digit - '0');
    }
    /* Trying sooner than the service asked would only be refused again. */
    return wait <= MAX_RETRY_AFTER_MS ? wait : NEVER;
}

static int64_t retry_wait(const mp_http_state *c, const mp_error *err)
{
    if (!err->http.retryable || c->http.patience_ms)
        return NEVER;
    if (err->code == MP_RATE_LIMITED)
        return c->rate_limits < MAX_RATE_LIMIT_RETRIES
                   ? asked_wait(c, (int64_t)FIRST_RATE_LIMIT_WAIT_MS << c->rate_limits)
                   : NEVER;
    /* A request that timed out has had its time already. */
    bool is_safe = c->http.safety != MP_CHANGE && err->code != MP_TIMEOUT;
    return is_safe && !c->faults ? asked_wait(c, FAULT_WAIT_MS) : NEVER;
}

static int64_t time_left_ms(const mp_http_state *c)
{
    int64_t left = (c->until - mp_time_monotonic()) / MP_MILLISECOND;
    return left > 0 ? left : 1;
}

static mp_step take_outcome(mp_task *task);

static mp_step send_now(mp_task *task)
{
    mp_http_state *c = task->http;
    mp_response_clear(&c->response);
    json_decref(c->answer);
    c->answer = NULL;
    c->is_in_flight = true;
    if (c->request.timeout_ms > time_left_ms(c))
        c->request.timeout_ms = time_left_ms(c);
    task->resume = take_outcome;
    return MP_STEP_HTTP;
}

static mp_step give_up(mp_task *task)
{
    mp_step (*otherwise)(mp_task *) = task->http->http.otherwise;
    return otherwise && task->err->code != MP_OUT_OF_MEMORY ? otherwise(task) : MP_STEP_FAILED;
}

static mp_step retry_or_give_up(mp_task *task)
{
    mp_http_state *c = task->http;
    const mp_response *response = &c->response;
    mp_failure_describe(c->http.target, &c->request, response, c->answer, task->err);
    if (response->delivery == MP_ANSWERED
            ? response->status >= 500
            : response->delivery != MP_UNREACHABLE && response->delivery != MP_UNTRUSTED)
        c->may_have_arrived = true;
    task->wait_ms = retry_wait(c, task->err);
    if (task->wait_ms != NEVER && task->wait_ms < task->time_left_ms &&
        task->wait_ms < time_left_ms(c)) {
        ++*(task->err->code == MP_RATE_LIMITED ? &c->rate_limits : &c->faults);
        task->resume = send_now;
        return MP_STEP_SLEEP;
    }
    if (mp_task_awaits_change(task))
        mp_error_add_doubt(task->err);
    return give_up(task);
}

/* A host's fetch() drops a byte order mark, and the two drivers must agree. */
static json_t *parse_body(const mp_buf *body, mp_error *err)
{
    size_t skipped =
        mp_text_starts_with(body->data, MP_BYTE_ORDER_MARK) ? strlen(MP_BYTE_ORDER_MARK) : 0;
    return mp_json_parse(body->data + skipped, body->size - skipped, NULL, MP_UNREADABLE_ANSWER,
                         err);
}

static mp_step take_outcome(mp_task *task)
{
    mp_http_state *c = task->http;
    mp_response *response = &c->response;
    mp_error unreadable = {0};
    c->is_in_flight = false;
    c->answer = json_incref(response->value);
    if (response->delivery == MP_ANSWERED && response->body.size)
        c->answer = parse_body(&response->body, &unreadable);
    if (unreadable.code == MP_OUT_OF_MEMORY || !mp_secret_scrub(c->http.target->api_key, c->answer))
        return mp_task_finish(task, NULL);
    if (response->delivery != MP_ANSWERED || response->status / 100 != 2)
        return retry_or_give_up(task);
    c->may_have_arrived = false;
    if (unreadable.code) {
        mp_http_unreadable(task, unreadable.code == MP_TOO_LARGE
                                     ? "keeping to the limit of 64 levels of JSON"
                                     : "valid JSON");
        return give_up(task);
    }
    if (!c->answer)
        c->answer = json_object();
    return c->answer ? c->http.then(task, c->answer) : mp_task_finish(task, NULL);
}

mp_number mp_number_of(int64_t number)
{
    mp_number digits;
    (void)snprintf(digits.text, sizeof digits.text, "%" PRId64, number);
    return digits;
}

static bool add_encoded(const mp_task *task, const mp_target *target, mp_buf *url, const char *text)
{
    static const char unreserved[] = MP_ALPHANUMERIC "-._~";
    /* No encoding saves these from URL parsers, and the request would go to the parent route. */
    bool is_segment = url->size && url->data[url->size - 1] == '/';
    if (is_segment && (!*text || strcmp(text, ".") == 0 || strcmp(text, "..") == 0))
        return mp_fail(task->err, MP_INVALID_ARGUMENT, "an id cannot be empty, \".\" or \"..\"");
    for (; *text; text++) {
        if (strchr(unreserved, *text) || (*text == ':' && target->backend->service->keeps_colons))
            mp_buf_add(url, text, 1);
        else
            mp_buf_printf(url, "%%%02X", (unsigned char)*text);
    }
    return true;
}

static bool write_url(mp_task *task, mp_buf *url, const mp_target *target, const char *path,
                      va_list parts)
{
    if (!target->base_url)
        return true;
    mp_buf_puts(url, target->base_url);
    for (const char *gap; (gap = strstr(path, "%s")); path = gap + 2) {
        mp_buf_add(url, path, (size_t)(gap - path));
        if (!add_encoded(task, target, url, va_arg(parts, const char *)))
            return false;
    }
    mp_buf_puts(url, path);
    return true;
}

static bool write_rest(mp_task *task, mp_request *request, const mp_http *http)
{
    const mp_target *target = http->target;
    bool is_hurried = http->patience_ms && http->patience_ms < target->timeout_ms;
    request->method = http->method;
    request->headers = target->headers;
    request->timeout_ms = is_hurried ? http->patience_ms : target->timeout_ms;
    request->route = &target->route;
    if (!json_is_null(http->body))
        mp_json_dump(&request->body, http->body);
    if (request->url.failed || request->body.failed)
        return mp_no_memory(task->err);
    return mp_json_fits(request->body.size, task->err);
}

mp_step mp_http_send(mp_task *task, mp_http http, const char *path, ...)
{
    mp_http_state *c = calloc(1, sizeof *c);
    http.target = http.target ? http.target : task->target;
    va_list parts;
    va_start(parts, path);
    bool ok = c ? write_url(task, &c->request.url, http.target, path, parts) &&
                      write_rest(task, &c->request, &http)
                : mp_no_memory(task->err);
    va_end(parts);
    json_decref(http.body);
    if (!ok) {
        mp_http_free(c);
        return MP_STEP_FAILED;
    }
    c->http = http;
    c->http.body = NULL;
    c->until = http.limit_ms ? mp_time_monotonic() + http.limit_ms * MP_MILLISECOND : INT64_MAX;
    /* Only now, since the path and the body may have borrowed from the last answer. */
    mp_http_free(task->http);
    task->http = c;
    return send_now(task);
}

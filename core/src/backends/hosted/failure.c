#include "backends/hosted/failure.h"

#include <inttypes.h>

#include "backends/hosted/secret.h"

static const struct {
    int from, to;
    mp_code code;
    const char *advice;
} statuses[] = {
    {300, 399, MP_SERVICE_ERROR,
     "redirects are never followed; set `base_url` to the final address"},
    {401, 401, MP_UNAUTHORIZED, "the key was not accepted; check `api_key`"},
    {402, 402, MP_QUOTA_EXCEEDED, "the account's credit or quota is spent; retrying will not help"},
    {403, 403, MP_FORBIDDEN, "the key is not allowed to do this"},
    {404, 404, MP_NOT_FOUND, "check the id or address, and `base_url`"},
    {408, 408, MP_TIMEOUT, "try again"},
    {409, 409, MP_CONFLICT, "it clashes with what is stored; retrying will not help"},
    {413, 413, MP_TOO_LARGE, "send less at a time"},
    {429, 429, MP_RATE_LIMITED, "too many requests; wait, then try again"},
    {400, 400, MP_INVALID_ARGUMENT, "correct the arguments"},
    {422, 422, MP_INVALID_ARGUMENT, "correct the arguments"},
    {500, 599, MP_SERVICE_ERROR, "the fault is the service's; try again later"},
    {0, 999, MP_SERVICE_ERROR, "check `base_url`"},
};

static const char *url_option(const mp_target *target)
{
    const char *name = target->backend->service->url_option;
    return name ? name : "`base_url`";
}

/* The key goes first and the cut comes after, or the cut could leave a part of it unrecognised. */
static void copy_clean(char *to, size_t size, const char *text, const mp_target *target)
{
    mp_buf clean = {0};
    mp_secret_remove(target->api_key, text ? text : "", text ? strlen(text) : 0, &clean);
    mp_error_copy_text(to, size, clean.failed ? "" : mp_buf_text(&clean));
    mp_buf_free(&clean);
}

static void add_facts(const mp_target *target, const mp_response *response,
                      const mp_service_error *reported, mp_error *err)
{
    mp_http_facts *facts = &err->http;
    facts->was_tried = true;
    facts->status = response->status;
    copy_clean(facts->request_id, sizeof facts->request_id,
               response->request_id[0] ? response->request_id : reported->request_id, target);
    copy_clean(facts->service_code, sizeof facts->service_code, reported->code, target);
    copy_clean(facts->service_message, sizeof facts->service_message, reported->message, target);
}

static void describe_status(const mp_target *target, const mp_response *response,
                            const json_t *body, mp_error *err)
{
    mp_service_error reported = {0};
    size_t row = 0;
    while (response->status < statuses[row].from || response->status > statuses[row].to)
        row++;
    target->backend->service->read_error(response->status, body, &reported);
    mp_code code = statuses[row].code;
    const char *advice = statuses[row].advice;
    if (code == MP_RATE_LIMITED && reported.is_quota) {
        code = MP_QUOTA_EXCEEDED;
        advice = "a quota or spending cap is reached; retrying will not help";
    }
    if (reported.is_unserved)
        code = MP_SERVICE_ERROR;
    mp_error facts = {0};
    add_facts(target, response, &reported, &facts);
    const char *name = facts.http.service_code;
    const char *said = facts.http.service_message;
    mp_error_set(err, code, "%s answered %d%s%s%s%s%s: %s", target->backend->service->title,
                 response->status, *name ? " " : "", name, *said ? " (\"" : "", said,
                 *said ? "\")" : "", reported.advice ? reported.advice : advice);
    err->http = facts.http;
    err->http.retryable = code == MP_RATE_LIMITED || code == MP_TIMEOUT || response->status >= 500;
    mp_buf_free(&reported.scratch);
}

void mp_failure_describe(const mp_target *target, const mp_request *request,
                         const mp_response *response, const json_t *body, mp_error *err)
{
    const char *title = target->backend->service->title;
    char problem[sizeof response->problem];
    copy_clean(problem, sizeof problem, response->problem, target);
    switch (response->delivery) {
    case MP_ANSWERED:
        describe_status(target, response, body, err);
        return;
    case MP_NO_MEMORY:
        mp_no_memory(err);
        return;
    case MP_UNREACHABLE:
        mp_error_set(err, MP_NETWORK_ERROR,
                     "%s could not be reached (%s); check the network and %s", title, problem,
                     url_option(target));
        break;
    case MP_UNTRUSTED:
        mp_error_set(err, MP_NETWORK_ERROR,
                     "no trusted connection to %s (%s); for a private authority, set `ca_file`",
                     title, problem);
        break;
    case MP_CUT_OFF:
        mp_error_set(err, MP_NETWORK_ERROR, "%s gave no answer (%s)", title, problem);
        break;
    case MP_TIMED_OUT:
        mp_error_set(err, MP_TIMEOUT, "%s gave no answer within the `timeout_ms` of %" PRId64,
                     title, request->timeout_ms);
        break;
    case MP_OVERSIZED:
        mp_error_set(err, MP_TOO_LARGE, "%s's answer is over the limit of 32 MiB; ask for less",
                     title);
        break;
    }
    err->http.was_tried = true;
    err->http.retryable = response->delivery != MP_UNTRUSTED && response->delivery != MP_OVERSIZED;
}

void mp_failure_unreadable(const mp_target *target, const mp_response *response, const char *what,
                           mp_error *err)
{
    mp_error_set(err, MP_UNREADABLE_ANSWER,
                 "%s answered %d, but without %s; check that %s leads to its API",
                 target->backend->service->title, response->status, what, url_option(target));
    add_facts(target, response, &(mp_service_error){0}, err);
}

void mp_failure_add_progress(mp_error *err, size_t written)
{
    if (!written)
        return;
    mp_error_prefix(err, "%zu of the items %s written, and then: ", written,
                    written == 1 ? "was" : "were");
    err->http.retryable = false;
}

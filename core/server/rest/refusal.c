/* Errors, as the API's clients read them. */
#include "server/rest/request.h"

static const char *code_for(unsigned status)
{
    switch (status) {
    case 401:
        return "UNAUTHORIZED";
    case 403:
        return "FORBIDDEN";
    case 404:
        return "NOT_FOUND";
    case 409:
        return "CONFLICT";
    case 429:
        return "RATE_LIMITED";
    case 501:
        return "NOT_IMPLEMENTED";
    default:
        return status < 500 ? "VALIDATION_ERROR" : "INTERNAL";
    }
}

static const char *field_for(const rest_field *field, const char *argument, size_t size)
{
    for (; field && field->name; field++) {
        if (field->argument && strlen(field->argument) == size &&
            memcmp(field->argument, argument, size) == 0)
            return field->name;
    }
    return NULL;
}

/* An operation's message names its own arguments, between backticks. */
static json_t *with_field_names(const char *message, const rest_field *fields)
{
    for (const char *tick = strchr(message, '`'); tick; tick = strchr(tick + 1, '`')) {
        size_t size = strcspn(tick + 1, "`");
        const char *name = field_for(fields, tick + 1, size);
        if (!name)
            continue;
        json_t *rest = with_field_names(tick + 1 + size, fields);
        json_t *whole = rest ? json_sprintf("%.*s`%s%s", (int)(tick - message), message, name,
                                            json_string_value(rest))
                             : NULL;
        json_decref(rest);
        return whole;
    }
    return json_string(message);
}

/* The own stores have every operation, so only a pin can make one unsupported. */
static bool is_beyond_key(const json_t *error)
{
    return same_text(error_code(error), "unsupported");
}

static json_t *message_for(const json_t *error, const rest_request *request)
{
    if (is_beyond_key(error))
        return json_string("this key is confined to one domain, and this route needs a key for "
                           "the whole account");
    bool is_from_operation = request && !same_text(error_code(error), "invalid_request");
    return with_field_names(error_message(error), is_from_operation ? request->fields : NULL);
}

static json_t *details_for(unsigned status, const json_t *error)
{
    if (status != 401)
        return json_null();
    const char *reason = text_of(error, "service_code");
    return json_pack("{ss}", "reason", reason ? reason : "invalid_key");
}

void rest_refuse(srv_exchange *x, unsigned status, const json_t *error)
{
    /* Clients tell a missing route from a missing memory by the lack of a `code`. */
    if (status == 404 && !x->state) {
        exchange_respond_json(x, status, json_pack("{ss}", "detail", "Not Found"));
        return;
    }
    if (is_beyond_key(error))
        status = 403;
    bool is_retryable = (status == 503 && !is_set(error, "outcome_unknown")) ||
                        same_text(error_code(error), "rate_limited");
    json_t *body = json_pack("{sssosbso?so}", "code", code_for(status), "message",
                             message_for(error, x->state), "retryable", is_retryable, "requestId",
                             json_string(exchange_header(x, "X-Request-Id")), "details",
                             details_for(status, error));
    rest_request_free(x->state);
    exchange_respond_json(x, status, body);
}

#include "server/rest/request.h"

#include <stdlib.h>

#include "server/parse.h"

bool rest_fail(json_t **error, json_t *value)
{
    *error = value;
    return false;
}

static json_t *keep_if(bool ok, json_t *value)
{
    if (ok)
        return value;
    json_decref(value);
    return NULL;
}

/* The parser's own message quotes the text, which may be private or not even UTF-8. */
static json_t *read_body(rest_request *request, json_t **error)
{
    const srv_exchange *x = request->exchange;
    if (!x->body_size)
        return json_object();
    /* The library's limit holds here too, since the library never sees a field that is ignored. */
    mp_json_reading reading = {MP_JSON_MAX_DEPTH, .refuses_nul = true,
                               .refuses_repeated_keys = true};
    json_t *body = mp_json_read(x->body, x->body_size, &reading);
    request->is_mended = reading.is_mended;
    if (reading.fault == MP_JSON_TOO_DEEP)
        *error = error_new("too_large", "the body is nested over the limit of %d levels",
                           MP_JSON_MAX_DEPTH);
    else if (!body && reading.fault != MP_JSON_NO_MEMORY)
        *error = error_new("invalid_request", "the body is not valid JSON at byte %zu: %s",
                           reading.position, mp_json_fault_text(reading.fault));
    return body;
}

static const rest_field *find_field(const rest_field *fields, const char *name)
{
    for (; fields && fields->name; fields++) {
        if (same_text(fields->name, name))
            return fields;
    }
    return NULL;
}

bool rest_check_domain(rest_request *request, json_t *args, json_t **error)
{
    json_t *domain = json_object_get(args, "domain");
    if (!domain)
        return true;
    json_t *question = json_pack("{sssO}", "ask", "admit_domain", "domain", domain);
    json_t *answer = client_answer(request->exchange->client, question, error);
    bool is_admitted = answer != NULL;
    json_decref(answer);
    return is_admitted;
}

/* Clients spell out the default domain, so it also stands for a confined key's own. */
static bool settle_domain(rest_request *request, json_t *args, json_t **error)
{
    if (rest_check_domain(request, args, error))
        return true;
    if (!same_text(error_code(*error), "forbidden") ||
        !same_text(text_of(args, "domain"), REST_DEFAULT_DOMAIN))
        return false;
    json_decref(*error);
    *error = NULL;
    return json_object_del(args, "domain") == 0;
}

/* Content may be mended, but a name is compared byte for byte. */
static bool is_broken_name(const rest_request *request, const rest_field *field,
                           const json_t *value)
{
    return request->is_mended && may_be_mended(value) &&
           (same_text(field->argument, "domain") || same_text(field->argument, "ref") ||
            same_text(field->argument, "ref_prefix") || same_text(field->argument, "thread"));
}

json_t *rest_arguments(rest_request *request, json_t *given, json_t **error)
{
    json_t *args = json_object();
    bool ok = args && (json_is_object(given) ||
                       rest_fail(error, error_new("invalid_request", "send a JSON object")));
    for (void *it = json_object_iter(given); ok && it; it = json_object_iter_next(given, it)) {
        const rest_field *field = find_field(request->fields, json_object_iter_key(it));
        json_t *value = json_object_iter_value(it);
        if (!field)
            ok = rest_fail(error, error_unknown("field", json_object_iter_key(it)));
        else if (is_broken_name(request, field, value))
            ok = rest_fail(error, error_new("invalid_request",
                                            "`%s` holds half of a surrogate pair", field->name));
        else if (field->argument)
            ok = json_object_set(args, field->argument, value) == 0;
    }
    return keep_if(ok && settle_domain(request, args, error), args);
}

/* The library checks the rest, but cannot see that a name was mended, nor whose key this is. */
static json_t *read_verbatim(rest_request *request, json_t **error)
{
    json_t *args = request->body = read_body(request, error);
    if (!args)
        return NULL;
    if (!json_is_object(args))
        *error = error_new("invalid_request", "send a JSON object");
    else if (request->is_mended)
        *error = error_new("invalid_request", "the body holds half of a surrogate pair");
    else if (json_object_get(args, "all_accounts"))
        *error = error_new("forbidden", "a key acts for its own account; leave out `all_accounts`");
    else if (rest_check_domain(request, args, error))
        return json_incref(args);
    return NULL;
}

static json_t *read_request(rest_request *request, json_t **error)
{
    const srv_exchange *x = request->exchange;
    const rest_endpoint *endpoint = request->endpoint;
    request->body = read_body(request, error);
    json_t *args = request->body ? rest_arguments(request, request->body, error) : NULL;
    return keep_if(
        args &&
            (!endpoint->segment ||
             json_object_set(args, endpoint->segment, json_array_get(x->segments, 0)) == 0) &&
            (!endpoint->refine || endpoint->refine(request, args, error)),
        args);
}

void rest_request_free(rest_request *request)
{
    if (request)
        json_decref(request->body);
    free(request);
}

static void answer(srv_exchange *x, json_t *result)
{
    rest_request *request = x->state;
    const rest_endpoint *endpoint = request->endpoint;
    json_t *body = endpoint->reply ? endpoint->reply(request, result) : json_incref(result);
    rest_request_free(request);
    exchange_respond_json(x, 200, body);
}

static void serve(srv_exchange *x, const rest_endpoint *endpoint, bool is_verbatim)
{
    if (x->server->settings.is_hosted) {
        exchange_refuse(x, 501,
                        error_new("not_served", "this server is in front of a hosted service and "
                                                "has no REST API; use its MCP endpoint, /mcp"));
        return;
    }
    json_t *error = NULL;
    json_t *args = NULL;
    rest_request *request = x->state = malloc(sizeof *request);
    if (request) {
        *request = (rest_request){endpoint, x, endpoint->fields, .started_ms = clock_ms()};
        args = (is_verbatim ? read_verbatim : read_request)(request, &error);
    }
    if (args)
        exchange_operate(x, endpoint->operation, args, answer);
    else
        exchange_refuse(x, 0, error);
}

void rest_serve(srv_exchange *x, const rest_endpoint *endpoint)
{
    serve(x, endpoint, false);
}

void rest_serve_verbatim(srv_exchange *x, const rest_endpoint *endpoint)
{
    serve(x, endpoint, true);
}

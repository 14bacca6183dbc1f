/* From a key to the client that it may use. The store is asked every time, so that a revocation by
 * any process holds from the next request on. */
#include <strings.h>

#include "server/http/wire.h"
#include "server/signup.h"

const char *access_bearer_token(srv_exchange *x)
{
    const char *authorization = exchange_header(x, "authorization");
    if (!authorization || strncasecmp(authorization, "Bearer ", strlen("Bearer ")) != 0)
        return NULL;
    const char *token = authorization + strlen("Bearer ");
    return token + strspn(token, " ");
}

static const char *secret_of(srv_request *r)
{
    srv_exchange *x = &r->x;
    if (r->match.secret)
        return json_string_value(r->match.secret);
    if (x->route->key == KEY_IN_COOKIE)
        return exchange_cookie(x, key_cookie_name(x));
    const char *key = exchange_header(x, "x-api-key");
    return key ? key : access_bearer_token(x);
}

static bool start_check(srv_request *r, srv_call_done *done)
{
    srv_server *server = r->x.server;
    json_t *request = json_pack("{sss{sOsb}}", "op", "check_key", "args", "key", r->secret,
                                "exclusive", server->settings.is_hosted);
    r->is_checking_key = calls_start(server->calls, server->keys, request, done, r) != 0;
    r->holders += r->is_checking_key;
    return r->is_checking_key;
}

/* A server that was given an account or a domain serves nothing else. */
static bool narrow(const srv_settings *settings, json_t *key, json_t **error)
{
    const char *names[] = {"account", "domain"};
    /* A confined key reads its own domain, whatever else the server may. */
    if (json_object_get(key, "domain") && json_object_set_new(key, "also_read", json_array()) != 0)
        return false;
    for (size_t i = 0; i < COUNT(names); i++) {
        json_t *served = json_object_get(settings->options, names[i]);
        json_t *own = json_object_get(key, names[i]);
        if (served && own && !json_equal(served, own)) {
            *error = error_new("forbidden", "this server serves one %s, and the key is another's",
                               names[i]);
            return false;
        }
        if (served && json_object_set(key, names[i], served) != 0)
            return false;
    }
    return signup_cap_bytes(settings, key);
}

static void accept_key(srv_request *r, json_t *key)
{
    srv_exchange *x = &r->x;
    bool is_counted = x->key != NULL;
    json_decref(x->key);
    x->key = json_incref(key);
    r->checked = clock_ms();
    if (!is_counted && !rates_admit_request(r))
        return;
    json_t *error = NULL;
    mempin_client_free(x->client);
    x->client = narrow(&x->server->settings, key, &error)
                    ? server_client_for(x->server, key, &error)
                    : NULL;
    if (!x->client) {
        bool is_transient = same_text(error_code(error), "out_of_memory");
        exchange_refuse(x, is_transient ? 0 : MHD_HTTP_FORBIDDEN, error);
        return;
    }
    x->secret = json_string_value(r->secret);
    if (r->after_key)
        r->after_key(x);
}

static void on_checked(void *request, json_t *key, json_t *error)
{
    srv_request *r = request;
    r->is_checking_key = false;
    if (!r->is_ended && key)
        accept_key(r, key);
    else if (!r->is_ended)
        exchange_refuse(&r->x, 0, json_incref(error));
    if (r->stage == STAGE_HEADERS)
        connection_resume(r->connection);
    request_release(r);
}

/* Only the store can tell a good key from a bad one, and good ones may share an address with a
 * flood. So the keys from addresses that send many bad ones are looked up too, but one at a time:
 * nobody else ever waits behind more than one, and a good one only waits its turn. */
static void check_queued(srv_http *http);

static void on_queued_checked(void *request, json_t *key, json_t *error)
{
    srv_http *http = ((srv_request *)request)->http;
    on_checked(request, key, error);
    http->is_checking_queued = false;
    check_queued(http);
}

static void check_queued(srv_http *http)
{
    while (!http->is_checking_queued && http->queued.first) {
        srv_request *r = LIST_MEMBER(http->queued.first, srv_connection, link)->request;
        connection_serve(r->connection);
        r->is_queued = false;
        http->is_checking_queued = start_check(r, on_queued_checked);
        if (!http->is_checking_queued)
            exchange_refuse(&r->x, 0, NULL);
    }
}

static void queue_check(srv_request *r)
{
    r->is_checking_key = r->is_queued = true;
    connection_queue(r->connection);
    check_queued(r->http);
}

static void refuse_key(srv_exchange *x, const char *reason, const char *message)
{
    exchange_refuse(
        x, 0,
        json_pack("{ssssss}", "code", "unauthorized", "message", message, "service_code", reason));
}

void exchange_authenticate(srv_exchange *x, const char *secret, void (*next)(srv_exchange *x))
{
    srv_request *r = request_of(x);
    json_t *earlier = r->secret;
    r->secret = secret && *secret ? json_string(secret) : NULL;
    r->after_key = next;
    x->secret = NULL;
    if (!secret || !*secret)
        refuse_key(x, "missing_key",
                   "an API key is needed, as `Authorization: Bearer KEY` or `X-Api-Key: KEY`; "
                   "`mempin keys create` makes one");
    else if (!r->secret)
        refuse_key(x, "invalid_key", "the API key is not text; copy it again");
    else if (!x->key && limiter_is_low(&r->http->rates[RATE_OF_BAD_KEYS], r->address))
        queue_check(r);
    else if (!start_check(r, on_checked))
        exchange_refuse(x, 0, NULL);
    json_decref(earlier);
}

void access_check(srv_request *r, void (*next)(srv_exchange *x))
{
    exchange_authenticate(&r->x, secret_of(r), next);
}

/* A store that cannot answer now is no reason to end a stream: each call is checked by itself. */
static void on_rechecked(void *request, json_t *key, json_t *error)
{
    srv_request *r = request;
    r->is_checking_key = false;
    if (!key && same_text(error_code(error), "unauthorized"))
        connection_drop(r->connection);
    request_release(r);
}

void access_recheck(srv_request *r)
{
    if (r->x.secret && !r->is_checking_key)
        start_check(r, on_rechecked);
}

static void on_operated(void *request, json_t *result, json_t *error)
{
    srv_request *r = request;
    if (result)
        r->after_operation(&r->x, result);
    else
        exchange_refuse(&r->x, 0, json_incref(error));
}

static void operate(srv_exchange *x, mempin_client *client, const char *operation, json_t *args,
                    srv_exchange_next *next)
{
    request_of(x)->after_operation = next;
    json_t *request = json_pack("{ssso}", "op", operation, "args", args);
    if (!calls_start(x->server->calls, client, request, on_operated, x))
        exchange_refuse(x, 0, NULL);
}

void exchange_operate(srv_exchange *x, const char *operation, json_t *args, srv_exchange_next *next)
{
    operate(x, x->client, operation, args, next);
}

void exchange_operate_on_keys(srv_exchange *x, const char *operation, json_t *args,
                              srv_exchange_next *next)
{
    json_t *error = NULL;
    mempin_client *client = server_key_client_for(x->server, x->key, &error);
    if (client) {
        operate(x, client, operation, args, next);
    } else {
        json_decref(args);
        exchange_refuse(x, 0, error);
    }
    mempin_client_free(client);
}

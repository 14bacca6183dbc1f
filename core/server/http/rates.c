/* Limits on a key's requests and bytes, and on an address's requests with no valid key. */
#include "server/http/wire.h"
#include "server/signup.h"

enum { MINUTE_MS = 60000 };

void rates_open(srv_http *http)
{
    const srv_settings *settings = &http->server.settings;
    int64_t bytes = settings->bytes_per_minute;
    const int64_t counts[RATE_COUNT] = {
        [RATE_OF_REQUESTS] = settings->requests_per_minute,
        [RATE_OF_BYTES] = bytes,
        [RATE_OF_SIGNUP_BYTES] =
            bytes && bytes < SIGNUP_BYTES_PER_MINUTE ? bytes : SIGNUP_BYTES_PER_MINUTE,
        [RATE_OF_BAD_KEYS] = settings->bad_keys_per_minute,
    };
    for (size_t i = 0; i < RATE_COUNT; i++)
        http->rates[i] = (srv_limiter){.count = counts[i], .period_ms = MINUTE_MS};
}

static int64_t take(srv_request *r, srv_rate rate, const char *name, size_t tokens)
{
    int64_t wait = limiter_take(&r->http->rates[rate], name, (int64_t)tokens);
    if (wait)
        exchange_add_header(&r->x, "Retry-After", "%lld", (long long)wait);
    return wait;
}

static bool take_from_key(srv_request *r, srv_rate rate, size_t tokens, const char *unit)
{
    if (!take(r, rate, text_of(r->x.key, "id"), tokens))
        return true;
    exchange_refuse(&r->x, 0,
                    error_new("rate_limited", "this key is over %lld %s a minute",
                              (long long)r->http->rates[rate].count, unit));
    return false;
}

bool rates_admit_request(srv_request *r)
{
    return take_from_key(r, RATE_OF_REQUESTS, 1, "requests");
}

static size_t bytes_sent(const srv_request *r)
{
    size_t bytes = r->x.body_size;
    for (void *it = json_object_iter(r->query); it; it = json_object_iter_next(r->query, it))
        bytes += json_string_length(json_object_iter_value(it));
    return bytes;
}

/* A sign-up pays for its values too, since the store may write a row for an item of a few bytes. */
bool rates_admit_content(srv_request *r, size_t values)
{
    size_t bytes = bytes_sent(r);
    if (is_signup(r->x.key))
        return take_from_key(r, RATE_OF_SIGNUP_BYTES, bytes + values * VALUE_COST, "bytes");
    return !r->x.key || take_from_key(r, RATE_OF_BYTES, bytes, "bytes");
}

/* With its bytes, a request pays for a minute at most, or no wait would ever let it in. */
bool rates_admit_values(srv_request *r, size_t values)
{
    size_t most = (size_t)r->http->rates[RATE_OF_SIGNUP_BYTES].count, paid = bytes_sent(r);
    size_t left = paid < most ? most - paid : 0, cost = values * VALUE_COST;
    return !is_signup(r->x.key) ||
           take_from_key(r, RATE_OF_SIGNUP_BYTES, cost < left ? cost : left, "bytes");
}

bool rates_admit_size(srv_request *r, size_t size)
{
    size_t limit = (size_t)r->x.server->settings.max_body;
    const char *whose = ", which is this server's --max-body";
    if (r->x.route->key == KEY_NONE) {
        limit = KEYLESS_BODY;
        whose = "";
    } else if (is_signup(r->x.key) && limit > SIGNUP_BODY) {
        limit = SIGNUP_BODY;
        whose = ", which is the most for a key from a sign-up; send it in parts";
    }
    if (size > limit)
        exchange_refuse(&r->x, 0,
                        error_new("too_large", "the body is over %zu bytes%s", limit, whose));
    return size <= limit;
}

json_t *rates_count_bad_key(srv_request *r, json_t *error)
{
    if (!take(r, RATE_OF_BAD_KEYS, r->address, 1))
        return error;
    json_t *refusal = json_pack(
        "{sssssO*}", "code", "rate_limited", "message",
        "this request has no valid key, like too many others from your address; check the key",
        "service_code", json_object_get(error, "service_code"));
    json_decref(error);
    return refusal;
}

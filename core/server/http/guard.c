/* Who is asking, and from which site. A page elsewhere must not reach the server through a
 * visitor's browser, whether by naming it or by pointing a name of its own at it. */
#include <arpa/inet.h>
#include <stdio.h>
#include <strings.h>

#include "server/http/wire.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

/* The length of the name in "name" or "name:port", or 0 if the text is neither. */
static size_t name_size(const char *host)
{
    size_t size = strspn(host, NAME_CHARACTERS);
    if (*host == '[') {
        size = 1 + strspn(host + 1, "0123456789abcdefABCDEF:.");
        if (host[size++] != ']')
            return 0;
    }
    size_t digits = host[size] == ':' ? strspn(host + size + 1, "0123456789") : 0;
    return host[digits ? size + 1 + digits : size] ? 0 : size;
}

static const char *host_of(const char *origin)
{
    if (strncmp(origin, "https://", strlen("https://")) == 0)
        return origin + strlen("https://");
    return strncmp(origin, "http://", strlen("http://")) == 0 ? origin + strlen("http://") : "";
}

bool is_origin(const char *text)
{
    return name_size(host_of(text)) > 0;
}

static bool same_name(const char *host, const char *other)
{
    return name_size(host) == name_size(other) && strncasecmp(host, other, name_size(host)) == 0;
}

/* An address cannot be pointed elsewhere as a name can, so any is safe. */
static bool is_our_host(const srv_http *http, const char *host)
{
    const char *public_url = http->server.settings.public_url;
    if (!host || !name_size(host))
        return false;
    if (same_name(host, "localhost") || same_name(host, "127.0.0.1") || same_name(host, "[::1]") ||
        same_name(host, host_of(http->server.url)) ||
        (public_url && same_name(host, host_of(public_url))))
        return true;
    return !http->is_loopback && (*host == '[' || strspn(host, "0123456789.") == name_size(host));
}

static bool same_origin(const char *a, const char *b)
{
    return b && strcasecmp(a, b) == 0;
}

static bool is_allowed_origin(const srv_request *r, const char *origin)
{
    const json_t *origins = r->http->server.settings.origins;
    if (srv_services[r->match.service]->is_for_browsers)
        return false;
    for (size_t i = 0; i < json_array_size(origins); i++) {
        if (same_origin(origin, json_string_value(json_array_get(origins, i))))
            return true;
    }
    return false;
}

/* One customer of an IPv6 network has a whole /64. */
static void name_address(srv_request *r, int family, const void *address)
{
    struct in6_addr wide;
    if (family == AF_INET6) {
        memcpy(&wide, address, sizeof wide);
        if (IN6_IS_ADDR_V4MAPPED(&wide)) {
            family = AF_INET;
            address = &wide.s6_addr[12];
        } else if (!IN6_IS_ADDR_LOOPBACK(&wide)) {
            memset(&wide.s6_addr[8], 0, 8);
            address = &wide;
        }
    }
    inet_ntop(family, address, r->address, sizeof r->address);
}

/* Only the last of X-Forwarded-For is the proxy's word. The client may have written the rest. */
static void find_address(srv_request *r)
{
    const char *chain = exchange_header(&r->x, "x-forwarded-for");
    if (chain && r->http->server.settings.is_behind_proxy) {
        const char *last = strrchr(chain, ',');
        last = last ? last + 1 + strspn(last + 1, " \t") : chain;
        int family = strchr(last, ':') ? AF_INET6 : AF_INET;
        struct in6_addr parsed;
        if (inet_pton(family, last, &parsed) == 1) {
            name_address(r, family, &parsed);
            return;
        }
    }
    const struct sockaddr *peer =
        mhd.get_connection_info(r->connection->handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    if (peer->sa_family == AF_INET6)
        name_address(r, AF_INET6, &((const struct sockaddr_in6 *)peer)->sin6_addr);
    else
        name_address(r, AF_INET, &((const struct sockaddr_in *)peer)->sin_addr);
}

/* Returns false if it has answered a preflight. */
static bool add_cors_headers(srv_request *r, const char *origin)
{
    srv_exchange *x = &r->x;
    exchange_add_header(x, "Access-Control-Allow-Origin", "%s", origin);
    exchange_add_header(x, "Access-Control-Expose-Headers",
                        "Mcp-Session-Id, Retry-After, WWW-Authenticate, X-Request-Id");
    exchange_add_header(x, "Vary", "Origin");
    if (!same_text(x->method, "OPTIONS") || !r->match.pattern)
        return true;
    exchange_add_header(x, "Access-Control-Allow-Methods", "%s", r->match.methods);
    exchange_add_header(x, "Access-Control-Allow-Headers", "*, Authorization");
    exchange_add_header(x, "Access-Control-Max-Age", "7200");
    exchange_respond(x, MHD_HTTP_NO_CONTENT, NULL, NULL, 0);
    return false;
}

static bool refuse(srv_request *r, const char *message)
{
    exchange_refuse(&r->x, 0, error_new("forbidden", "%s", message));
    return false;
}

bool guard_admits(srv_request *r)
{
    srv_exchange *x = &r->x;
    find_address(r);
    const char *host = exchange_header(x, "host");
    if (!is_our_host(r->http, host))
        return refuse(r, "the server does not answer to this Host; name it with --public-url");

    r->origin = json_sprintf("%s://%s", r->http->certificate ? "https" : "http", host);
    if (!r->origin) {
        exchange_refuse(x, 0, NULL);
        return false;
    }
    const char *direct = json_string_value(r->origin);
    const char *public_url = x->server->settings.public_url;
    x->origin = public_url ? public_url : direct;

    const char *origin = exchange_header(x, "origin");
    bool is_direct = !public_url || !same_name(host, host_of(public_url));
    if (!origin || same_origin(origin, x->origin) || (is_direct && same_origin(origin, direct)))
        return true;
    if (is_allowed_origin(r, origin))
        return add_cors_headers(r, origin);
    return refuse(r, "pages of this Origin may not call the server; see --allow-origin");
}

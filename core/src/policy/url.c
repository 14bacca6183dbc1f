#include "policy/url.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/text.h"

const char *mp_url_trim(const char *text, size_t *size)
{
    *size = strlen(text);
    text = mp_text_trim(text, size);
    while (*size && text[*size - 1] == '/')
        --*size;
    return text;
}

static bool skip(const char **at, const char *prefix)
{
    bool found = strncasecmp(*at, prefix, strlen(prefix)) == 0;
    *at += found ? strlen(prefix) : 0;
    return found;
}

static size_t host_size(const char *host)
{
    if (*host != '[')
        return strspn(host, MP_ALPHANUMERIC "-._");
    size_t inside = strspn(host + 1, MP_DIGITS "abcdefABCDEF:.");
    return inside && host[inside + 1] == ']' ? inside + 2 : 0;
}

static bool names_loopback(const char *host, size_t size)
{
    static const char *const names[] = {"localhost", "127.0.0.1", "[::1]"};
    for (size_t i = 0; i < MP_COUNT(names); i++) {
        if (size == strlen(names[i]) && strncasecmp(host, names[i], size) == 0)
            return true;
    }
    return false;
}

static bool is_port_and_path(const char *rest)
{
    if (skip(&rest, ":")) {
        size_t digits = strspn(rest, MP_DIGITS);
        if (digits < 1 || digits > 5 || strtol(rest, NULL, 10) > 65535)
            return false;
        rest += digits;
    }
    return !*rest || (*rest == '/' && !rest[strspn(rest, MP_ALPHANUMERIC "/-._~%:@!$&'()*+,;=")]);
}

bool mp_url_check(const char *text, const char *source, mp_plain_http http, bool *is_direct,
                  mp_error *err)
{
    bool is_https = skip(&text, "https://");
    bool has_scheme = is_https || skip(&text, "http://");
    if (has_scheme && memchr(text, '@', strcspn(text, "/?#")))
        return mp_fail(err, MP_INSECURE_BASE_URL, "%s holds credentials; pass them as `api_key`",
                       source);
    size_t size = host_size(text);
    if (!has_scheme || !size || !is_port_and_path(text + size))
        return mp_fail(err, MP_INSECURE_BASE_URL,
                       "%s must be https:// and a host, with at most a port and a path", source);
    bool is_loopback = names_loopback(text, size);
    if (!is_https && !is_loopback && http != MP_HTTP_ALLOWED)
        return mp_fail(
            err, MP_INSECURE_BASE_URL,
            "%s must use https, unless its host is localhost, 127.0.0.1 or [::1]%s", source,
            http == MP_HTTP_NOT_ALLOWED ? "; on a network that you trust, set `allow_http`" : "");
    /* A proxy would read the key off plain HTTP, and its loopback is not ours. */
    *is_direct = is_loopback || !is_https;
    return true;
}

bool mp_url_is_api_version(const char *query, size_t size)
{
    const char *version = query;
    return skip(&version, "?api-version=") && version < query + size &&
           version + strspn(version, MP_ALPHANUMERIC "-._") == query + size;
}

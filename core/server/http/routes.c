#include "server/http/routes.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

const srv_service *const srv_services[SERVICE_COUNT] = {
    [SERVICE_MCP] = &mcp_service,
    [SERVICE_REST] = &rest_service,
    [SERVICE_PAGE] = &page_service,
    [SERVICE_METRICS] = &metrics_service,
};

json_t *url_decode(const char *text, size_t size)
{
    unsigned char *bytes = malloc(size + 1);
    size_t used = 0;
    bool is_valid = bytes != NULL;
    for (size_t i = 0; is_valid && i < size; i++, used++) {
        bytes[used] = (unsigned char)text[i];
        if (text[i] == '%') {
            is_valid = size - i > 2 &&
                       sodium_hex2bin(&bytes[used], 1, &text[i + 1], 2, NULL, NULL, NULL) == 0;
            i += 2;
        }
        is_valid = is_valid && bytes[used];
    }
    json_t *decoded = is_valid ? json_stringn((const char *)bytes, used) : NULL;
    free(bytes);
    return decoded;
}

/* Splits before it decodes, so that an encoded slash stays inside its segment. */
static json_t *split(const char *path)
{
    json_t *segments = *path == '/' ? json_array() : NULL;
    while (segments && *path++) {
        size_t size = strcspn(path, "/");
        if (json_array_append_new(segments, url_decode(path, size)) != 0) {
            json_decref(segments);
            return NULL;
        }
        path += size;
    }
    return segments;
}

/* Adds what stands at the pattern's stars to `stars`, unless that is NULL. */
static bool matches(const char *pattern, const json_t *segments, size_t at, json_t *stars)
{
    for (; *pattern++; at++) {
        json_t *segment = json_array_get(segments, at);
        size_t size = strcspn(pattern, "/"), given = json_string_length(segment);
        if (!segment)
            return false;
        if (size == 1 && *pattern == '*') {
            if (!given || (stars && json_array_append(stars, segment) != 0))
                return false;
        } else if (given != size || memcmp(json_string_value(segment), pattern, size) != 0) {
            return false;
        }
        pattern += size;
    }
    return at == json_array_size(segments);
}

static void allow(srv_match *match, const char *method)
{
    size_t used = strlen(match->methods);
    if (!strstr(match->methods, method))
        snprintf(match->methods + used, sizeof match->methods - used, "%s%s", used ? ", " : "",
                 method);
}

/* With `skipped` at 1, the first segment is taken for a key. */
static void search(const char *method, const json_t *segments, size_t skipped, srv_match *match)
{
    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        for (const srv_route *route = srv_services[i]->routes; route->path; route++) {
            if ((skipped && route->key != KEY_IN_HEADER_OR_URL) ||
                !matches(route->path, segments, skipped, NULL))
                continue;
            allow(match, route->method);
            if (match->route)
                continue;
            match->service = i;
            match->pattern = route->path;
            match->route = same_text(route->method, method) ? route : NULL;
        }
    }
}

/* The service with the longest prefix that the path starts with. */
static size_t owner_of(const char *path)
{
    size_t owner = 0, longest = 0;
    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        const char *prefix = srv_services[i]->prefix;
        size_t size = prefix ? strlen(prefix) : 0;
        if (size > longest && strncmp(path, prefix, size) == 0) {
            owner = i;
            longest = size;
        }
    }
    return owner;
}

bool route_find(const char *method, const char *path, srv_match *match)
{
    *match = (srv_match){.service = owner_of(path), .segments = json_array()};
    json_t *segments = split(path);
    if (!segments)
        return false;
    search(method, segments, 0, match);
    if (!match->pattern) {
        search(method, segments, 1, match);
        match->secret = match->pattern ? json_incref(json_array_get(segments, 0)) : NULL;
    }
    bool is_whole = match->segments && (!match->route || matches(match->route->path, segments,
                                                                 !!match->secret, match->segments));
    json_decref(segments);
    return is_whole;
}

void match_free(srv_match *match)
{
    json_decref(match->segments);
    json_decref(match->secret);
}

/* From a method and a path to a route. It touches no socket and keeps no state. */
#ifndef SRV_ROUTES_H
#define SRV_ROUTES_H

#include "server/http/service.h"

enum { SERVICE_MCP, SERVICE_REST, SERVICE_PAGE, SERVICE_METRICS, SERVICE_COUNT };
extern const srv_service *const srv_services[SERVICE_COUNT];

typedef struct {
    size_t service;         /* Whose route it is, or who words the refusal. */
    const srv_route *route; /* NULL if there is none for this method. */
    const char *pattern;    /* The path of a route, for any method, or NULL. */
    char methods[48];       /* Those that the path has, as an Allow header. */
    json_t *segments;       /* What stood at the route's stars. */
    json_t *secret;         /* The first segment of a personal URL, or NULL. */
} srv_match;

/* `path` is as the client sent it. False if it cannot be decoded. Free `match` either way. */
bool route_find(const char *method, const char *path, srv_match *match);
void match_free(srv_match *match);

/* Undoes percent-encoding. NULL for a bad escape, a NUL or what is not UTF-8. */
json_t *url_decode(const char *text, size_t size);

#endif

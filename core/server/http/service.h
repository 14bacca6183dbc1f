/* A service is a table of routes. Host, Origin, the key and the limits are checked before it. */
#ifndef SRV_SERVICE_H
#define SRV_SERVICE_H

#include "server/http/exchange.h"

static inline bool is_https(const srv_exchange *x)
{
    return strncmp(x->origin, "https:", strlen("https:")) == 0;
}

/* A browser lets no other host set a cookie with the prefix, not even one of the same site. */
static inline const char *key_cookie_name(const srv_exchange *x)
{
    return is_https(x) ? "__Host-mempin_key" : "mempin_key";
}

typedef enum {
    KEY_NONE,      /* And so no more than 32 KiB of body. */
    KEY_IN_HEADER, /* `Authorization: Bearer` or `X-Api-Key`. */
    KEY_IN_HEADER_OR_URL,
    KEY_IN_COOKIE, /* A small form is read first, so that a refusal can give back what was typed. */
} srv_key_place;

struct srv_route {
    const char *method;
    const char *path; /* A segment that is a star stands for any one. The log shows this text. */
    srv_key_place key;
    void (*handle)(srv_exchange *x);
};

typedef struct {
    const srv_route *routes; /* The first match wins. Ends in zeros. */
    const char *prefix;      /* It also words the 404s below this path, if not NULL. */
    bool is_for_browsers;    /* Only its own origin may call it. */

    /* Where to send a person who opens one of its paths in a browser, or NULL. */
    const char *explained_at;

    /* What a query string may hold, on the routes that take a key. Ends in NULL, or is NULL. */
    const char *const *parameters;

    /* Ends the exchange with an error in the service's own format. `error` is borrowed. */
    void (*refuse)(srv_exchange *x, unsigned status, const json_t *error);

    /* Whether a whole request will be answered at once, and so needs no share of the connections.
     * NULL if none will. */
    bool (*is_brief)(const srv_exchange *x);

    /* Any of these may be NULL. `open` returns the service's state, or NULL with `*error` set. */
    void *(*open)(srv_server *server, json_t **error);
    void (*tick)(void *service); /* About once a second, and on each poll while stopping. */
    void (*close)(void *service);
} srv_service;

/* While `is_stopping`, a service's `tick` ends each stream that has nothing more to deliver. */
extern const srv_service mcp_service, rest_service, page_service, metrics_service;

#endif

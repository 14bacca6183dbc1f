/* One request and its response, as a service sees them. Nothing here waits for the network.
 *
 * An exchange is the service's from its route's `handle` until it calls one of the functions that
 * say "Ends the exchange", once. It stays valid until then even if the client has gone, in which
 * case what is sent is dropped. If memory runs out, the connection is closed. */
#ifndef SRV_EXCHANGE_H
#define SRV_EXCHANGE_H

#include "server/server.h"

typedef struct srv_exchange srv_exchange;
typedef struct srv_route srv_route;

struct srv_exchange {
    srv_server *server;
    const srv_route *route;
    void *service; /* What the service's `open` returned. */

    const char *method; /* "GET" for HEAD too. */
    json_t *segments;   /* What stood at the route's stars, in order, decoded. */
    const char *body;   /* Ends in a NUL, and may hold others. */
    size_t body_size;
    const char *origin;  /* How the client reaches this server: "https://memory.example.com". */
    const char *address; /* The client's, through the proxy if there is one. IPv6 is cut to /64. */

    /* Set once a key has been accepted. */
    const char *secret;    /* The key itself. */
    bool is_secret_in_url; /* The path began with it. */
    json_t *key;           /* As `check_key` gives it: {id, account, domain?} and its caps. */
    mempin_client *client; /* That key's, for the length of the exchange. */

    /* The service's own. */
    void *state;
    void (*on_hangup)(srv_exchange *x); /* The client has gone, or a stream's key was revoked. */
    const char *note;                   /* For the log. A constant, never a client's text. */
};

/* Each is NULL if absent. A query's value that is not UTF-8, or holds a NUL, is refused earlier. */
const char *exchange_header(srv_exchange *x, const char *name);
const char *exchange_query(srv_exchange *x, const char *name);
const char *exchange_cookie(srv_exchange *x, const char *name);

/* For the response. Every one already forbids caching, sniffing and sending a Referer. */
void exchange_add_header(srv_exchange *x, const char *name, const char *format, ...) PRINTF_LIKE(3);

/* Ends the exchange. `type` is NULL for no body. If the key has too much unread, a large body gives
 * way to the route's `refuse`, which then finds no `state` and no `body`. */
void exchange_respond(srv_exchange *x, unsigned status, const char *type, const char *body,
                      size_t size);

/* Ends the exchange, and takes `body`. */
void exchange_respond_json(srv_exchange *x, unsigned status, json_t *body);

/* Ends the exchange through its route's `refuse`, and takes `error`. A `status` of 0 stands for
 * the one that suits the error's code. 429 and 503 get a Retry-After if they have none. */
void exchange_refuse(srv_exchange *x, unsigned status, json_t *error);

/* For a failure that is not the response's own. It goes in the request's line of the log, or in
 * a line to itself if a stream has begun. `error` is borrowed. */
void exchange_log_failure(srv_exchange *x, const json_t *error);

/* Starts a response of unknown length, with status 200. One of the type text/event-stream is sent
 * a comment now and then, so each event must be given to exchange_send() whole. A client that
 * falls too far behind is hung up on. */
void exchange_stream(srv_exchange *x, const char *type);
void exchange_send(srv_exchange *x, const char *data, size_t size);

/* Calls `next` once all that was sent has been taken, or the client has gone. */
void exchange_when_drained(srv_exchange *x, void (*next)(srv_exchange *x));
bool exchange_is_hung_up(const srv_exchange *x);
void exchange_hang_up(srv_exchange *x); /* `on_hangup` follows, in a later poll. */

/* Ends the exchange, after what was sent. Unless `is_whole`, the client sees a broken response. */
void exchange_end(srv_exchange *x, bool is_whole);

/* `result` lasts until the function returns. */
typedef void srv_exchange_next(srv_exchange *x, json_t *result);

/* Runs an operation with the key's client, and takes `args`. Goes on in `next`, or ends the
 * exchange with exchange_refuse() if the operation fails. For anything else, use calls_start(). */
void exchange_operate(srv_exchange *x, const char *operation, json_t *args,
                      srv_exchange_next *next);

/* The same on the store that holds the keys, within the key's account and domain. */
void exchange_operate_on_keys(srv_exchange *x, const char *operation, json_t *args,
                              srv_exchange_next *next);

/* Counts the values in a form or its file against the limits on those of a JSON body. False if that
 * has ended the exchange. */
bool exchange_admit_values(srv_exchange *x, size_t values);

/* Checks a key, or the exchange's own again, and goes on in `next`, or refuses. */
void exchange_authenticate(srv_exchange *x, const char *secret, void (*next)(srv_exchange *x));

#endif

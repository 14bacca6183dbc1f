/* A request of the API on its way to one operation, and back. */
#ifndef SRV_REST_REQUEST_H
#define SRV_REST_REQUEST_H

#include "server/http/exchange.h"

/* A table of these ends in zeros. The operation checks the values. */
typedef struct {
    const char *name;
    const char *argument; /* The operation's name for it, or NULL if it is not passed on. */
} rest_field;

typedef struct rest_request rest_request;

typedef struct {
    const char *operation;
    const rest_field *fields; /* Any other is refused. NULL if the route takes none. */
    const char *segment;      /* The argument that stands in the path, if any. */

    /* Finishes `args`, or returns false after setting `*error`. May be NULL. */
    bool (*refine)(rest_request *request, json_t *args, json_t **error);

    /* Makes the response's body. If this is NULL, the result is the body. */
    json_t *(*reply)(const rest_request *request, json_t *result);
} rest_endpoint;

struct rest_request {
    const rest_endpoint *endpoint;
    srv_exchange *exchange;
    const rest_field *fields; /* Those that an error may name. */
    json_t *body;
    bool is_mended; /* Half a surrogate pair in the body became U+FFFD. */
    int64_t started_ms;
};

/* What clients send when their caller names no domain. */
#define REST_DEFAULT_DOMAIN "general"

#define REST_PREFIX "/api/v1"
#define REST_JOIN_PATH REST_PREFIX "/memory/rooms/join"

/* Takes the exchange to its end. Meanwhile its `state` is a rest_request. */
void rest_serve(srv_exchange *x, const rest_endpoint *endpoint);

/* The same, with the body as the operation's own arguments. */
void rest_serve_verbatim(srv_exchange *x, const rest_endpoint *endpoint);

void rest_request_free(rest_request *request);

/* An operation's arguments from an object of the API, or NULL after setting `*error`. */
json_t *rest_arguments(rest_request *request, json_t *given, json_t **error);

/* Fails for a `domain` in `args` that the key may not name. */
bool rest_check_domain(rest_request *request, json_t *args, json_t **error);

/* Sets `*error` and returns false. */
bool rest_fail(json_t **error, json_t *value);

/* Ends the exchange with an error in the API's envelope. */
void rest_refuse(srv_exchange *x, unsigned status, const json_t *error);

#endif

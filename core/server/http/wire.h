/* What the files of this folder share, and no service sees. */
#ifndef SRV_WIRE_H
#define SRV_WIRE_H

#include <netinet/in.h>

#include "server/buffer.h"
#include "server/http/limiter.h"
#include "server/http/mhd.h"
#include "server/http/routes.h"
#include "server/list.h"
#include "server/upkeep.h"

typedef enum {
    RATE_OF_REQUESTS, /* These three by key, */
    RATE_OF_BYTES,
    RATE_OF_SIGNUP_BYTES,
    RATE_OF_BAD_KEYS, /* and this by address. */
    RATE_COUNT
} srv_rate;

typedef struct {
    srv_server server; /* First, so that either converts to the other. */
    struct MHD_Daemon *daemon;
    bool is_loopback;
    json_t *certificate, *private_key;
    void *services[SERVICE_COUNT];

    /* Each connection that has not been dropped is in one of these. */
    srv_list waiting; /* For a request, or the rest of one. The longest first. */
    srv_list busy;
    srv_list sending; /* An answer, or a part of a download. The longest first. */
    srv_list queued;  /* For its key to be looked up: see access.c. The longest first. */
    size_t suspended;
    bool is_checking_queued;

    srv_list holding; /* The requests that have taken of the budget. */
    size_t held;

    srv_limiter rates[RATE_COUNT];
    srv_upkeep upkeep;
    size_t lines_lost, lines_ever_lost;
} srv_http;

typedef struct srv_request srv_request;

typedef struct {
    srv_link link;
    srv_list *list; /* NULL once dropped. */
    srv_http *http;
    struct MHD_Connection *handle;
    int socket;
    int64_t since;
    bool is_suspended;
    srv_request *request;
} srv_connection;

typedef enum { STAGE_HEADERS, STAGE_BODY, STAGE_SERVICE } srv_stage;

struct srv_request {
    srv_exchange x; /* First, so that either converts to the other. */
    srv_http *http;
    srv_connection *connection; /* NULL once the response is over, or the client has gone. */
    unsigned holders;           /* The connection, the service, and each call in flight. */
    int64_t started;

    srv_stage stage;
    bool is_handed_over; /* To its route, having passed every limit. */
    srv_match match;
    json_t *method, *headers, *query, *cookies, *origin, *secret;
    char address[INET6_ADDRSTRLEN];
    srv_buffer body;
    size_t received;
    srv_link holding;
    size_t held;
    int64_t checked; /* When its key last was. */
    bool is_checking_key;
    bool is_queued;    /* And that check has not begun. */
    bool is_key_after; /* It is checked after the body. */
    void (*after_key)(srv_exchange *x);
    srv_exchange_next *after_operation;

    bool is_ended;
    unsigned status;
    json_t *failure; /* The error that it was refused with. */
    json_t *reply_headers;
    struct MHD_Response *response; /* Made, and not yet given to the connection. */

    bool is_event_stream, is_broken;
    srv_buffer unsent;
    void (*after_drain)(srv_exchange *x);
};

static inline srv_request *request_of(srv_exchange *x)
{
    return (srv_request *)x;
}

static inline bool have_same_key(const srv_request *a, const srv_request *b)
{
    return same_text(text_of(a->x.key, "id"), text_of(b->x.key, "id"));
}

/* listener.c */
bool listener_open(srv_http *http, json_t **error);
void listener_stop_accepting(srv_http *http);

/* Moves what can be moved, after waiting up to `timeout_ms` for a socket or for the calls. */
void listener_poll(srv_http *http, int timeout_ms);

/* connections.c */
void connection_notice(void *http, struct MHD_Connection *handle, void **connection,
                       enum MHD_ConnectionNotificationCode what);
void connection_expect(srv_connection *c); /* Starts the time that a client has to send. */
void connection_serve(srv_connection *c);
void connection_send(srv_connection *c);
void connection_queue(srv_connection *c);
void connection_suspend(srv_connection *c);

/* Both accept NULL. A dropped connection's request hears of it in a later poll. */
void connection_resume(srv_connection *c);
void connection_drop(srv_connection *c);

int64_t connections_timeout_ms(const srv_http *http);
size_t connections_count(const srv_http *http);
bool connections_are_too_many(const srv_http *http);
bool connections_have_room_for(const srv_request *r);
void connections_sweep(srv_http *http);
void connections_drop_all(srv_http *http);

/* intake.c */
enum MHD_Result intake_advance(void *http, struct MHD_Connection *handle, const char *path,
                               const char *method, const char *version, const char *data,
                               size_t *size, void **request);
void intake_complete(void *http, struct MHD_Connection *handle, void **request,
                     enum MHD_RequestTerminationCode why);
void request_release(srv_request *r);

/* budget.c. False if the request's key has its share. A small request is always granted, so that
 * ordinary calls go on whatever others hold. */
enum { SMALL_MESSAGE = 64 * 1024 };
bool budget_take(srv_request *r, size_t size);
void budget_return(srv_request *r, size_t size);
json_t *budget_refusal(void);

/* rates.c. Each that admits is false once it has refused the request. */
enum { VALUE_COST = 256 }; /* What a JSON value may take once it is parsed, from three bytes. */
enum { KEYLESS_BODY = 32 * 1024 };
void rates_open(srv_http *http);
bool rates_admit_request(srv_request *r);
bool rates_admit_size(srv_request *r, size_t size);
bool rates_admit_content(srv_request *r, size_t values);
bool rates_admit_values(srv_request *r, size_t values); /* More, found after that. */

/* Takes the error of a 401. Returns it, or `rate_limited` if the address has had too many. */
json_t *rates_count_bad_key(srv_request *r, json_t *error);

/* guard.c. False once it has answered: with a refusal, or to a browser's preflight. */
bool guard_admits(srv_request *r);
bool is_origin(const char *text);

/* access.c */
const char *access_bearer_token(srv_exchange *x);                 /* Or NULL. */
void access_check(srv_request *r, void (*next)(srv_exchange *x)); /* `next` may be NULL. */
void access_recheck(srv_request *r);

/* response.c. Takes `response`, which is NULL if it could not be made. */
void response_set(srv_request *r, unsigned status, const char *type, struct MHD_Response *response);
void response_end(srv_request *r);

/* stream.c */
void stream_keep_alive(srv_request *r);
void stream_notify_drained(srv_request *r);

/* log.c */
void log_request(const srv_request *r);
const char *log_method_of(const srv_request *r); /* A constant. */

/* metrics.c */
void metrics_count(const srv_request *r);

#endif

/* One HTTP request and its outcome, as plain data. Backends fill in the first half and read the
 * second; a driver (libcurl, or the host's fetch) does what lies between. */
#ifndef MP_EXCHANGE_H
#define MP_EXCHANGE_H

#include "base/json.h"

/* How to reach a service. Taken from the options and the environment when the client is made,
 * since getenv() on another thread races with the host's setenv(). Each may be NULL. */
typedef struct {
    const char *proxy; /* NULL for a loopback host. */
    const char *no_proxy;
    const char *ca_file;       /* In place of the system's bundle. */
    const char *extra_ca_file; /* Beside it. */
} mp_route;

typedef struct {
    const char *method;
    mp_buf url;      /* Empty for a function of the host's. The body is then its list of texts, or
                        `{messages, schema}`. */
    json_t *headers; /* Borrowed. Name to value, checked. A value may hold U+0080 to U+00FF. */
    mp_buf body;     /* Empty for none. */
    int64_t timeout_ms;
    const mp_route *route;
    bool is_download; /* Its answer is no text, so it never goes to the host. */
} mp_request;

typedef enum {
    MP_ANSWERED,
    MP_UNREACHABLE, /* Nothing was sent: no such host, no connection. */
    MP_UNTRUSTED,   /* Nothing was sent: the certificate, or the CA bundle, is at fault. */
    MP_CUT_OFF,     /* The request may have arrived, but no whole answer did. */
    MP_TIMED_OUT,
    MP_OVERSIZED, /* The answer is over MP_JSON_MAX_SIZE. */
    MP_NO_MEMORY,
} mp_delivery;

typedef struct {
    mp_delivery delivery;
    int status;
    char retry_after[40]; /* These two headers' values, or "". */
    char request_id[128];
    mp_buf head; /* Of a download: all of its lines. */
    mp_buf body;
    json_t *value;     /* In place of a body, from a function of the host's. */
    char problem[200]; /* The driver's words for a failed delivery. They hold no URL. */
} mp_response;

/* Keeps the header if it is one that mp_response has a place for. */
void mp_response_note_header(mp_response *response, const char *name, const char *value);

void mp_request_clear(mp_request *request);
void mp_response_clear(mp_response *response);

#endif

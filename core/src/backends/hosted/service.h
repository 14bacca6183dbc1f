/* What sets one hosted service apart from another, short of its operations. */
#ifndef MP_SERVICE_H
#define MP_SERVICE_H

#include "backends/backend.h"

/* What a service says in the body of a failure. The strings are borrowed from that body. */
typedef struct {
    const char *code;
    const char *message;
    const char *request_id;
    const char *advice; /* Ours, in place of the usual advice for the status. */
    bool is_quota;      /* A 429 that waiting will not cure. */
    bool is_unserved;   /* A 404 for the route, which says nothing of the thing asked for. */
    mp_buf scratch;     /* For a message that has to be put together. */
} mp_complaint;

struct mp_service {
    const char *title; /* As people write it. */
    const char *base_url;
    const char *url_option; /* How advice names it, if not as `base_url`. */
    const char *url_variable;
    const char *key_variable;
    const char *key_header;
    const char *key_prefix;
    bool keeps_colons;                       /* Its own clients leave them unencoded in a path. */
    bool (*is_placeholder)(const char *key); /* May be NULL. */
    bool lists_briefly; /* Only `get` gives a memory's metadata, and the fields that ride in it. */
    /* What a copy from it and to it loses, for people. Each list ends with NULL. */
    const char *const *lost_when_read;
    const char *const *lost_when_written;
    /* `body` is NULL when it is empty or not JSON. */
    void (*read_complaint)(int status, const json_t *body, mp_complaint *complaint);
};

#endif

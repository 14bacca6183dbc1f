/* What a service says in the body of a failure. */
#ifndef MP_SERVICE_ERROR_H
#define MP_SERVICE_ERROR_H

#include "backends/backend.h"

/* The strings are borrowed from that body. */
struct mp_service_error {
    const char *code;
    const char *message;
    const char *request_id;
    const char *advice; /* Ours, in place of the usual advice for the status. */
    bool is_quota;      /* A 429 that waiting will not cure. */
    bool is_unserved;   /* A 404 for the route, which says nothing of the thing asked for. */
    mp_buf scratch;     /* For a message that has to be put together. */
};

#endif

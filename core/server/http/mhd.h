/* libmicrohttpd, loaded as the server starts so that no other command needs it or pays for it. */
#ifndef SRV_MHD_H
#define SRV_MHD_H

#include <microhttpd.h>

#include "server/members.h"

#define MHD_FUNCTIONS(X)                                                                           \
    X(add_response_header)                                                                         \
    X(create_response_from_buffer)                                                                 \
    X(create_response_from_callback)                                                               \
    X(destroy_response)                                                                            \
    X(get_connection_info)                                                                         \
    X(get_connection_values)                                                                       \
    X(get_daemon_info)                                                                             \
    X(get_fdset2)                                                                                  \
    X(get_timeout)                                                                                 \
    X(is_feature_supported)                                                                        \
    X(queue_response)                                                                              \
    X(quiesce_daemon)                                                                              \
    X(resume_connection)                                                                           \
    X(run)                                                                                         \
    X(start_daemon)                                                                                \
    X(stop_daemon)                                                                                 \
    X(suspend_connection)

typedef struct {
#define MHD_MEMBER(name) __typeof__(MHD_##name) *(name);
    MHD_FUNCTIONS(MHD_MEMBER)
#undef MHD_MEMBER
} srv_mhd;

extern srv_mhd mhd;

/* Fills in `mhd`, or sets `*error`. */
bool mhd_load(json_t **error);

#endif

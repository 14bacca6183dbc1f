/* The Mnemoverse API, over the own stores. */
#include "server/http/service.h"

#include "server/rest/endpoints.h"

static const srv_route routes[] = {
    {"POST", REST_PREFIX "/memory/write", KEY_IN_HEADER, rest_write},
    {"POST", REST_PREFIX "/memory/write-batch", KEY_IN_HEADER, rest_write_batch},
    {"POST", REST_PREFIX "/memory/write_batch", KEY_IN_HEADER, rest_write_batch},
    {"POST", REST_PREFIX "/memory/read", KEY_IN_HEADER, rest_read},
    {"POST", REST_PREFIX "/memory/recent", KEY_IN_HEADER, rest_recent},
    {"POST", REST_PREFIX "/memory/feedback", KEY_IN_HEADER, rest_feedback},
    {"POST", REST_PREFIX "/memory/graph", KEY_IN_HEADER, rest_graph},
    {"GET", REST_PREFIX "/memory/stats", KEY_IN_HEADER, rest_stats},
    {"GET", REST_PREFIX "/memory/atoms/*", KEY_IN_HEADER, rest_get_memory},
    {"DELETE", REST_PREFIX "/memory/atoms/*", KEY_IN_HEADER, rest_delete_memory},
    {"DELETE", REST_PREFIX "/memory/domain/*", KEY_IN_HEADER, rest_delete_domain},
    {"POST", REST_PREFIX "/operations/*", KEY_IN_HEADER, rest_operate},
    {"GET", REST_PREFIX "/memory/rooms", KEY_IN_HEADER, rest_list_rooms},
    {"POST", REST_PREFIX "/memory/rooms", KEY_IN_HEADER, rest_create_room},
    {"POST", REST_JOIN_PATH, KEY_IN_HEADER, rest_join_room},
    {"POST", REST_JOIN_PATH "/*", KEY_IN_HEADER, rest_join_room_by_url},
    {"POST", REST_PREFIX "/memory/rooms/*/invites", KEY_IN_HEADER, rest_invite},
    {"GET", REST_PREFIX "/vault/secrets", KEY_IN_HEADER, rest_list_secrets},
    {"GET", REST_PREFIX "/health", KEY_NONE, rest_health},
    {"GET", REST_PREFIX "/ready", KEY_NONE, rest_health},
    {"GET", REST_PREFIX "/health/ready", KEY_NONE, rest_readiness},
    {"GET", REST_PREFIX "/health/live", KEY_NONE, rest_liveness},
    {0},
};

const srv_service rest_service = {
    .routes = routes,
    .prefix = REST_PREFIX,
    .refuse = rest_refuse,
    .open = rest_health_open,
    .tick = rest_health_tick,
    .close = rest_health_close,
};

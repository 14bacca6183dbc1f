/* The routes' handlers. Each is one operation, under the API's names and in its shapes. */
#ifndef SRV_REST_ENDPOINTS_H
#define SRV_REST_ENDPOINTS_H

#include "server/rest/request.h"

/* changes.c */
void rest_write(srv_exchange *x);
void rest_write_batch(srv_exchange *x);
void rest_feedback(srv_exchange *x);
void rest_delete_memory(srv_exchange *x);
void rest_delete_domain(srv_exchange *x);

/* reads.c */
void rest_read(srv_exchange *x);
void rest_recent(srv_exchange *x);
void rest_get_memory(srv_exchange *x);
void rest_graph(srv_exchange *x);
void rest_stats(srv_exchange *x);

/* account.c */
void rest_list_rooms(srv_exchange *x);
void rest_create_room(srv_exchange *x);
void rest_invite(srv_exchange *x);
void rest_join_room(srv_exchange *x);
void rest_join_room_by_url(srv_exchange *x);
void rest_list_secrets(srv_exchange *x);

/* operations.c */
void rest_operate(srv_exchange *x);

/* health.c, whose state is the service's. */
void *rest_health_open(srv_server *server, json_t **error);
void rest_health_tick(void *service);
void rest_health_close(void *service);
void rest_liveness(srv_exchange *x);
void rest_health(srv_exchange *x);
void rest_readiness(srv_exchange *x);

#endif

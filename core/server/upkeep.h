/* What a server does in the background: it sweeps what has expired, though nobody writes, and with
 * an extractor it turns chats into facts. */
#ifndef SRV_UPKEEP_H
#define SRV_UPKEEP_H

#include "server/server.h"

/* Starts as {0}. */
typedef struct {
    mempin_client *client;
    uint64_t call; /* The one in flight, or 0. */
    int64_t started_ms;
    int64_t next_ms;
} srv_job;

typedef struct {
    srv_job sweep;
    srv_job extraction;
} srv_upkeep;

/* Starts what is due, or ends what is in flight if the server is stopping. */
void upkeep_tick(srv_upkeep *upkeep, const srv_server *server);

/* After the server's calls have ended. */
void upkeep_free(srv_upkeep *upkeep);

#endif

/* Sweeps the store in the background, so that what has expired leaves it though nobody writes. */
#ifndef SRV_SWEEPER_H
#define SRV_SWEEPER_H

#include "server/server.h"

/* Starts as {0}. */
typedef struct {
    mempin_client *client;
    uint64_t call; /* The one in flight, or 0. */
    int64_t started_ms;
    int64_t next_ms;
} srv_sweeper;

/* Starts a sweep if one is due, or ends the one in flight if the server is stopping. */
void sweeper_tick(srv_sweeper *sweeper, const srv_server *server);

/* After the server's calls have ended. */
void sweeper_free(srv_sweeper *sweeper);

#endif

/* A connection that is opened when a call needs it, and may be closed between any two steps. */
#ifndef MP_LINK_H
#define MP_LINK_H

#include "store/db.h"

/* Several calls' writes in one transaction, which pays for one sync. */
typedef enum {
    MP_NO_GROUP,
    MP_GROUP_OFFERED, /* Other writers wait, so this step's first transaction may stay open. */
    MP_GROUP_OPEN,
    MP_GROUP_FULL,    /* The last call could not join, so none after it may. */
    MP_GROUP_SPOILED, /* The last call failed part of the way, so all must be rolled back. */
    MP_GROUP_COMMITTED,
} mp_group;

typedef struct mp_link {
    const mp_driver *driver;
    const char *location;
    const char *ca_file; /* Authorities that a remote engine may trust, or NULL. */
    mp_db *db;
    bool was_closed_quickly; /* The last connection was closed with MP_CLOSE_QUICK. */

    /* Set by whoever lends the link to a step. */
    bool (*should_stop)(void *context);
    bool (*take_turn)(void *context); /* To write. If it is refused, the call has been queued. */
    void *stop_context;
    mp_group group;
    bool group_wants_scrub;
    int64_t time_left_ms;
    mp_remote_notes *remote_notes;
    bool was_reached; /* This store has answered before. The step may set it too. */
    bool must_exist;  /* Set and cleared by a step that must not create a database's tables. */
} mp_link;

mp_db *mp_link_connect(mp_link *link, mp_error *err);

/* Ends a group. If it is not committed, its calls write again, each by itself. */
void mp_link_commit_group(mp_link *link);

void mp_link_disconnect(mp_link *link, mp_closing how);

/* Disconnects cleanly, also making up for an earlier connection that did not. */
void mp_link_finish(mp_link *link);

#endif

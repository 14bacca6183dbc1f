/* A connection that is opened when a call needs it, and may be closed between any two steps. */
#ifndef MP_LINK_H
#define MP_LINK_H

#include "store/db.h"

typedef struct mp_link {
    const mp_driver *driver;
    const char *location;
    const char *ca_file; /* Authorities that a remote engine may trust, or NULL. */
    mp_db *db;
    bool was_closed_quickly; /* The last connection was closed with MP_CLOSE_QUICK. */

    /* Set by whoever lends the link to a step. */
    bool (*should_stop)(void *context);
    void *stop_context;
    int64_t time_left_ms;
    mp_remote_notes *remote_notes;
    bool was_reached;      /* This store has answered before. The step may set it too. */
    bool has_writer_ahead; /* An earlier call still waits for the write lock. */
    bool must_exist;       /* Set and cleared by a step that must not create a database's tables. */
} mp_link;

mp_db *mp_link_connect(mp_link *link, mp_error *err);
void mp_link_disconnect(mp_link *link, mp_closing how);

/* Disconnects cleanly, also making up for an earlier connection that did not. */
void mp_link_finish(mp_link *link);

#endif

#include "store/link.h"

#include <unistd.h>

mp_db *mp_link_connect(mp_link *link, mp_error *err)
{
    /* A write to a file that has been deleted or replaced would be acknowledged and lost. */
    if (link->db && link->group != MP_GROUP_OPEN && link->driver->is_stale &&
        link->driver->is_stale(link->db))
        mp_link_disconnect(link, MP_CLOSE_QUICK);
    if (!link->db)
        link->db = link->driver->open(link->location, err);
    if (link->db) {
        link->db->should_stop = link->should_stop;
        link->db->stop_context = link->stop_context;
        link->db->must_exist = link->must_exist;
        link->db->ca_file = link->ca_file;
        link->db->notes = link->remote_notes;
        link->db->time_left_ms = link->time_left_ms;
    }
    return link->db;
}

void mp_link_commit_group(mp_link *link)
{
    mp_error ignored;
    bool is_committed =
        link->group != MP_GROUP_SPOILED && link->driver->commit(link->db, &ignored) == MP_COMMITTED;
    if (!is_committed)
        link->driver->rollback(link->db);
    else if (link->group_wants_scrub)
        link->driver->scrub(link->db, &(mp_scrub_tries){0}, &ignored);
    link->group = is_committed ? MP_GROUP_COMMITTED : MP_NO_GROUP;
    link->group_wants_scrub = false;
}

void mp_link_disconnect(mp_link *link, mp_closing how)
{
    if (!link->db)
        return;
    mp_db_close(link->db, how);
    link->db = NULL;
    link->was_closed_quickly = how == MP_CLOSE_QUICK;
}

void mp_link_finish(mp_link *link)
{
    /* Only a file has anything to clean up, and one that has been deleted must not come back. */
    mp_error ignored;
    if (!link->db && link->was_closed_quickly && access(link->location, F_OK) == 0)
        link->db = link->driver->open(link->location, &ignored);
    mp_link_disconnect(link, MP_CLOSE_CLEAN);
}

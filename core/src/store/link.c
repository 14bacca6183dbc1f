#include "store/link.h"

mp_db *mp_link_connect(mp_link *link, mp_error *err)
{
    /* A write to a file that has been deleted or replaced would be acknowledged and lost. */
    if (link->db && link->driver->is_stale(link->db))
        mp_link_disconnect(link, MP_CLOSE_QUICK);
    if (!link->db)
        link->db = link->driver->open(link->location, err);
    if (link->db) {
        link->db->should_stop = link->should_stop;
        link->db->stop_context = link->stop_context;
    }
    return link->db;
}

void mp_link_disconnect(mp_link *link, mp_closing how)
{
    if (link->db)
        link->driver->close(link->db, how);
    link->db = NULL;
}

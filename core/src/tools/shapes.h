/* What each tool takes and gives. Descriptions repeat the bounds and defaults that matter, since
 * some providers' converters drop those keywords. */
#ifndef MP_SHAPES_H
#define MP_SHAPES_H

#include "base/fields.h"

extern const mp_field mp_no_input[], mp_write_input[], mp_read_input[], mp_recent_input[],
    mp_feedback_input[], mp_create_room_input[], mp_invite_to_room_input[], mp_join_room_input[],
    mp_graph_input[], mp_forget_input[], mp_recall_input[], mp_ingest_input[], mp_add_input[],
    mp_look_up_input[];

extern const mp_field mp_write_output[], mp_items_output[], mp_recent_output[],
    mp_feedback_output[], mp_stats_output[], mp_create_room_output[], mp_invite_output[],
    mp_join_output[], mp_rooms_output[], mp_vault_output[], mp_graph_output[], mp_forget_output[],
    mp_recall_output[], mp_ingest_output[];

#endif

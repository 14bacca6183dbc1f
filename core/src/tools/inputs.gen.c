/* Generated from core/spec by scripts/generate. Do not edit. */
#include "tools/shapes.h"

const mp_field mp_graph_input[] = {
    {"seeds", .type = MP_STRINGS, .required = true, .max = 20, .item_max = 200,
     .description = "1 to 20 concepts to start from."},
    {"depth", .type = MP_INTEGER, .min = 1, .max = 3, .fallback = 1,
     .description = "How many links to follow, 1 to 3. Default 1."},
    {"domain", .type = MP_DOMAIN, .description = "The room's address, for a room's memories."},
    {"min_weight", .type = MP_NUMBER, .description = "Skip links weaker than this, 0 or more."},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 500, .fallback = 100,
     .description = "How many links, 1 to 500. Default 100."},
    {0},
};

const mp_field mp_create_room_input[] = {
    {"name", .type = MP_STRING, .required = true, .max = 200,
     .description = "A name that no other of your rooms has, up to 200 characters."},
    {"description", .type = MP_STRING, .max = 2000,
     .description = "What the room is for, up to 2,000 characters."},
    {0},
};

const mp_field mp_invite_to_room_input[] = {
    {"room_id", .type = MP_NAME, .required = true, .max = 100,
     .description = "The id of a room you own."},
    {"scope", .type = MP_STRING, .choices = (const char *const[]){"read", "read_write", NULL},
     .description = "What the guest may do. Default: read_write."},
    {"expires_in_days", .type = MP_INTEGER, .min = 1, .max = 90,
     .description = "1 to 90. Default 7."},
    {"max_uses", .type = MP_INTEGER, .min = 1, .max = 1000,
     .description = "How many may join with it, 1 to 1,000. Default 1."},
    {0},
};

const mp_field mp_join_room_input[] = {
    {"code", .type = MP_NAME, .required = true, .max = 200,
     .description = "The invitation's code."},
    {0},
};

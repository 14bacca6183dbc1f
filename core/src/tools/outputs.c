#include "tools/shapes.h"

/* clang-format off */
#define ALWAYS(key, kind) {key, kind, .required = true}
#define MAYBE(key, kind) {key, kind, .required = false}
#define LIST(key, ...) {key, MP_ARRAY, .required = true, .items = (const mp_field[]){__VA_ARGS__, {0}}}
#define SOME(key, ...) {key, MP_ARRAY, .items = (const mp_field[]){__VA_ARGS__, {0}}}
#define ABOUT \
    MAYBE("author", MP_STRING), MAYBE("writer", MP_STRING), MAYBE("via", MP_STRING), MAYBE("shared_from", MP_STRING), \
    MAYBE("speaker", MP_STRING), MAYBE("label", MP_STRING), MAYBE("concepts", MP_STRINGS), \
    MAYBE("heading", MP_STRING), MAYBE("superseded", MP_BOOLEAN)
#define ITEM \
    ALWAYS("memory_id", MP_STRING), ALWAYS("content", MP_STRING), ALWAYS("domain", MP_STRING), \
    MAYBE("created_at", MP_STRING), MAYBE("updated_at", MP_STRING), ABOUT
#define NOTE MAYBE("note", MP_STRING)
#define MORE MAYBE("more", MP_BOOLEAN)
#define BESIDE_HITS SOME("newest", ITEM), MAYBE("degraded", MP_BOOLEAN), MORE

const mp_field mp_write_output[] = {
    ALWAYS("stored", MP_BOOLEAN), {"memory_id", MP_STRING, .required = true, .nullable = true},
    MAYBE("reason", MP_STRING), MAYBE("importance", MP_NUMBER),
    MAYBE("superseded", MP_STRINGS), NOTE, {0},
};

const mp_field mp_items_output[] = {LIST("items", ITEM), BESIDE_HITS, NOTE, {0}};

const mp_field mp_recent_output[] = {
    LIST("items", ITEM), {"next_cursor", MP_STRING, .nullable = true}, NOTE, {0},
};

const mp_field mp_feedback_output[] = {
    ALWAYS("updated_count", MP_INTEGER), MAYBE("avg_valence", MP_NUMBER),
    MAYBE("coactivation_edges", MP_INTEGER), NOTE, {0},
};

const mp_field mp_stats_output[] = {
    ALWAYS("memory_count", MP_INTEGER), ALWAYS("domains", MP_STRINGS),
    MAYBE("episodes", MP_INTEGER), MAYBE("prototypes", MP_INTEGER),
    MAYBE("hebbian_edges", MP_INTEGER), MAYBE("avg_valence", MP_NUMBER),
    MAYBE("avg_importance", MP_NUMBER),
    SOME("counts", ALWAYS("domain", MP_STRING), ALWAYS("memory_count", MP_INTEGER)),
    MORE, NOTE, {0},
};

const mp_field mp_create_room_output[] = {
    ALWAYS("room_id", MP_STRING), ALWAYS("address", MP_STRING), MAYBE("name", MP_STRING), NOTE, {0},
};

const mp_field mp_invite_output[] = {
    ALWAYS("share_message", MP_STRING), MAYBE("join_url", MP_STRING), MAYBE("code", MP_STRING),
    MAYBE("scope", MP_STRING), MAYBE("room_address", MP_STRING), MAYBE("invite_id", MP_STRING),
    {"expires_at", MP_STRING, .nullable = true}, NOTE, {0},
};

const mp_field mp_join_output[] = {
    ALWAYS("room_id", MP_STRING), ALWAYS("address", MP_STRING), MAYBE("name", MP_STRING),
    MAYBE("scope", MP_STRING), MAYBE("already_member", MP_BOOLEAN),
    ALWAYS("next_steps", MP_STRING), {0},
};

const mp_field mp_rooms_output[] = {
    LIST("rooms", ALWAYS("room_id", MP_STRING), MAYBE("name", MP_STRING),
         ALWAYS("address", MP_STRING), ALWAYS("role", MP_STRING), MAYBE("scope", MP_STRING),
         ALWAYS("archived", MP_BOOLEAN)),
    MORE, NOTE, {0},
};

const mp_field mp_vault_output[] = {
    LIST("secrets", ALWAYS("alias", MP_STRING), ALWAYS("context", MP_STRING),
         ALWAYS("concepts", MP_STRINGS)),
    MORE, NOTE, {0},
};

const mp_field mp_graph_output[] = {
    LIST("nodes", ALWAYS("concept", MP_STRING), ALWAYS("degree", MP_INTEGER)),
    LIST("edges", ALWAYS("source", MP_STRING), ALWAYS("target", MP_STRING),
         ALWAYS("weight", MP_NUMBER), ALWAYS("valence", MP_NUMBER), ALWAYS("count", MP_INTEGER),
         ALWAYS("updated_at", MP_STRING)),
    ALWAYS("truncated", MP_BOOLEAN), ALWAYS("min_weight_applied", MP_NUMBER), MORE, NOTE, {0},
};

const mp_field mp_forget_output[] = {ALWAYS("erased", MP_INTEGER), NOTE, {0}};

const mp_field mp_recall_output[] = {
    LIST("results", MAYBE("id", MP_STRING), ALWAYS("rank", MP_INTEGER),
         MAYBE("occurredAt", MP_STRING), ALWAYS("content", MP_STRING), MAYBE("artifact", MP_OBJECT),
         LIST("sources", ALWAYS("sourceId", MP_STRING), MAYBE("occurredAt", MP_STRING),
              MAYBE("label", MP_STRING), ALWAYS("excerpts", MP_STRINGS)),
         ABOUT),
    BESIDE_HITS, NOTE, {0},
};

const mp_field mp_ingest_output[] = {
    ALWAYS("stored", MP_BOOLEAN), {"sourceId", MP_STRING, .required = true, .nullable = true},
    NOTE, {0},
};
/* clang-format on */

/* The tools whose arguments differ from their operation's. The others are in inputs.gen.c. */
#include "backends/backend.h"
#include "tools/catalog.h"
#include "tools/shapes.h"

/* clang-format off */
#define CONTENT(key) \
    {key, MP_STRING, .required = true, .max = 10000, .as = "content", \
     .description = "One fact that makes sense by itself, up to 10,000 characters."}
#define QUERY(key) \
    {key, MP_WORDS, .required = true, .max = 5000, .as = "query", \
     .description = "What to look for, in words that the memory is likely to hold."}
#define READ_DOMAIN \
    {"domain", MP_DOMAIN, .description = "One domain or room address. Default: all domains, no rooms."}
#define FILTERS \
    {"since", MP_TIME, .needs = MP_FEATURE_PERIOD, .description = "Earliest time, ISO 8601."}, \
    {"until", MP_TIME_END, .needs = MP_FEATURE_PERIOD, .description = "Latest time, ISO 8601."}, \
    {"exclude_author", MP_STRING, .max = MP_AUTHOR_LENGTH, .needs = MP_FEATURE_AUTHOR_FILTER, \
     .description = "Leave out this author's memories."}
#define ROOM_ADDRESS \
    {"domain", MP_DOMAIN, .description = "The room's address, for a room's memories."}
#define MEMORY_IDS \
    {"memory_ids", MP_STRINGS, .required = true, .max = 1000, .as = "ids", \
     .description = "The memories' ids, exactly as they were shown."}

const mp_field mp_no_input[] = {{0}};

const mp_field mp_write_input[] = {
    CONTENT("content"),
    {"concepts", MP_STRINGS, .max = 256, .description = "A few keywords to find it by."},
    {"supersedes", MP_STRINGS, .max = MP_MAX_SUPERSEDED, .needs = MP_FEATURE_HISTORY,
     .description = "Ids of memories that this one corrects."},
    {"standing", MP_BOOLEAN, .needs = MP_FEATURE_OWN,
     .description = "True if it matters to every request: a name, an allergy, a rule."},
    {"domain", MP_DOMAIN, .max = MP_TOOL_DOMAIN_LENGTH,
     .description = "Domain or room address to save in. Default: general."},
    {0},
};

const mp_field mp_read_input[] = {
    QUERY("query"),
    {"top_k", MP_INTEGER, .min = 1, .max = 500, .as = "limit",
     .description = "How many, 1 to 500. Default 5."},
    READ_DOMAIN,
    {"order_by", MP_STRING, .choices = (const char *const[]){"relevance", "recency", NULL},
     .description = "Order of the matches. Default: relevance."},
    FILTERS,
    {"diversity", MP_NUMBER, .max = 1, .needs = MP_FEATURE_DIVERSITY,
     .description = "0 to 1. Higher skips near repeats. Default 0."},
    {0},
};

const mp_field mp_recent_input[] = {
    READ_DOMAIN,
    FILTERS,
    {"limit", MP_INTEGER, .min = 1, .max = 100, .fallback = 20,
     .description = "How many, 1 to 100. Default 20."},
    {"cursor", MP_STRING, .max = 512,
     .description = "From the previous page. Keep the other arguments the same."},
    {0},
};

const mp_field mp_feedback_input[] = {
    MEMORY_IDS,
    {"outcome", MP_NUMBER, .required = true, .min = -1, .max = 1,
     .description = "From -1 (misleading) to 1 (helped)."},
    ROOM_ADDRESS,
    {0},
};

const mp_field mp_forget_input[] = {MEMORY_IDS, {0}};

const mp_field mp_recall_input[] = {QUERY("query"), {0}};

const mp_field mp_ingest_input[] = {
    {"content", MP_STRING, .required = true,
     .description = "The text to keep. Say whom it is about."},
    {"timestamp", MP_TIME, .description = "When it happened, ISO 8601. Default: now."},
    {"label", MP_STRING, .description = "A short title."},
    {0},
};

const mp_field mp_add_input[] = {CONTENT("thingToRemember"), {0}};

const mp_field mp_look_up_input[] = {QUERY("informationToGet"), {0}};
/* clang-format on */

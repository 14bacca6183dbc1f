#include "backends/mnemoverse/mnemoverse.h"
#include "base/ascii.h"
#include "base/text.h"

#define KEY_PREFIX "mk_live_"

/* The prefix, then a label in capitals or a row of at least four x's. */
static bool is_placeholder(const char *key)
{
    if (!mp_text_starts_with(key, KEY_PREFIX))
        return false;
    const char *rest = key + strlen(KEY_PREFIX);
    size_t size = strlen(rest);
    return (size && *rest != '_' && strspn(rest, MP_UPPER "_") == size) ||
           (size >= 4 && strspn(rest, "xX") == size);
}

static const char *const lost_when_read[] = {
    "Mnemoverse's feedback, links, superseded memories, rooms and vault",
    "The order of writing, though each memory keeps its time",
    "From a room, all but each memory's text, concepts and time of writing",
    "The name of a domain that is stored as a hash, unless the copy names it",
    NULL,
};

static const char *const lost_when_written[] = {
    "Near repeats, which Mnemoverse declines and which count as there already",
    "Order by time, since Mnemoverse lists memories by when they arrived",
    NULL,
};

static const mp_service service = {
    .title = "Mnemoverse",
    .base_url = "https://core.mnemoverse.com/api/v1",
    .url_variable = "MNEMOVERSE_API_URL",
    .key_variable = "MNEMOVERSE_API_KEY",
    .key_header = "X-Api-Key",
    .key_prefix = "",
    .is_placeholder = is_placeholder,
    .lists_briefly = true,
    .lost_when_read = lost_when_read,
    .lost_when_written = lost_when_written,
    .read_error = mp_mnemoverse_read_error,
};

const mp_backend mp_mnemoverse_backend = {
    .name = "mnemoverse",
    .service = &service,
    .steps =
        {
            [MP_OP_WRITE] = mp_mnemoverse_write,
            [MP_OP_SEARCH] = mp_mnemoverse_search,
            [MP_OP_RECENT] = mp_mnemoverse_feed,
            [MP_OP_GET] = mp_mnemoverse_get,
            [MP_OP_FORGET] = mp_mnemoverse_forget,
            [MP_OP_ERASE] = mp_mnemoverse_erase,
            [MP_OP_STATS] = mp_mnemoverse_stats,
            [MP_OP_EXPORT] = mp_mnemoverse_feed,
            [MP_OP_FEEDBACK] = mp_mnemoverse_feedback,
            [MP_OP_GRAPH] = mp_mnemoverse_graph,
            [MP_OP_CREATE_ROOM] = mp_mnemoverse_create_room,
            [MP_OP_INVITE_TO_ROOM] = mp_mnemoverse_invite,
            [MP_OP_JOIN_ROOM] = mp_mnemoverse_join_room,
            [MP_OP_LIST_ROOMS] = mp_mnemoverse_list_rooms,
            [MP_OP_LIST_SECRETS] = mp_mnemoverse_list_secrets,
        },
    .confines = MP_OP_BIT(MP_OP_WRITE) | MP_OP_BIT(MP_OP_SEARCH) | MP_OP_BIT(MP_OP_RECENT) |
                MP_OP_BIT(MP_OP_GET) | MP_OP_BIT(MP_OP_FORGET) | MP_OP_BIT(MP_OP_ERASE) |
                MP_OP_BIT(MP_OP_EXPORT),
    .confines_to_rooms = MP_OP_BIT(MP_OP_FEEDBACK) | MP_OP_BIT(MP_OP_GRAPH),
    .features = MP_FEATURE_DIVERSITY | MP_FEATURE_PERIOD | MP_FEATURE_AUTHOR_FILTER |
                MP_FEATURE_OPEN_DOMAINS,
};
